import { isTemplateError } from "@stepgate/template";
import { isStepgateError, StepgateError } from "../contract/errors.js";

/** Gives anything that was thrown a code, a kind and a readable message. */
export function toStepgateError(thrown: unknown): StepgateError {
  if (isStepgateError(thrown)) return thrown;
  if (isTemplateError(thrown)) {
    const place = thrown.line === undefined ? "" : ` at line ${thrown.line}`;
    const message = thrown.code === "env_unset" ? thrown.message : `Template error${place}: ${thrown.message}`;
    return new StepgateError(message, { code: `template_${thrown.code}`, cause: thrown });
  }
  return new StepgateError(describe(thrown), { code: "unexpected", kind: "retryable", cause: thrown });
}

export function timeoutError(seconds: number): StepgateError {
  return new StepgateError(`Timed out after ${seconds} s. If it needs longer, raise timeout_seconds.`, {
    code: "timeout",
    kind: "retryable",
  });
}

function describe(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  const { message, name, cause } = thrown as Partial<Error>;
  const text = String(message || name || "An object that is not an error was thrown");
  // "fetch failed" and its like say nothing without their cause.
  const detail = (cause as Partial<Error> | undefined)?.message;
  return typeof detail === "string" && !text.includes(detail) ? `${text}: ${detail}` : text;
}
