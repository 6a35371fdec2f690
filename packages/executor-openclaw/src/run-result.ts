import { answerTexts, lenient, type ResponseFrame, replyPartSchema } from "@stepgate/agent-socket";
import { z } from "zod";
import { type RunRecorder, usageSchema } from "./run-recorder.js";

export interface RunResult {
  readonly texts: readonly string[];
  /** Why the run failed, if it did. */
  readonly failure?: string;
  readonly timedOut?: boolean;
  readonly aborted?: boolean;
  /** Whether it failed only because the session already has a turn with this key. */
  readonly keyWasUsed?: boolean;
}

const text = lenient(z.string());
const flag = z.unknown().optional();
const finalSchema = z.object({
  status: text,
  summary: text,
  stopReason: text,
  result: lenient(
    z.object({
      payloads: z.array(replyPartSchema.extend({ isError: flag }).catch({})).catch([]),
      meta: lenient(
        z.object({
          aborted: flag,
          stopReason: text,
          error: lenient(z.object({ message: text })),
          agentMeta: lenient(z.object({ provider: text, model: text, usage: lenient(usageSchema) })),
        }),
      ),
    }),
  ),
});

/** Reads the last frame of a run, in which `ok: true` alone does not mean success. */
export function resultOfFrame(frame: ResponseFrame, recorder: RunRecorder): RunResult {
  const { status, summary, stopReason, result } = finalSchema.parse(frame.payload);
  const { payloads = [], meta } = result ?? {};
  if (meta?.agentMeta) recorder.account(meta.agentMeta);
  const texts = answerTexts(payloads);

  if (!frame.ok) return { texts, failure: frame.error.message };
  if (stopReason === "rpc") return { texts, failure: "its run was aborted on OpenClaw.", aborted: true };
  if (status === "timeout") return { texts, failure: "its run timed out.", timedOut: true };
  // What it had written by then may hold a draft that it was about to take back.
  if (meta?.stopReason === "length") return { texts, failure: "its reply ran into its token limit." };
  // Protocol 3 gives a provider's error the status "ok".
  const broke = meta?.stopReason === "error" || meta?.aborted || payloads.at(-1)?.isError;
  if (status === "ok" && !broke) return { texts };
  const failure = meta?.error?.message ?? texts.at(-1) ?? summary ?? `its run ended as "${status}".`;
  return { texts, failure, keyWasUsed: /keyed user is outside the current turn/.test(failure) };
}
