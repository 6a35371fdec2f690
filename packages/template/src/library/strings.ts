// Python's string operations, shared by the methods and the filters.
import { charge, chargeScan, fail } from "../rendering.js";
import { asInteger } from "../values/numbers.js";
import { indexOf, lastIndexOf } from "../values/search.js";
import { asString, concat, join, repeat, substring, textLength } from "../values/text.js";
import { plainText, type Text, type Value } from "../values/value.js";

// Python's idea of white space and of line ends is a little wider than JavaScript's.
export const SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const LINE_ENDS = "\\n-\\r\\x1c-\\x1e\\x85\\u2028\\u2029";
const IS_SPACE = new RegExp(`[${SPACE}]`);
const WORD = new RegExp(`[^${SPACE}]+`, "g");
const LINE_END = new RegExp(`\\r\\n|[${LINE_ENDS}]`, "g");

export function strip(text: Text, characters: Value, sides: "both" | "start" | "end"): Text {
  const source = plainText(text);
  if (characters !== null) charge(asString(characters).length);
  const set = characters === null ? undefined : new Set(asString(characters));
  const strips = (character: string): boolean => {
    charge(1);
    return set ? set.has(character) : IS_SPACE.test(character);
  };
  let [start, end] = [0, source.length];
  while (sides !== "end" && start < end) {
    const size = (source.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
    if (!strips(source.slice(start, start + size))) break;
    start += size;
  }
  while (sides !== "start" && end > start) {
    const size = (source.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    if (!strips(source.slice(end - size, end))) break;
    end -= size;
  }
  return substring(text, start, end);
}

/** Where `needle` starts, without overlaps, at most `limit` times (all, if negative). */
export function occurrences(source: string, needle: string, limit: number, fromEnd = false): number[] {
  const found: number[] = [];
  chargeScan(source.length);
  let position = fromEnd ? source.length - needle.length : 0;
  while (found.length !== limit && position >= 0 && position <= source.length) {
    const index = fromEnd ? lastIndexOf(source, needle, position) : indexOf(source, needle, position);
    if (index < 0) break;
    charge(1);
    found.push(index);
    const step = needle.length || ((source.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
    position = fromEnd ? index - step : index + step;
  }
  return fromEnd ? found.reverse() : found;
}

function cutAt(text: Text, starts: readonly number[], gap: number): Text[] {
  return [...starts, plainText(text).length].map((end, index) =>
    substring(text, index === 0 ? 0 : (starts[index - 1] ?? 0) + gap, end),
  );
}

export function replace(text: Text, old: string, replacement: Text, count: number): Text {
  return join(cutAt(text, occurrences(plainText(text), old, count), old.length), replacement);
}

export function split(text: Text, separator: Value, maxsplit: Value, fromEnd: boolean): Text[] {
  const source = plainText(text);
  const limit = asInteger(maxsplit);
  if (separator !== null) {
    const needle = asString(separator) || fail("runtime", "Cannot split on an empty string.");
    return cutAt(text, occurrences(source, needle, limit, fromEnd), needle.length);
  }
  const spans = Array.from(source.matchAll(WORD), (word): [number, number] => {
    charge(2);
    return [word.index, word.index + word[0].length];
  });
  if (limit >= 0 && limit < spans.length) {
    const rest = fromEnd ? spans.splice(0, spans.length - limit) : spans.splice(limit);
    if (fromEnd) spans.unshift([0, rest.at(-1)?.[1] ?? 0]);
    else spans.push([rest[0]?.[0] ?? 0, source.length]);
  }
  return spans.map(([start, end]) => substring(text, start, end));
}

export function splitLines(text: Text, keepEnds: boolean): Text[] {
  const source = plainText(text);
  const lines: Text[] = [];
  let start = 0;
  for (const end of source.matchAll(LINE_END)) {
    charge(2);
    lines.push(substring(text, start, end.index + (keepEnds ? end[0].length : 0)));
    start = end.index + end[0].length;
  }
  return start < source.length ? [...lines, substring(text, start)] : lines;
}

export function center(text: Text, width: number, fill: string): Text {
  const room = Math.max(0, width - textLength(plainText(text)));
  const before = Math.floor(room / 2) + (room % 2 === 1 && width % 2 === 1 ? 1 : 0);
  return concat([repeat(fill, before), text, repeat(fill, room - before)]);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

export function upper(text: string): string {
  return text.toUpperCase();
}

export function lower(text: string): string {
  return text.toLowerCase();
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}
