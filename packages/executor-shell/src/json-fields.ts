import type { Logger } from "@stepgate/core";

const OWN_FIELDS: readonly string[] = ["confidence", "summary", "next_step_context", "raw_response"];
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][-+.\deE]*/g;

/** The fields of a JSON object, without those that would speak for the step. Anything else has none. */
export function jsonFields(stdout: string, logger: Logger): Record<string, unknown> {
  const parsed = parse(stdout);
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    logger.warn("parse_json is set, but the script's stdout is not a JSON object. It is offered as text only.");
    return {};
  }
  const dropped = OWN_FIELDS.filter((name) => Object.hasOwn(parsed, name));
  if (dropped.length > 0) {
    logger.warn(`Dropped from the script's JSON, because the step sets them itself: ${dropped.join(", ")}.`);
  }
  return Object.fromEntries(Object.entries(parsed).filter(([name]) => !dropped.includes(name)));
}

function parse(stdout: string): unknown {
  const text = stdout.replace(/^\uFEFF/, "");
  try {
    // Only valid JSON is searched, so that every string has an end.
    const parsed: unknown = JSON.parse(text);
    return /\d{16}/.test(text) ? JSON.parse(text.replace(TOKEN, keepDigits)) : parsed;
  } catch {
    return undefined;
  }
}

/** A whole number too large for a double becomes text, so that an id is never rounded to another id. */
function keepDigits(token: string): string {
  return /^-?\d{16,}$/.test(token) && Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER ? `"${token}"` : token;
}
