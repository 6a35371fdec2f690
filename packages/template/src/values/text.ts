// Operations on text that keep track of which parts are data.
import { charge, chargeScan, chargeText, checkSize, current } from "../rendering.js";
import { gapOf } from "./gaps.js";
import { isNumeric } from "./numbers.js";
import { toText } from "./printing.js";
import {
  BoxedNumber,
  isText,
  type Mark,
  MarkedText,
  type Piece,
  plainText,
  type Text,
  type Value,
  wrongType,
} from "./value.js";

const SURROGATE = /[\ud800-\udfff]/;

export function marked(text: string, mark: Mark): MarkedText {
  return new MarkedText([{ text, mark }]);
}

/** Like `toText`, but keeps the marks. */
export function stringify(value: Value): Text {
  if (isText(value)) return value;
  const gap = current.options.strict ? gapOf(value) : undefined;
  if (gap) return new MarkedText([{ text: toText(value), mark: "data", gap }]);
  return value instanceof BoxedNumber && value.isTrusted ? marked(toText(value), "trusted") : toText(value);
}

export function asText(value: Value): Text {
  return isText(value) ? value : wrongType("a string", value);
}

export function asString(value: Value): string {
  const text = plainText(asText(value));
  chargeScan(text.length);
  return text;
}

/** A string, or a number as text. Anything else is an error, and is never read as "" or "None". */
export function scalarText(value: Value): string {
  return isNumeric(value) ? toText(value) : asString(value);
}

/** `scalarText` for a result that cannot remember a gap, so that the `strict` option must refuse one now. */
export function wholeText(value: Value): string {
  const text = scalarText(value);
  const gap = current.isDeciding ? undefined : gapOf(value);
  return gap ? wrongType("a string", gap === "none" ? null : gap) : text;
}

export function piecesOf(text: Text): readonly Piece[] {
  return typeof text === "string" ? [{ text, mark: "data" }] : text.pieces;
}

/** `keepsEmpty` is for values, which have a place even when empty: an empty shell argument is still an argument. */
export function concat(parts: readonly Text[], keepsEmpty = false): Text {
  let text = "";
  let pieceCount = 0;
  let isPlain = true;
  for (const part of parts) {
    isPlain &&= typeof part === "string";
    pieceCount += typeof part === "string" ? 1 : part.pieces.length;
    text += plainText(part);
    checkSize(text.length);
  }
  if (isPlain) return text;
  charge(Math.ceil(pieceCount / 8));
  const pieces: Piece[] = [];
  for (const part of parts) {
    if (part !== "" || keepsEmpty) for (const piece of piecesOf(part)) pieces.push(piece);
  }
  return new MarkedText(
    pieces,
    parts.some((part) => typeof part !== "string" && part.isBlock),
  );
}

export function join(parts: readonly Text[], separator: Text): Text {
  const separated: Text[] = [];
  for (const part of parts) separated.push(separator, part);
  return concat(separated.slice(1));
}

/** By UTF-16 offsets, which must be within the text. */
export function substring(text: Text, start: number, end: number = plainText(text).length): Text {
  if (typeof text === "string") return text.slice(start, end);
  const pieces: Piece[] = [];
  for (let index = firstAtLeast(text.ends, start); ; index++) {
    const piece = text.pieces[index];
    const offset = text.ends[index - 1] ?? 0;
    if (!piece || offset > end) return new MarkedText(pieces, text.isBlock);
    const kept = piece.text.slice(Math.max(start - offset, 0), end - offset);
    // An empty value is kept too: it still has a place, such as between two quotes.
    if (kept === piece.text) pieces.push(piece);
    else if (kept !== "") pieces.push({ text: kept, mark: piece.mark });
  }
}

function firstAtLeast(sorted: readonly number[], wanted: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Changes letter case, which almost never changes the length. */
export function recase(text: Text, change: (text: string) => string): Text {
  if (typeof text === "string") return change(text);
  const whole = change(text.text);
  let offset = 0;
  const pieces = text.pieces.map((piece): Piece => {
    const start = offset;
    offset += piece.text.length;
    const changed = whole.length === text.text.length ? whole.slice(start, offset) : change(piece.text);
    return changed === piece.text ? piece : { text: changed, mark: piece.mark };
  });
  return new MarkedText(pieces, text.isBlock);
}

export function repeat(text: string, times: number): string {
  if (text === "" || times <= 0) return "";
  checkSize(text.length * times);
  chargeText(text.length * times);
  return text.repeat(times);
}

/** Indexable by code point, as Python counts. Most text needs no conversion for that. */
export function codePoints(text: string): string | string[] {
  chargeScan(text.length);
  if (!SURROGATE.test(text)) return text;
  charge(Math.ceil(text.length / 8));
  return [...text];
}

export function textLength(text: string): number {
  return codePoints(text).length;
}

/** By code points; neither bound may be negative. */
export function sliceText(text: Text, start: number, end: number): Text {
  const points = codePoints(plainText(text));
  const offset = (index: number): number =>
    typeof points === "string" ? Math.min(index, points.length) : points.slice(0, index).join("").length;
  return start >= end ? "" : substring(text, offset(start), offset(end));
}
