import { posix } from "node:path";
import { z } from "zod";
import { globMatcher } from "./patterns.js";
import { defineTool, locate, shown, type Tool, type ToolOutput, toolError } from "./tool.js";
import { walk } from "./walk.js";

export const globTool: Tool = defineTool({
  name: "glob",
  description:
    "Lists the paths that match a pattern, sorted; a directory ends in /. It enters .git and node_modules only if the pattern or the path names them.",
  readOnly: true,
  shape: {
    pattern: z
      .string()
      .min(1)
      .max(1000)
      .describe("Such as src/**/*.{js,ts}. * stays within one directory; ** does not."),
    path: z.string().default(".").describe("The directory to search from."),
    limit: z.int().min(1).max(2000).default(100).describe("The most paths to give."),
  },
  async run({ pattern, path: given, limit }, context): Promise<ToolOutput> {
    const base = await locate(context, given);
    if (base.type !== "directory") throw toolError(`${given} is not a directory.`);
    // The directories before the first wildcard need no searching.
    const [, fixed = "", rest = ""] = /^((?:[^*?[{\\/]*\/)*)(.*?)\/?$/s.exec(pattern) ?? [];
    const root = posix.resolve(base.path, fixed);
    const isMatch = await globMatcher(rest || "*");
    const depth = rest.includes("**") ? Infinity : rest.split("/").length;

    const found: string[] = [];
    if ((await context.environment.stat(root))?.type === "directory") {
      for await (const { path, relative, type } of walk(context, root, rest, depth)) {
        if (!isMatch(relative)) continue;
        if (found.length === limit)
          return { text: `${found.join("\n")}\n[More paths match. Narrow the pattern, or raise limit.]` };
        found.push((shown(context.cwd, path) || ".") + (type === "directory" ? "/" : ""));
      }
    }
    return { text: found.join("\n") || "[No paths match.]" };
  },
});
