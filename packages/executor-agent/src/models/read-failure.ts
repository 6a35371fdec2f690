import { parseJson } from "@stepgate/json-fields";
import { messageOf } from "../wording.js";

/** What is kept of the SDK's error, which also holds the whole request. */
export interface Failure {
  /** 0 if there was none. */
  readonly status: number;
  readonly reason: string;
  /** The vendor's names for the error, with spaces between. */
  readonly codes: string;
  readonly retryAfterSeconds: number | undefined;
}

/** Takes an HTTP error, or an error from the middle of a stream. */
export function readFailure(thrown: unknown): Failure {
  const { statusCode = 0, responseHeaders, responseBody = "" } = Object(thrown);
  const error = errorIn(responseBody ? parseJson(responseBody) : thrown);
  const details: Record<string, unknown>[] = Array.isArray(error.details) ? error.details.map(Object) : [];
  const isPage = /^\s*</.test(responseBody);
  // Google states the pause in the body, as "17s".
  const delay = Number.parseFloat(String(details.find((detail) => detail.retryDelay)?.retryDelay));
  return {
    status: statusCode,
    reason: reasonOf(error) || (isPage ? "" : responseBody.trim()) || messageOf(thrown) || "no reason given",
    codes: [error.code, error.type, ...details.map((detail) => detail.reason)]
      .filter((code) => typeof code === "string")
      .join(" "),
    retryAfterSeconds: readRetryAfter(responseHeaders?.["retry-after"]) ?? (delay >= 0 ? delay : undefined),
  };
}

/** Most put it under `error`. Google wraps that in a list, Cerebras has no wrapper, and Ollama may give only text. */
function errorIn(body: unknown): Record<string, unknown> {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = Object(outer).error ?? outer;
  return typeof error === "string" ? { message: Object(outer).message ?? error } : Object(error);
}

/** OpenRouter's own message is "Provider returned error", with the provider's under `metadata.raw`. */
function reasonOf({ message, detail, metadata }: Record<string, unknown>): string {
  const own = message ?? detail ?? "";
  const { raw } = Object(metadata);
  const upstream = raw && (reasonOf(errorIn(typeof raw === "string" ? parseJson(raw) : raw)) || raw);
  return [own, upstream]
    .filter(Boolean)
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join(": ");
}

function readRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? Math.ceil((Date.parse(header) - Date.now()) / 1000) : Number(header);
  return Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}
