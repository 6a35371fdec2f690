import { StepgateError } from "@stepgate/core";
import { cutText } from "../markup/span.js";

export function chatError(message: string, retryable: boolean, retryAfterSeconds?: number): StepgateError {
  return new StepgateError(cutText(message, 600), {
    code: "chat_failed",
    kind: retryable ? "retryable" : "permanent",
    retryAfterSeconds,
  });
}

export function isPassingStatus(status: number): boolean {
  return status >= 500 || status === 408 || status === 429;
}

/** The body is left out: an error page may repeat the address, which holds a secret. */
export function statusError(service: string, { status, headers }: Response, fix: string): StepgateError {
  const seconds = Number.parseFloat(headers.get("retry-after") ?? "");
  const passing = isPassingStatus(status);
  const message = `${service} answered with HTTP ${status}.${passing ? "" : ` ${fix}`}`;
  return chatError(message, passing, seconds >= 0 ? seconds : undefined);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
