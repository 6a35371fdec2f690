// Operations on text that keep track of which parts are data.
import { charge, chargeScan, chargeText, checkSize } from "../rendering.js";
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
  return value instanceof BoxedNumber && value.isTrusted ? marked(toText(value), "trusted") : toText(value);
}

export function asText(value: Value): Text {
  return isText(value) ? value : wrongType("a string", value);
}

export function asString(value: Value): string {
  return plainText(asText(value));
}

export function piecesOf(text: Text): readonly Piece[] {
  return typeof text === "string" ? [{ text, mark: "data" }] : text.pieces;
}

export function concat(parts: readonly Text[]): Text {
  let text = "";
  let isPlain = true;
  for (const part of parts) {
    isPlain &&= typeof part === "string";
    text += plainText(part);
    checkSize(text.length);
  }
  if (isPlain) return text;
  const pieces = parts.flatMap((part) => {
    if (typeof part !== "string") charge(part.pieces.length);
    return part === "" ? [] : piecesOf(part);
  });
  return new MarkedText(
    pieces,
    parts.some((part) => typeof part !== "string" && part.isBlock),
  );
}

export function join(parts: readonly Text[], separator: Text): Text {
  return concat(parts.flatMap((part, index) => (index === 0 ? part : [separator, part])));
}

/** By UTF-16 offsets, which must be within the text. */
export function substring(text: Text, start: number, end: number = plainText(text).length): Text {
  if (typeof text === "string") return text.slice(start, end);
  charge(text.pieces.length);
  const pieces: Piece[] = [];
  let offset = 0;
  for (const piece of text.pieces) {
    const kept = piece.text.slice(Math.max(start - offset, 0), Math.max(end - offset, 0));
    // An empty value still has a place, such as between two quotes.
    const isInside = kept !== "" || (piece.text === "" && offset >= start && offset <= end);
    if (isInside) pieces.push(kept === piece.text ? piece : { text: kept, mark: piece.mark });
    offset += piece.text.length;
  }
  return new MarkedText(pieces, text.isBlock);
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
