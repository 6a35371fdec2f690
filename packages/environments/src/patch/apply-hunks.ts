import { toolError } from "../tools/tool.js";
import { fitIndentation } from "./fit-indentation.js";
import { locateHunk } from "./locate-hunk.js";
import type { Hunk } from "./parse-patch.js";
import { type Line, TextFile } from "./text-file.js";

/** `tell` hears what the patch's author should check. */
export function applyHunks(
  path: string,
  content: Buffer,
  hunks: readonly Hunk[],
  tell?: (note: string) => void,
): Buffer {
  const file = new TextFile(path, content);
  const old = file.lines;
  const result: Line[] = [];
  let next = 0;
  for (const [index, hunk] of hunks.entries()) {
    const name = `Hunk ${index + 1}`;
    const place = locateHunk(old, next, hunk);
    if (typeof place === "string") throw toolError(`${name} does not fit ${path}. ${place}`);
    const { at, doubt } = place;
    const matched = old.slice(at, at + hunk.lines.filter(({ sign }) => sign !== "+").length).map(({ text }) => text);
    const lines = fitIndentation(hunk.lines, matched);
    if (!lines) {
      throw toolError(
        `${name} does not fit ${path}. It is indented differently from the file. Send it again with the file's own spaces and tabs, which from line ${at + 1} are:\n${matched.join("\n")}`,
      );
    }
    if (doubt) tell?.(`${name} ${doubt}`);
    if (lines.some((line, offset) => line !== hunk.lines[offset]))
      tell?.(
        `${name} was indented differently from the file. Its added lines got the indentation of those that they replace.`,
      );
    for (; next < at; next++) result.push(old[next] as Line);
    for (const { sign, text } of lines) {
      if (sign === "+") result.push(file.newLine(text));
      else if (sign === " ") result.push(old[next++] as Line);
      else next++;
    }
  }
  return file.toBytes(result.concat(old.slice(next)), old.at(-1)?.end !== "");
}
