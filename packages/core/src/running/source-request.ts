import { parseLossless } from "@stepgate/json-fields";
import { StepgateError } from "../contract/errors.js";
import type { SourceRequest } from "../contract/source.js";
import { isNestedDeeperThan } from "./plain-data.js";

/** What a source's `read` gets. A body that is neither JSON nor a form throws an error with the code `bad_body`. */
export function toSourceRequest(given: Omit<SourceRequest, "body">, maxDepth: number): SourceRequest {
  let parsed: { readonly value: unknown } | undefined;
  return {
    ...given,
    get body(): unknown {
      parsed ??= { value: parseBody(given.bytes, given.headers["content-type"] ?? "") };
      if (!isNestedDeeperThan(parsed.value, maxDepth)) return parsed.value;
      const message = `The body is nested more than ${maxDepth} deep. Flatten it, or raise limits.nesting_depth.`;
      throw new StepgateError(message, { code: "bad_event" });
    },
  };
}

function parseBody(bytes: Uint8Array, contentType: string): unknown {
  if (bytes.length === 0) throw new StepgateError("The body is empty. Send the event as JSON.", { code: "bad_body" });
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    // `curl -d` calls JSON a form.
    const isForm = /^application\/x-www-form-urlencoded/i.test(contentType) && /^[^\s{["'=]+=/.test(text);
    return isForm ? Object.fromEntries(new URLSearchParams(text)) : parseLossless(text);
  } catch (error) {
    throw new StepgateError(`The body is not JSON in UTF-8: ${(error as Error).message}`, { code: "bad_body" });
  }
}
