import { toolError } from "../tools/tool.js";
import type { Hunk } from "./parse-patch.js";
import { type Line, TextFile } from "./text-file.js";

/** From exact to loose. A looser one is tried only if the stricter finds nothing. */
const READINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replace(/(?<![ \t])[ \t]+$/, ""),
  (text) => text.trim(),
  (text) => plainPunctuation(text).trim(),
];

export function applyHunks(path: string, content: Buffer, hunks: readonly Hunk[]): Buffer {
  const file = new TextFile(path, content);
  const old = file.lines;
  const result: Line[] = [];
  let next = 0;
  for (const [index, hunk] of hunks.entries()) {
    const at = locateHunk(old, next, hunk);
    if (typeof at === "string") throw toolError(`Hunk ${index + 1} does not fit ${path}. ${at}`);
    for (; next < at; next++) result.push(old[next] as Line);
    for (const { sign, text } of hunk.lines) {
      if (sign === "+") result.push(file.newLine(text));
      else if (sign === " ") result.push(old[next++] as Line);
      else next++;
    }
  }
  return file.toBytes(result.concat(old.slice(next)), old.at(-1)?.end !== "");
}

/** The line at which the hunk starts, or what is missing. */
function locateHunk(lines: readonly Line[], from: number, hunk: Hunk): number | string {
  let start = from;
  for (const anchor of hunk.anchors) {
    const exact = find(lines, [anchor], start, false);
    const part = plainPunctuation(anchor);
    const at = exact ?? lines.findIndex(({ text }, index) => index >= start && plainPunctuation(text).includes(part));
    if (at === -1) return `This line was not found: ${anchor}`;
    start = at + 1;
  }
  const wanted = hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
  if (wanted.length === 0) return hunk.anchors.length > 0 && !hunk.atEnd ? start : lines.length;
  return (
    find(lines, wanted, start, hunk.atEnd) ??
    // The anchor may be repeated as the hunk's first line.
    find(lines, wanted, Math.max(from, start - 1), hunk.atEnd) ??
    `Read the file again. These lines were not found${from > 0 ? " below the hunk before" : ""}:\n${wanted.join("\n")}`
  );
}

function find(lines: readonly Line[], wanted: readonly string[], from: number, atEnd: boolean): number | undefined {
  const last = lines.length - wanted.length;
  for (const read of READINGS) {
    const texts = wanted.map(read);
    for (let at = atEnd ? Math.max(from, last) : from; at <= last; at++) {
      if (texts.every((text, offset) => read((lines[at + offset] as Line).text) === text)) return at;
    }
  }
  return undefined;
}

/** Models tend to type ASCII for typographic dashes, quotes and spaces. */
function plainPunctuation(text: string): string {
  return text
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u201C-\u201F]/g, '"')
    .replace(/\p{Zs}/gu, " ");
}
