// Ansible's filters that read a text as something else. Unlike Ansible's, none of them guesses.
import { isUtf8 } from "node:buffer";
import { parseLossless } from "@stepgate/json-fields";
import { quoted } from "../errors.js";
import { checkSize, fail } from "../rendering.js";
import { scalarText, wholeText } from "../values/text.js";
import type { Value } from "../values/value.js";
import { define, meteredByText, type Table } from "./builtin.js";

export const CONVERSION_FILTERS: Table = meteredByText(
  define({
    "from_json()": fromJson,
    "b64encode()": (value) => {
      const text = scalarText(value);
      checkSize(text.length);
      return Buffer.from(text).toString("base64");
    },
    "b64decode()": fromBase64,
    "bool()": toBoolean,
  }),
);

function fromJson(value: Value): Value {
  const text = wholeText(value).replace(/^\uFEFF/, "");
  try {
    return parseLossless(text) as Value;
  } catch (error) {
    // The parser's own message quotes a part of the text, which may be part of a secret.
    const position = /in JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(String(error))?.[1];
    const where = position === undefined ? "" : ` at character ${Number(position) + 1}`;
    return fail(
      "runtime",
      `from_json got ${text.trim() === "" ? "an empty text" : `text that is not valid JSON${where}`}.`,
    );
  }
}

function fromBase64(value: Value): string {
  const digits = scalarText(value)
    .replace(/[\t\n\r ]/g, "")
    .replace(/==?$/, "");
  // Node's decoder skips what it does not understand.
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) fail("runtime", "b64decode got text that is not Base64.");
  const bytes = Buffer.from(digits, "base64");
  if (!isUtf8(bytes)) fail("runtime", "b64decode got Base64 of bytes that are not UTF-8 text. Pass it on undecoded.");
  return bytes.toString();
}

function toBoolean(value: Value): boolean {
  if (typeof value === "boolean") return value;
  const text = wholeText(value);
  if (/^(true|yes|on|1)$/i.test(text.trim())) return true;
  if (/^(false|no|off|0)$/i.test(text.trim())) return false;
  return fail("runtime", `bool cannot read ${quoted(text)}. It takes true, yes, on or 1, and false, no, off or 0.`);
}
