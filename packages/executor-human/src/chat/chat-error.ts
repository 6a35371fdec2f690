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

// These two never show the value, which may be a secret.

export function requireWord(value: string | undefined, key: string): string {
  const word = value?.trim() ?? "";
  if (/^[\w:@#.-]+$/.test(word)) return word;
  const fault =
    word === "" ? "is empty or not set. Give it a value." : "has a character that it cannot have. Copy it again.";
  throw new StepgateError(`${key} ${fault}`, { code: "bad_config" });
}

export function requireUrl(value: string | undefined, key: string): string {
  const url = value?.trim() ?? "";
  if (/^https?:\/\//i.test(url) && URL.canParse(url) && new URL(url).username === "") return url.replace(/\/+$/, "");
  throw new StepgateError(`${key} must be an address that starts with https:// or http://, with no user name in it.`, {
    code: "bad_config",
  });
}
