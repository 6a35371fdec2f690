/** Past this many changed lines the search for the shortest diff would take long, so the whole file is shown. */
const MAX_EDITS = 2_000;

/** A unified diff. Null stands for a file that is not there. */
export async function diffFiles(name: string, before: string | null, after: string | null): Promise<string> {
  const { formatPatch, structuredPatch } = await import("diff");
  const [from, to] = [before === null ? "/dev/null" : name, after === null ? "/dev/null" : name];
  const patch = structuredPatch(from, to, before ?? "", after ?? "", undefined, undefined, {
    context: 3,
    maxEditLength: MAX_EDITS,
  });
  if (patch) return formatPatch(patch).replace(/^[\s\S]*?(?=^--- )/m, "");
  const [removed, added] = [linesOf("-", before), linesOf("+", after)];
  const range = ({ length }: readonly string[]): string => `${length > 0 ? 1 : 0},${length}`;
  return [`--- ${from}`, `+++ ${to}`, `@@ -${range(removed)} +${range(added)} @@`, ...removed, ...added, ""].join("\n");
}

function linesOf(sign: string, text: string | null): string[] {
  return text
    ? text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => sign + line)
    : [];
}
