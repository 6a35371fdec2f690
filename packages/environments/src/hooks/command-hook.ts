import type { Readable } from "node:stream";
import { parseLossless } from "@stepgate/json-fields";
import { startProcessGroup } from "@stepgate/process-group";
import { z } from "zod";
import type { Environment } from "../contract.js";
import type { HookDecision, HookEvent } from "./hook.js";

const BLOCKING_EXIT_CODE = 2;
const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;
const MAX_REASON_CHARACTERS = 4000;

// Strict, so that a misspelt or misplaced "deny" is a broken hook and not a silent yes.
const replySchema = z.strictObject({
  hookSpecificOutput: z
    .strictObject({
      hookEventName: z.string().optional(),
      permissionDecision: z.enum(["allow", "deny", "ask"]).optional(),
      permissionDecisionReason: z.string().optional(),
      updatedInput: z.record(z.string(), z.unknown()).optional(),
    })
    .default({}),
});

interface HookCommand {
  readonly command: string;
  readonly timeout: number;
  /** A folder on this machine, or the environment that the call goes to. */
  readonly place: string | Environment;
}

/** Throws if the hook breaks or times out. */
export async function runHookCommand(hook: HookCommand, event: HookEvent, signal: AbortSignal): Promise<HookDecision> {
  const { command, place } = hook;
  const group =
    typeof place === "string"
      ? await startProcessGroup(["/bin/sh", "-c", command], { cwd: place, env: process.env })
      : await place.start({ command, cwd: event.cwd, signal });
  const kill = (): void => group.kill();
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    group.kill();
  }, hook.timeout * 1000);
  signal.addEventListener("abort", kill);
  if (signal.aborted) group.kill();
  group.stdin.on("error", () => {});
  group.stdin.end(`${JSON.stringify(event)}\n`);
  const [code, stdout, stderr] = await Promise.all([
    group.exited,
    readCapped(group.stdout),
    readCapped(group.stderr),
  ]).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", kill);
  });

  const said = stderr.slice(0, MAX_REASON_CHARACTERS);
  if (code === BLOCKING_EXIT_CODE) return { deny: said || "It gave no reason." };
  if (code === 0) return readReply(stdout);
  throw new Error(timedOut ? `it timed out after ${hook.timeout} s.` : `it exited with code ${code}. ${said}`.trim());
}

function readReply(stdout: string): HookDecision {
  // A hook may log a few lines before its reply.
  const start = stdout.search(/^[ \t]*\{/m);
  if (start === -1) return {};
  const reply = replySchema.safeParse(parseLossless(stdout.slice(start)));
  if (!reply.success) throw new Error(`its reply is not understood. ${z.prettifyError(reply.error)}`);
  const { permissionDecision = "allow", permissionDecisionReason, updatedInput } = reply.data.hookSpecificOutput;
  const reason = permissionDecisionReason || "It gave no reason.";
  if (permissionDecision === "deny") return { deny: reason };
  return permissionDecision === "ask" ? { ask: reason, updatedInput } : { updatedInput };
}

async function readCapped(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
  }
  return Buffer.concat(chunks).toString().trim();
}
