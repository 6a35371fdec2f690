import type { Hunk } from "./parse-patch.js";
import type { Line } from "./text-file.js";

export interface Place {
  /** The index of the line at which the hunk starts. */
  readonly at: number;
  /** Why it may not be the place that was meant. */
  readonly doubt?: string;
}

/** From exact to loose. A looser one is tried only if the stricter finds nothing. */
const READINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replace(/(?<![ \t])[ \t]+$/, ""),
  (text) => text.trim(),
  (text) => plainPunctuation(text).trim(),
];

/** Where the hunk goes, or what is missing. */
export function locateHunk(lines: readonly Line[], from: number, hunk: Hunk): Place | string {
  let start = from;
  let isPinned = false;
  for (const anchor of hunk.anchors) {
    const part = plainPunctuation(anchor);
    let found = findAll(lines, [anchor], start, false);
    if (found.length === 0)
      found = lines.flatMap(({ text }, index) =>
        index >= start && plainPunctuation(text).includes(part) ? index : [],
      );
    if (found[0] === undefined) return `This line was not found: ${anchor}`;
    start = found[0] + 1;
    isPinned ||= found.length === 1;
  }
  const wanted = hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
  if (wanted.length === 0) return placeInsertion(lines.length, start, hunk);

  const below = findAll(lines, wanted, start, hunk.atEnd);
  // The anchor may be repeated as the hunk's first line.
  const all = start > from ? findAll(lines, wanted, start - 1, hunk.atEnd) : below;
  const { near } = hunk;
  const [first] = below.length > 0 ? below : all;
  if (first === undefined)
    return `Read the file again. These lines were not found${from > 0 ? " below the hunk before" : ""}:\n${wanted.join("\n")}`;
  const at =
    near === undefined ? first : all.reduce((best, one) => (Math.abs(one - near) < Math.abs(best - near) ? one : best));
  // The first match under a line that the file has only once is the one that was asked for.
  if (all.length === 1 || at === near || (isPinned && at === all[0])) return { at };
  return {
    at,
    doubt: `matched in ${all.length} places and was applied at line ${at + 1}. If you meant another, undo it and give more unchanged lines.`,
  };
}

/** For a hunk that only adds lines, and so has none to be found by. */
function placeInsertion(end: number, start: number, { anchors, atEnd, near }: Hunk): Place | string {
  if (atEnd) return { at: end };
  if (anchors.length > 0) return { at: start };
  if (near === undefined) return { at: end };
  if (near < start) return "Its line number is above the end of the hunk before. Put the hunks in the file's order.";
  const at = Math.min(near, end);
  return at === end
    ? { at }
    : { at, doubt: `has no unchanged lines, and was put at line ${at + 1} by its number alone.` };
}

/** Every match under the strictest reading that has one. */
function findAll(lines: readonly Line[], wanted: readonly string[], from: number, atEnd: boolean): number[] {
  const last = lines.length - wanted.length;
  const found: number[] = [];
  for (const read of READINGS) {
    const texts = wanted.map(read);
    for (let at = atEnd ? Math.max(from, last) : from; at <= last; at++) {
      if (texts.every((text, offset) => read((lines[at + offset] as Line).text) === text)) found.push(at);
    }
    if (found.length > 0) break;
  }
  return found;
}

/** Models tend to type ASCII for typographic dashes, quotes and spaces. */
function plainPunctuation(text: string): string {
  return text
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u201C-\u201F]/g, '"')
    .replace(/\p{Zs}/gu, " ");
}
