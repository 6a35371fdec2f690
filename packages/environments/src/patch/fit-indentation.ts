import type { HunkLine } from "./parse-patch.js";

interface Indents {
  readonly sign: HunkLine["sign"];
  readonly inPatch: string;
  readonly inFile: string;
}

/**
 * A hunk's lines, with the added ones indented as the file is. `matched` is the file's text for its other lines.
 * Undefined if that would be a guess, since in Python or a Makefile indentation is meaning.
 */
export function fitIndentation(
  lines: readonly HunkLine[],
  matched: readonly string[],
): readonly HunkLine[] | undefined {
  const known = lines
    .filter(({ sign }) => sign !== "+")
    .flatMap(({ sign, text }, index): Indents[] =>
      text.trim() === "" ? [] : [{ sign, inPatch: indentOf(text), inFile: indentOf(matched[index] ?? "") }],
    );
  // An unchanged line that was copied with no sign has lost one space to it, which says nothing of the added lines.
  if (known.every((one) => agrees(one) || (one.sign === " " && one.inFile === ` ${one.inPatch}`))) return lines;

  const fitted: HunkLine[] = [];
  for (const line of lines) {
    const own = indentOf(line.text);
    const indent = line.sign === "+" && own !== line.text ? indentFor(own, known) : own;
    if (indent === undefined) return undefined;
    fitted.push(indent === own ? line : { sign: "+", text: indent + line.text.slice(own.length) });
  }
  return fitted;
}

function indentFor(own: string, known: readonly Indents[]): string | undefined {
  const peers = known.filter(({ inPatch }) => inPatch === own);
  const removed = known.filter(({ sign }) => sign === "-");
  const replaced = peers.find(({ sign }) => sign === "-");
  if (replaced && peers.every(({ inFile }) => inFile === replaced.inFile)) return replaced.inFile;
  if (peers.length > 0 && peers.every(agrees)) return own;
  // Removed lines that were copied exactly show that only the unchanged ones were typed loosely.
  return removed.length > 0 && removed.every(agrees) && (replaced || peers.length === 0) ? own : undefined;
}

function agrees({ inPatch, inFile }: Indents): boolean {
  return inPatch === inFile;
}

function indentOf(text: string): string {
  return text.slice(0, text.length - text.trimStart().length);
}
