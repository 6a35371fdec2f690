import { charge, chargeText, deeper, fail } from "../rendering.js";
import { order } from "./comparison.js";
import { isNumeric, numberText } from "./numbers.js";
import { hex, joinBounded, replaceEach } from "./printing.js";
import {
  isList,
  isMapping,
  isText,
  listItems,
  mappingEntries,
  plainText,
  TemplateObject,
  type Value,
  wrongType,
} from "./value.js";

export interface JsonStyle {
  /** Jinja2's `tojson`: sorted keys, and only ASCII that is also safe in HTML. */
  readonly likeJinja: boolean;
  readonly indent?: string;
}

const NOT_FINITE = new Map(Object.entries({ nan: "NaN", inf: "Infinity", "-inf": "-Infinity" }));

/** Python's `json.dumps`. */
export function toJson(value: Value, style: JsonStyle, depth = 0): string {
  if (value === null || typeof value === "boolean") return String(value);
  if (isText(value)) return quote(plainText(value), style);
  if (isNumeric(value)) return NOT_FINITE.get(numberText(value)) ?? numberText(value);
  if (value instanceof TemplateObject && value.text) return quote(value.text(), style);
  const inner = deeper(depth);
  if (isList(value)) return `[${layOut(listItems(value), style, depth, (item) => toJson(item, style, inner))}]`;
  if (!isMapping(value)) return wrongType("data that JSON can hold", value);
  const entries = mappingEntries(value);
  if (style.likeJinja) entries.sort(([a], [b]) => order(a, b));
  return `{${layOut(entries, style, depth, ([key, item]) => `${jsonKey(key, style)}: ${toJson(item, style, inner)}`)}}`;
}

function layOut<T>(items: readonly T[], { indent }: JsonStyle, depth: number, print: (item: T) => string): string {
  charge(items.length);
  if (indent === undefined || items.length === 0) return joinBounded(items, ", ", print);
  chargeText(indent.length * (depth + 1));
  const margin = `\n${indent.repeat(depth)}`;
  return margin + indent + joinBounded(items, `,${margin}${indent}`, print) + margin;
}

function jsonKey(key: Value, style: JsonStyle): string {
  if (isList(key)) fail("runtime", "A tuple cannot be a key in JSON.");
  return isText(key) ? toJson(key, style) : `"${toJson(key, style)}"`;
}

function quote(text: string, style: JsonStyle): string {
  chargeText(text.length);
  const json = JSON.stringify(text);
  if (!style.likeJinja) return json;
  return replaceEach(json, /[<>&'\u007f-\uffff]/g, (character) => `\\u${hex(character.charCodeAt(0), 4)}`);
}
