import { CommanderError } from "commander";
import { EXIT } from "./exit-codes.js";
import { paint } from "./output/line.js";
import { stderr } from "./output/streams.js";

/** Ends the command with a message that names the cause and the fix. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.usage,
  ) {
    super(message);
  }
}

/** The engine's codes for something wrong in what the user gave. */
const USAGE_CODE = /^(bad_|not_found$|no_pipeline$|env_unset$)/;

export function messageOf(error: unknown): string {
  if (error instanceof RangeError && error.message === "Invalid string length")
    return "The output would be over 512 MB, which is more than can be printed. Read the steps' outputs from the table pipeline_steps.";
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string {
  return String(Object(error).code ?? "");
}

let printError = (message: string): void => {
  const [first = "", ...rest] = message.split("\n");
  // A located problem says "error" itself, and editors look for its place at the start of the line.
  stderr.line(/:\d+:\d+: error/.test(first) ? "" : paint("red", "error: "), first);
  for (const line of rest) stderr.line(line);
};

/** For a command that keeps a log. */
export function reportErrorsTo(log: (message: string) => void): void {
  printError = log;
}

/** Prints the error and sets the exit code. A stack trace appears only under `STEPGATE_DEBUG`. */
export function reportError(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  const message = (process.env.STEPGATE_DEBUG && error instanceof Error && error.stack) || messageOf(error);
  printError(message);
  if (error instanceof CommandError) process.exitCode = error.exitCode;
  else process.exitCode = USAGE_CODE.test(codeOf(error)) ? EXIT.usage : EXIT.failed;
}
