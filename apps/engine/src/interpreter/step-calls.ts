import type { CheckedOutput, JsonValue, StepReport } from "@stepgate/core";
import { checkOutput, toStepgateError } from "@stepgate/core/host";
import type { Variables } from "@stepgate/core/template";
import { type TranscriptEntry, toTranscriptEntry } from "@stepgate/trust";
import type { ExecutorUse, Retry } from "../loading/definition.js";
import { HALTED, makeCall } from "./call.js";
import type { StepRun } from "./step-run.js";

/** What came of asking an executor. */
export interface Answer {
  readonly output: CheckedOutput;
  readonly veto?: string;
  readonly agent?: string;
  readonly model?: string;
  readonly transcript: readonly TranscriptEntry[];
}

export interface Question {
  readonly id: string;
  readonly use: ExecutorUse;
  readonly promptTemplate: string;
  readonly locals: Variables | undefined;
  readonly retry?: Retry;
  /** Set for the step's own executor, whose prompt and model go in the step's row. */
  readonly primary?: { readonly transcriptChars: number };
}

/** Gives the executor's checked and masked answer, or throws a masked StepgateError. */
export async function ask(
  step: StepRun,
  { id, use, promptTemplate, locals, retry, primary }: Question,
): Promise<Answer> {
  const { parts, limits, variables } = step.session.services;
  const { part: executor, config } = await prepared(step, parts.executor(use));
  // A reviewer has a name of its own, or an agent that keeps a session for each step would see the answer that it reviews.
  const written = {
    name: primary ? step.name : `${step.name}/${id}`,
    executor_config: config,
    prompt_template: promptTemplate,
    timeout_seconds: use.timeout_seconds,
  };
  let transcript: TranscriptEntry[] = [];
  let attempt = 0;
  let reported: StepReport = {};

  const result = await makeCall<CheckedOutput>(
    step,
    {
      id,
      executor: use.executor,
      reentrant: executor.reentrant === true,
      timeoutSeconds: use.timeout_seconds,
      locals,
      async invoke(context) {
        // What an attempt that failed had seen is no evidence for the next one's answer.
        if (context.attempt !== attempt) transcript = [];
        attempt = context.attempt;
        return checkOutput(await executor.execute(written, context), limits);
      },
      onRender(template, text) {
        if (primary && template === promptTemplate && text !== "")
          step.note({ prompt: variables.secrets.maskText(text) });
      },
      onTrace(event) {
        const entry = primary?.transcriptChars ? toTranscriptEntry(event) : undefined;
        if (primary && entry)
          transcript.push({ ...entry, text: entry.text.slice(0, Math.max(primary.transcriptChars, 400) + 1) });
      },
      onReport(report) {
        reported = report;
        const {
          agent = step.row.agent,
          agentVersion = step.row.agent_version,
          model = step.row.model,
          provider = step.row.provider,
        } = report;
        if (primary) step.note({ agent, agent_version: agentVersion, model, provider });
      },
    },
    retry,
  );
  if (result.error) throw result.error;
  return {
    output: maskOutput(step, result.value),
    veto: result.veto,
    agent: reported.agent,
    model: reported.model,
    transcript,
  };
}

export async function prepared<Part>(step: StepRun, preparing: Promise<Part>): Promise<Part> {
  try {
    return await preparing;
  } catch (thrown) {
    throw step.session.services.variables.secrets.maskError(toStepgateError(thrown));
  }
}

/** Value by value, so that no secret can rename one of the contract's own keys. */
function maskOutput(step: StepRun, output: CheckedOutput): CheckedOutput {
  const { secrets } = step.session.services.variables;
  const masked: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(output)) masked[key] = secrets.mask(value);
  return masked as unknown as CheckedOutput;
}

/** Does one part of a step of several, and keeps its result, so that a crash or a wait in a later part does not repeat it. */
export async function remember<Result>(step: StepRun, id: string, work: () => Promise<Result>): Promise<Result> {
  const key = JSON.stringify([step.name, id]);
  const { memos } = step.session.history;
  if (memos.has(key)) return memos.get(key) as Result;
  const result = await work();
  step.save({ call: undefined }, { kind: "memo", key, value: result as JsonValue });
  return result;
}

/** The message of a reviewer or a check that broke. An error that ends the whole step is thrown on. */
export function describeBreak(thrown: unknown): string {
  const error = toStepgateError(thrown);
  if (error.kind === "fatal" || error.code === HALTED) throw error;
  return error.message;
}
