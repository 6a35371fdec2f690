import { chargeText, fail } from "../rendering.js";
import { clampIndex, iterate } from "../values/access.js";
import { braceFormat } from "../values/brace-format.js";
import { pad } from "../values/number-format.js";
import { asInteger } from "../values/numbers.js";
import { replaceEach } from "../values/printing.js";
import { indexOf, lastIndexOf } from "../values/search.js";
import { asString, asText, concat, join, recase, sliceText, substring, textLength } from "../values/text.js";
import { isList, isTruthy, listItems, plainText, Sequence, type Text, tuple, type Value } from "../values/value.js";
import { type Builtin, define, meteredByText } from "./builtin.js";
import {
  capitalize,
  center,
  isLower,
  isUpper,
  lower,
  occurrences,
  replace,
  SPACE,
  split,
  splitLines,
  strip,
  upper,
} from "./strings.js";

const NOT_SPACE = new RegExp(`[^${SPACE}]`);

export const STRING_METHODS: ReadonlyMap<string, Builtin<Text>> = new Map(
  meteredByText<Text>([
    ["format", braceFormat],
    ...define<Text>({
      "upper()": (text) => recase(text, upper),
      "lower()": (text) => recase(text, lower),
      "casefold()": (text) => recase(text, (source) => lower(upper(source)).replaceAll("ς", "σ")),
      "capitalize()": (text) => recase(text, capitalize),
      "title()": (text) => recase(text, titleCase),
      "swapcase()": (text) =>
        recase(text, (source) =>
          replaceEach(source, /\p{Cased}/gu, (letter) => (isUpper(letter) ? lower(letter) : upper(letter))),
        ),
      "strip(chars?)": (text, chars = null) => strip(text, chars, "both"),
      "lstrip(chars?)": (text, chars = null) => strip(text, chars, "start"),
      "rstrip(chars?)": (text, chars = null) => strip(text, chars, "end"),
      "removeprefix(prefix)": (text, prefix) =>
        plainText(text).startsWith(asString(prefix)) ? substring(text, asString(prefix).length) : text,
      "removesuffix(suffix)": (text, suffix) =>
        plainText(text).endsWith(asString(suffix))
          ? substring(text, 0, plainText(text).length - asString(suffix).length)
          : text,
      "replace(old, new, count?)": (text, old, fresh, count = -1) =>
        replace(text, asString(old), asText(fresh), asInteger(count)),
      "split(sep?, maxsplit?)": (text, sep = null, maxsplit = -1) => new Sequence(split(text, sep, maxsplit, false)),
      "rsplit(sep?, maxsplit?)": (text, sep = null, maxsplit = -1) => new Sequence(split(text, sep, maxsplit, true)),
      "splitlines(keepends?)": (text, keepends = false) => new Sequence(splitLines(text, isTruthy(keepends))),
      "partition(sep)": (text, sep) => {
        const [before = "", after] = split(text, asText(sep), 1, false);
        return after === undefined ? tuple(text, "", "") : tuple(before, sep, after);
      },
      "rpartition(sep)": (text, sep) => {
        const [before = "", after] = split(text, asText(sep), 1, true);
        return after === undefined ? tuple("", "", text) : tuple(before, sep, after);
      },
      "join(items)": (text, items) => join(iterate(items).map(asText), text),
      "startswith(prefix, start?, end?)": (text, prefix, start = null, end = null) =>
        hasAffix(within(text, start, end), prefix, "startsWith"),
      "endswith(suffix, start?, end?)": (text, suffix, start = null, end = null) =>
        hasAffix(within(text, start, end), suffix, "endsWith"),
      "count(sub, start?, end?)": (text, sub, start = null, end = null) => count(within(text, start, end), sub),
      "find(sub, start?, end?)": (text, sub, start = null, end = null) => find(text, sub, start, end, false),
      "rfind(sub, start?, end?)": (text, sub, start = null, end = null) => find(text, sub, start, end, true),
      "index(sub, start?, end?)": (text, sub, start = null, end = null) =>
        mustBeFound(find(text, sub, start, end, false)),
      "rindex(sub, start?, end?)": (text, sub, start = null, end = null) =>
        mustBeFound(find(text, sub, start, end, true)),
      "ljust(width, fillchar?)": (text, width, fill = " ") => pad(text, asInteger(width), fillCharacter(fill), "<"),
      "rjust(width, fillchar?)": (text, width, fill = " ") => pad(text, asInteger(width), fillCharacter(fill), ">"),
      "center(width, fillchar?)": (text, width, fill = " ") => center(text, asInteger(width), fillCharacter(fill)),
      "zfill(width)": (text, width) => {
        const sign = /^[-+]/.test(plainText(text)) ? 1 : 0;
        return concat([substring(text, 0, sign), pad(substring(text, sign), asInteger(width) - sign, "0", ">")]);
      },
      "isdigit|isdecimal()": (text) => hasOnly(text, /\P{Nd}/u),
      "isnumeric()": (text) => hasOnly(text, /\P{N}/u),
      "isalpha()": (text) => hasOnly(text, /\P{L}/u),
      "isalnum()": (text) => hasOnly(text, /[^\p{L}\p{N}]/u),
      "isspace()": (text) => hasOnly(text, NOT_SPACE),
      "isascii()": (text) => !/\P{ASCII}/u.test(plainText(text)),
      "isupper()": (text) => isUpper(plainText(text)),
      "islower()": (text) => isLower(plainText(text)),
      "istitle()": (text) => /\p{Cased}/u.test(plainText(text)) && titleCase(plainText(text)) === plainText(text),
    }),
  ]),
);

function titleCase(text: string): string {
  return replaceEach(text, /\p{Cased}+/gu, capitalize);
}

function hasOnly(text: Text, otherCharacter: RegExp): boolean {
  return plainText(text) !== "" && !otherCharacter.test(plainText(text));
}

/** The part between a method's `start` and `end`; undefined when they cross, where not even "" is found. */
function within(text: Text, start: Value, end: Value): string | undefined {
  const source = plainText(text);
  if (start === null && end === null) return source;
  const length = textLength(source);
  const from = asInteger(start ?? 0);
  const to = clampIndex(asInteger(end ?? length), length);
  return from > to || clampIndex(from, length) > to
    ? undefined
    : plainText(sliceText(source, clampIndex(from, length), to));
}

function hasAffix(source: string | undefined, affixes: Value, check: "startsWith" | "endsWith"): boolean {
  return (isList(affixes) ? listItems(affixes) : [affixes]).some((affix) => {
    chargeText(asString(affix).length);
    return source?.[check](asString(affix));
  });
}

function count(source: string | undefined, sub: Value): number {
  return source === undefined ? 0 : occurrences(source, asString(sub), -1).length;
}

function find(text: Text, sub: Value, start: Value, end: Value, fromEnd: boolean): number {
  const source = within(text, start, end);
  const index = source === undefined ? -1 : (fromEnd ? lastIndexOf : indexOf)(source, asString(sub));
  if (source === undefined || index < 0) return -1;
  return textLength(source.slice(0, index)) + clampIndex(asInteger(start ?? 0), textLength(plainText(text)));
}

function mustBeFound(index: number): number {
  return index < 0 ? fail("runtime", 'The text was not found. "find" gives -1 instead of this error.') : index;
}

function fillCharacter(fill: Value): string {
  return textLength(asString(fill)) === 1 ? asString(fill) : fail("runtime", "The fill must be exactly one character.");
}
