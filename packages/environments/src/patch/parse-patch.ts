import { toolError } from "../tools/tool.js";

export interface HunkLine {
  readonly sign: " " | "-" | "+";
  readonly text: string;
}

export interface Hunk {
  /** The texts after `@@`: lines to find first, one below the other. */
  readonly anchors: string[];
  readonly lines: HunkLine[];
  atEnd: boolean;
  /** From a unified diff's header: the index of the line at which the hunk expects to start. */
  near?: number;
}

export type FileChange =
  | { readonly action: "Add"; readonly path: string; readonly lines: string[] }
  | { readonly action: "Delete"; readonly path: string }
  | { readonly action: "Update"; readonly path: string; moveTo?: string; readonly hunks: Hunk[] };

/** Reads a patch in Codex's format. */
export function parsePatch(patch: string): FileChange[] {
  const lines = withoutHereDocument(patch.trim().split(/\r?\n/));
  if (lines[0]?.trim() !== "*** Begin Patch") throw toolError('A patch must start with the line "*** Begin Patch".');
  if (lines.at(-1)?.trim() !== "*** End Patch") throw toolError('A patch must end with the line "*** End Patch".');

  const changes: FileChange[] = [];
  for (const [index, line] of lines.slice(1, -1).entries()) {
    const [, action, path] = /^\*\*\* (Add|Update|Delete) File: (.*\S)/.exec(line) ?? [];
    if (path === undefined) {
      // Blank lines between files are only spacing.
      const isSpacing = line === "" && /^\*\*\* (?!End of File)/.test(nextFilled(lines, index + 2));
      const expected = isSpacing ? undefined : readLine(changes.at(-1), line);
      if (expected)
        throw toolError(`Line ${index + 2} of the patch is ${JSON.stringify(line.slice(0, 200))}, but ${expected}.`);
    } else if (action === "Add") changes.push({ action, path: path.trim(), lines: [] });
    else if (action === "Update") changes.push({ action, path: path.trim(), hunks: [] });
    else changes.push({ action: "Delete", path: path.trim() });
  }
  if (changes.length === 0) throw toolError("The patch changes no file.");
  for (const change of changes) {
    if (change.action !== "Update" || change.moveTo) continue;
    if (!change.hunks.some((hunk) => hunk.lines.some(({ sign }) => sign !== " "))) {
      throw toolError(`The update of ${change.path} has no line that starts with + or -.`);
    }
  }
  return changes;
}

/** Models that learned to send a patch through a shell wrap it as they would there. */
function withoutHereDocument(lines: string[]): string[] {
  const word = /^(?:apply_?patch\s*)?<<-?\s*(['"]?)(\w+)\1\s*$/.exec(lines[0] ?? "")?.[2];
  if (word === undefined) return lines;
  return lines.slice(1, lines.at(-1)?.trim() === word ? -1 : undefined);
}

function nextFilled(lines: readonly string[], from: number): string {
  let index = from;
  while (lines[index] === "") index++;
  return lines[index] ?? "";
}

/** Adds a line to the change that it belongs to, or says what was expected in its place. */
function readLine(change: FileChange | undefined, line: string): string | undefined {
  if (!change || change.action === "Delete") {
    return 'it must be "*** Add File: ", "*** Update File: " or "*** Delete File: " and a path';
  }
  if (change.action === "Add") {
    if (line !== "" && !line.startsWith("+")) return "each line of an added file must start with +";
    change.lines.push(line.slice(1));
    return undefined;
  }
  if (line.startsWith("*** Move to: ") && change.hunks.length === 0) {
    change.moveTo = line.slice("*** Move to: ".length).trim();
    return undefined;
  }
  let hunk = change.hunks.at(-1);
  if (!hunk || (line.startsWith("@@") && hunk.lines.length > 0)) {
    hunk = { anchors: [], lines: [], atEnd: false };
    change.hunks.push(hunk);
  }
  const sign = line[0] ?? " ";
  if (line.startsWith("@@")) {
    const [, first, count] = /^@@ -(\d+)(?:,(\d+))? \+[\d,]+ @@/.exec(line) ?? [];
    // A range of no lines names the line before it.
    if (first) hunk.near = Math.max(0, Number(first) - (count === "0" ? 0 : 1));
    // A unified diff's line numbers are no anchor.
    const anchor = line.replace(/^@@( -[\d,]+ \+[\d,]+ @@.*)?/, "").trim();
    if (anchor) hunk.anchors.push(anchor);
  } else if (line.trimEnd() === "*** End of File") hunk.atEnd = true;
  else if (sign === " " || sign === "-" || sign === "+") hunk.lines.push({ sign, text: line.slice(1) });
  else return "each line of an update must start with a space, -, + or @@";
  return undefined;
}
