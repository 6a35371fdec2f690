import { toolError } from "../tools/tool.js";
import type { Hunk } from "./parse-patch.js";

interface Line {
  readonly text: string;
  readonly end: string;
}

const BOM = "\xEF\xBB\xBF";

/** From exact to loose. A looser one is tried only if the stricter finds nothing. */
const READINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replace(/(?<![ \t])[ \t]+$/, ""),
  (text) => text.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, ""),
];

/** Works on bytes, one to a character, so that the lines that it does not change stay the same in any encoding. */
export function applyHunks(path: string, content: Buffer, hunks: readonly Hunk[]): Buffer {
  const whole = content.toString("latin1");
  const bom = whole.startsWith(BOM) ? BOM : "";
  const old = splitLines(whole.slice(bom.length));
  const usualEnd = old.filter(({ end }) => end === "\r\n").length * 2 >= Math.max(1, old.length - 1) ? "\r\n" : "\n";

  const result: Line[] = [];
  let next = 0;
  for (const [index, hunk] of hunks.entries()) {
    const at = locateHunk(old, next, hunk);
    if (typeof at === "string") throw toolError(`Hunk ${index + 1} does not fit ${path}. ${at}`);
    for (; next < at; next++) result.push(old[next] as Line);
    for (const { sign, text } of hunk.lines) {
      if (sign === "+") result.push({ text: asBytes(text), end: usualEnd });
      else if (sign === " ") result.push(old[next++] as Line);
      else next++;
    }
  }
  const lines = result.concat(old.slice(next));
  const endless = old.at(-1)?.end === "";
  const text = lines.map(
    (line, index) => line.text + (endless && index === lines.length - 1 ? "" : line.end || usualEnd),
  );
  return Buffer.from(bom + text.join(""), "latin1");
}

/** The line at which the hunk starts, or what is missing. */
function locateHunk(lines: readonly Line[], from: number, hunk: Hunk): number | string {
  let start = from;
  for (const anchor of hunk.anchors) {
    const exact = find(lines, [anchor], start, false);
    const at = exact ?? lines.findIndex(({ text }, index) => index >= start && text.includes(asBytes(anchor)));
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
    const texts = wanted.map((text) => read(asBytes(text)));
    for (let at = atEnd ? Math.max(from, last) : from; at <= last; at++) {
      if (texts.every((text, offset) => read((lines[at + offset] as Line).text) === text)) return at;
    }
  }
  return undefined;
}

function splitLines(text: string): Line[] {
  return (text === "" ? [] : text.split(/(?<=\n)/)).map((line) => {
    const end = line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
    return { text: line.slice(0, line.length - end.length), end };
  });
}

function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}
