import { type ExecutionContext, type LLMOutput, StepgateError } from "@stepgate/core";
import { setLongTimeout } from "@stepgate/core/host";
import { readJsonFields } from "@stepgate/json-fields";
import { Capture, firstCharacters } from "./capture.js";
import { explainExit } from "./explain-exit.js";
import type { Invocation, ScriptProcess } from "./script-process.js";
import type { TimedConfig } from "./step-config.js";

const STDOUT_CHARACTERS = 4000;
const STDERR_CHARACTERS = 2000;
const SUMMARY_STDERR_CHARACTERS = 300;
const MAX_CHARACTER_BYTES = 4;
const PREVIEW_NOTE =
  "It has only the first 4,000 characters of stdout. Print a JSON object, set parse_json and read a field, or set expose_stdout and read stdout.";
const ALL_OF_STDOUT = "Set expose_stdout, and read stdout or stdout | from_json.";

/** Follows a started script to its end, and makes the step's output of it. */
export async function followScript(
  running: ScriptProcess,
  invocation: Invocation,
  config: TimedConfig,
  context: ExecutionContext,
): Promise<LLMOutput> {
  const startedAt = performance.now();
  const needsAll = config.parse_json ? "parse_json" : config.expose_stdout ? "expose_stdout" : undefined;
  const stdoutBytes = needsAll ? context.maxOutputBytes : STDOUT_CHARACTERS * MAX_CHARACTER_BYTES;
  const stdout = new Capture(running.stdout, stdoutBytes);
  const stderr = new Capture(running.stderr, STDERR_CHARACTERS * MAX_CHARACTER_BYTES);

  let timedOut = false;
  const disarm = setLongTimeout(() => {
    timedOut = true;
    running.kill();
  }, config.timeout_seconds * 1000);
  const cancel = (): void => running.kill();
  context.signal.addEventListener("abort", cancel);
  if (context.signal.aborted) cancel();
  const exitCode = await running.exited.finally(() => {
    disarm();
    context.signal.removeEventListener("abort", cancel);
  });
  context.signal.throwIfAborted();
  await Promise.all([stdout.ended, stderr.ended]);

  const subject = `The script "${config.script}"`;
  const raw_response = {
    exit_code: exitCode,
    stdout: firstCharacters(stdout.head, STDOUT_CHARACTERS),
    stderr: firstCharacters(stderr.head, STDERR_CHARACTERS),
  };
  // A script that succeeded as its time ran out must not be run again.
  if (timedOut && exitCode !== 0) {
    const message = `${subject} timed out after ${config.timeout_seconds} s, and was killed with its children. If it needs longer, raise timeout_seconds in executor_config.`;
    throw new StepgateError(message, { code: "timeout", kind: "retryable", rawResponse: raw_response });
  }
  if (needsAll && stdout.overflowed) {
    const message = `${subject} printed more than ${stdoutBytes} bytes, which is too much for ${needsAll}. Print less, or raise limits.output_bytes.`;
    throw new StepgateError(message, { code: "output_too_large", rawResponse: raw_response });
  }

  const sentences = [`${subject} exited with code ${exitCode}.`];
  if (exitCode !== 0) {
    const seconds = (performance.now() - startedAt) / 1000;
    sentences.push(explainExit(exitCode, `${stderr.head}\n${stderr.tail}`, seconds, invocation));
    // Last, because the masking of secrets knows one that is cut short only at the end of a text.
    const said = firstCharacters(raw_response.stderr.trim(), SUMMARY_STDERR_CHARACTERS);
    if (said) sentences.push(`stderr: ${said}`);
  }
  const text = stdout.head;
  const isCut = stdout.overflowed || raw_response.stdout !== text;
  const fields = config.parse_json ? readJsonFields(text, "the script's stdout", context.logger, ALL_OF_STDOUT) : {};
  return {
    confidence: exitCode === 0 ? 1 : 0,
    summary: sentences.filter(Boolean).join(" "),
    next_step_context: raw_response.stdout,
    raw_response: isCut ? { ...raw_response, preview_note: PREVIEW_NOTE } : raw_response,
    fields: config.expose_stdout ? { ...fields, stdout: text } : fields,
  };
}
