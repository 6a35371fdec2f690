import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { cutLine, isBinary, readLines, readStart } from "./lines.js";
import { globMatcher, type Matcher, regexMatcher } from "./patterns.js";
import { defineTool, locate, shown, type Tool, type ToolContext, type ToolOutput, toolError } from "./tool.js";
import { passOver, walk } from "./walk.js";

const MAX_LINE_BYTES = 500;
/** Files that are read side by side, which hides a remote machine's delay. */
const BATCH_SIZE = 16;

export const grepTool: Tool = defineTool({
  name: "grep",
  description:
    "Searches text files for a regular expression, and gives path:line:text. It enters .git and node_modules only if the glob or the path names them.",
  readOnly: true,
  shape: {
    pattern: z.string().min(1).max(1000).describe("A regular expression in RE2 syntax, matched against each line."),
    path: z.string().default(".").describe("The file or directory to search."),
    glob: z.string().max(1000).optional().describe("Only files that match, such as *.ts (at any depth) or src/*.ts."),
    ignore_case: z.boolean().default(false).describe("Whether to ignore letter case."),
    limit: z.int().min(1).max(2000).default(100).describe("The most lines to give."),
  },
  async run({ pattern, path: given, glob, ignore_case, limit }, context): Promise<ToolOutput> {
    const { path, type } = await locate(context, given);
    if (type === "other") throw toolError(`${given} is not a regular file.`);
    const isMatch = await regexMatcher(pattern, ignore_case);
    const found: string[] = [];
    for await (const batch of type === "file" ? [[path]] : filesUnder(context, path, glob || "*")) {
      const searches = batch.map((file) => search(context, file, isMatch, limit + 1 - found.length));
      const results = await Promise.all(type === "file" ? searches : searches.map((one) => one.catch(passOver)));
      found.push(...results.flatMap((lines) => lines ?? []));
      if (found.length > limit) {
        return { text: `${found.slice(0, limit).join("\n")}\n[More lines match. Narrow the search, or raise limit.]` };
      }
    }
    return { text: found.join("\n") || "[No lines match.]" };
  },
});

async function* filesUnder(context: ToolContext, root: string, glob: string): AsyncGenerator<string[]> {
  const isWanted = await globMatcher(glob.includes("/") ? glob.replace(/^\.\//, "") : `**/${glob}`);
  let batch: string[] = [];
  for await (const { path, relative, type } of walk(context, root, glob)) {
    if (type === "file" && isWanted(relative)) batch.push(path);
    if (batch.length < BATCH_SIZE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

async function search(context: ToolContext, path: string, isMatch: Matcher, limit: number): Promise<string[]> {
  const start = await readStart(context, path);
  const found: string[] = [];
  if (isBinary(start)) return found;
  let number = 0;
  for await (const lines of readLines(context, path, start)) {
    // Files in memory are read with no pause in which other work could run.
    await setImmediate();
    for (const line of lines) {
      number++;
      if (isMatch(line)) found.push(`${shown(context.cwd, path)}:${number}:${cutLine(line, MAX_LINE_BYTES)}`);
      if (found.length === limit) return found;
    }
  }
  return found;
}
