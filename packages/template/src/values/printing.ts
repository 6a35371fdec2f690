import { chargeText, checkSize, deeper } from "../rendering.js";
import { isNumeric, numberText } from "./numbers.js";
import {
  isList,
  isText,
  listItems,
  MarkedText,
  Missing,
  mappingEntries,
  plainText,
  Sequence,
  TemplateObject,
  type Value,
} from "./value.js";

const SHORT_ESCAPES = new Map(Object.entries({ "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" }));

/** Python's `str()`. */
export function toText(value: Value): string {
  if (typeof value === "string") return value;
  if (value instanceof MarkedText) return value.text;
  return value instanceof Missing ? "" : repr(value);
}

/** Python's `repr()`. */
export function repr(value: Value, depth = 0): string {
  if (value === null) return "None";
  if (isText(value)) return quoteString(plainText(value));
  if (isNumeric(value)) return numberText(value);
  if (value instanceof Missing) return "Undefined";
  if (value instanceof TemplateObject) return value.text?.() ?? `<${value.typeName}>`;
  const inner = deeper(depth);
  if (!isList(value)) {
    return `{${joinBounded(mappingEntries(value), ", ", ([key, item]) => `${repr(key, inner)}: ${repr(item, inner)}`)}}`;
  }
  const items = listItems(value);
  const text = joinBounded(items, ", ", (item) => repr(item, inner));
  const kind = value instanceof Sequence ? value.kind : "list";
  if (kind === "tuple") return items.length === 1 ? `(${text},)` : `(${text})`;
  return kind === "list" || kind === "range" ? `[${text}]` : `${kind}([${text}])`;
}

/** Joins, stopping as soon as the text is too long. */
export function joinBounded<T>(items: readonly T[], separator: string, print: (item: T) => string): string {
  let text = "";
  let between = "";
  for (const item of items) {
    text += between + print(item);
    between = separator;
    checkSize(text.length);
  }
  return text;
}

/** A replacement that makes one call for each match, and is charged for it. */
export function replaceEach(text: string, pattern: RegExp, replace: (match: string) => string): string {
  chargeText(text.length);
  return text.replace(pattern, (match) => {
    chargeText(0);
    return replace(match);
  });
}

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}

function quoteString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = replaceEach(text, /['\\]|(?! )[\p{C}\p{Z}]/gu, (character) => {
    if (character === "'") return quote === "'" ? "\\'" : "'";
    const code = character.codePointAt(0) ?? 0;
    const escaped = code < 0x100 ? `\\x${hex(code, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
    return SHORT_ESCAPES.get(character) ?? escaped;
  });
  return quote + body + quote;
}
