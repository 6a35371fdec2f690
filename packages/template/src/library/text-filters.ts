import { charge, fail } from "../rendering.js";
import { lengthOf } from "../values/access.js";
import { dictOf } from "../values/comparison.js";
import { asInteger } from "../values/numbers.js";
import { percentFormat } from "../values/percent-format.js";
import { replaceEach, toText } from "../values/printing.js";
import {
  asText,
  concat,
  join,
  marked,
  piecesOf,
  recase,
  repeat,
  sliceText,
  stringify,
  substring,
} from "../values/text.js";
import { isText, isTruthy, type NamedArguments, plainText, Sequence, type Text, type Value } from "../values/value.js";
import { define, meteredByText, type Table } from "./builtin.js";
import { capitalize, center, lower, replace, SPACE, split, splitLines, strip, upper } from "./strings.js";
import { wrapLine } from "./word-wrap.js";

const TITLE_WORD = new RegExp(`[^-${SPACE}({[<]+`, "g");
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" }));

export const TEXT_FILTERS: Table = meteredByText([
  ["format", format],
  ...define({
    "string()": stringify,
    "upper()": (value) => recase(stringify(value), upper),
    "lower()": (value) => recase(stringify(value), lower),
    "capitalize()": (value) => recase(stringify(value), capitalize),
    "title()": (value) => recase(stringify(value), (text) => replaceEach(text, TITLE_WORD, capitalize)),
    "trim(chars?)": (value, chars = null) => strip(stringify(value), chars, "both"),
    "center(width?)": (value, width = 80) => center(stringify(value), asInteger(width), " "),
    "replace(old, new, count?)": (value, old, fresh, count = null) =>
      replace(stringify(value), toText(old), stringify(fresh), asInteger(count ?? -1)),
    "indent(width?, first?, blank?)": (value, width = 4, first = false, blank = false) =>
      indent(asText(value), width, isTruthy(first), isTruthy(blank)),
    "truncate(length?, killwords?, end?, leeway?)": (
      value,
      length = 255,
      killwords = false,
      end = "...",
      leeway = null,
    ) => truncate(value, asInteger(length), isTruthy(killwords), asText(end), asInteger(leeway ?? 5)),
    "wordcount()": (value) => {
      const words = toText(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0;
      charge(words);
      return words;
    },
    "wordwrap(width?, break_long_words?, wrapstring?, break_on_hyphens?)": (
      value,
      width = 79,
      long = true,
      separator = null,
      hyphens = true,
    ) => {
      const style = { width: asInteger(width), breakLongWords: isTruthy(long), breakOnHyphens: isTruthy(hyphens) };
      const lines = splitLines(asText(value), false).flatMap((line) => wrapLine(line, style));
      return join(lines, separator === null ? layoutText("\n", asText(value)) : asText(separator));
    },
    "striptags()": (value) => stripTags(toText(value)),
  }),
]);

function format(value: Value, args: readonly Value[], named: NamedArguments): Text {
  if (args.length > 0 && named.size > 0) fail("runtime", "format takes values with names or without, not both.");
  return percentFormat(stringify(value), named.size > 0 ? dictOf(named) : new Sequence([...args], "tuple"));
}

/** White space that a filter adds to `text`. It is escaped only if the text after which it goes is. */
function layoutText(space: string, text: Text): Text {
  const mark = piecesOf(text).at(-1)?.mark ?? "data";
  return mark === "author" || mark === "safe" || mark === "json" ? marked(space, mark) : space;
}

function indent(text: Text, width: Value, first: boolean, blank: boolean): Text {
  const margin = isText(width) ? width : repeat(" ", asInteger(width));
  const ended = concat([text, layoutText("\n", text)]);
  const withEnds = splitLines(ended, true);
  const parts = splitLines(ended, false).flatMap((line, index) => {
    const previous = withEnds[index - 1];
    const space = isText(width) ? margin : layoutText(plainText(margin), previous ?? substring(text, 0, 1));
    if (previous === undefined) return first ? [space, line] : [line];
    return [layoutText("\n", previous), blank || plainText(line) !== "" ? space : "", line];
  });
  return concat(parts);
}

function truncate(value: Value, length: number, killWords: boolean, end: Text, leeway: number): Value {
  const room = length - lengthOf(end);
  if (room < 0) fail("runtime", `truncate needs a length of at least ${lengthOf(end)}, to fit its "end".`);
  if (leeway < 0) fail("runtime", "The leeway of truncate cannot be negative.");
  if (lengthOf(value) <= length + leeway) return value;
  const kept = sliceText(asText(value), 0, room);
  const lastSpace = killWords ? -1 : plainText(kept).lastIndexOf(" ");
  return concat([lastSpace < 0 ? kept : substring(kept, 0, lastSpace), end]);
}

function stripTags(html: string): string {
  const text = removeBetween(removeBetween(html, "<!--", "-->"), "<", ">");
  return replaceEach(split(text, null, -1, false).join(" "), /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,4});/gi, (entity) => {
    const name = entity.slice(1, -1);
    if (!name.startsWith("#")) return ENTITIES.get(name) ?? entity;
    const code = Number(`0${name.slice(1)}`);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
  });
}

function removeBetween(text: string, opener: string, closer: string): string {
  let kept = "";
  let position = 0;
  for (;;) {
    const start = text.indexOf(opener, position);
    const end = start < 0 ? -1 : text.indexOf(closer, start);
    if (end < 0) return kept + text.slice(position);
    charge(1);
    kept += text.slice(position, start);
    position = end + closer.length;
  }
}
