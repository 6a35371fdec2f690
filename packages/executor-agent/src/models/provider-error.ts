import { StepgateError } from "@stepgate/core";
import { SECTION } from "../settings.js";
import { cut, messageOf } from "../wording.js";
import type { Provider } from "./providers.js";

/** The part of the SDK's `APICallError` that is read here. The rest holds the whole request, and is not kept. */
interface CallFailure {
  readonly statusCode?: number;
  readonly responseHeaders?: Readonly<Record<string, string>>;
  readonly responseBody?: string;
}

export function providerError(thrown: unknown, provider: Provider, label: string): StepgateError {
  const { statusCode: status = 0, responseHeaders, responseBody }: CallFailure = Object(thrown);
  const at = `${SECTION}.providers.${provider.name}`;
  const raw = messageOf(thrown) || responseBody || "no reason given";
  const keyless = provider.api_key.length < 8 ? raw : raw.replaceAll(provider.api_key, "***");
  const said = cut(keyless.replace(/\s+/g, " "), 500).replace(/\.$/, "");
  if (status < 300) {
    const unreachable = status === 0 && said.startsWith("Cannot connect");
    const message = unreachable
      ? `${label}: ${said}. Check ${at}.base_url.`
      : `${label} broke off its answer: ${said}.`;
    return new StepgateError(message, { code: unreachable ? "unreachable" : "provider_error", kind: "retryable" });
  }

  const failure = `${label} answered HTTP ${status}: ${said}.`;
  if (status === 400 && /prompt is too long|maximum context length/.test(said)) {
    return new StepgateError(`${failure} Set ${at}.context_window.`, { code: "context_overflow" });
  }
  if (status === 401 || status === 403) {
    return new StepgateError(`${failure} Check ${at}.api_key.`, { code: "unauthorized" });
  }
  if (status === 408 || status === 429 || status >= 500) {
    return new StepgateError(failure, {
      code: status === 429 ? "rate_limited" : "provider_error",
      kind: "retryable",
      retryAfterSeconds: readRetryAfter(responseHeaders?.["retry-after"]),
    });
  }
  const fix = status === 404 || status < 400 ? ` Check the model's name and ${at}.base_url.` : "";
  return new StepgateError(failure + fix, { code: "provider_refused" });
}

function readRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? Math.ceil((Date.parse(header) - Date.now()) / 1000) : Number(header);
  return Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}
