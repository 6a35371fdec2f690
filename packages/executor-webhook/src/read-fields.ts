import type { Logger } from "@stepgate/core";
import type { HttpReply } from "@stepgate/http-request";

/** A reply may not pose as the step's verdict or as its record. */
const OWN_FIELDS: readonly string[] = ["confidence", "summary", "next_step_context", "raw_response"];
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The top-level fields of a reply that is a JSON object. Any other reply has none. */
export function readFields({ target, text }: HttpReply, logger: Logger): Record<string, unknown> {
  const data = parseJson(text);
  if (typeof data !== "object" || data === null || Array.isArray(data)) {
    const found = data === undefined ? "not JSON" : Array.isArray(data) ? "a JSON array" : "a single JSON value";
    logger.warn(
      `parse_json needs a JSON object, but the reply to ${target} is ${found}. Read next_step_context instead.`,
    );
    return {};
  }
  const dropped = OWN_FIELDS.filter((name) => Object.hasOwn(data, name));
  for (const name of dropped) Reflect.deleteProperty(data, name);
  if (dropped.length > 0) {
    logger.warn(`The reply to ${target} has fields that the step sets itself. Dropped: ${dropped.join(", ")}.`);
  }
  return data as Record<string, unknown>;
}

function parseJson(text: string): unknown {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return undefined;
  }
  // A 64-bit id would be rounded to another id, which a later step might then act on. As text it keeps every digit.
  return /[:,[]\s*-?\d{16}/.test(text) ? JSON.parse(text.replace(STRING_OR_NUMBER, quoteIfRounded)) : data;
}

function quoteIfRounded(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}
