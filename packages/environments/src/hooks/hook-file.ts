import { dirname } from "node:path";
import type { Path, Problem } from "@stepgate/core";
import { closestName } from "@stepgate/core/template";
import { formatProblem, type YamlSource } from "@stepgate/yaml-file";
import { z } from "zod";
import { TOOL_NAMES } from "../tools/index.js";
import { runHookCommand } from "./command-hook.js";
import { type Hook, matches, namesIn } from "./hook.js";

/** Hook files are often copied from other coding agents. */
const OTHER_AGENTS_NAMES: ReadonlyMap<string, string> = new Map([
  ["edit", "apply_patch"],
  ["multiedit", "apply_patch"],
  ["write", "apply_patch"],
  ["read", "read_file"],
  ["shell", "bash"],
]);

const commandSchema = z.object({
  type: z.literal("command").default("command").describe("The only type."),
  command: z.string().min(1).describe("Run by a shell."),
  run_on: z
    .enum(["server", "environment"])
    .default("server")
    .describe("On this machine in the hook file's folder, or where the call goes, in the working directory there."),
  timeout: z.number().positive().max(86_400).default(60).describe("In seconds."),
  on_failure: z.enum(["block", "allow"]).default("block").describe("What a hook that breaks or times out does."),
});

const groupsSchema = z
  .array(
    z.object({
      matcher: z.string().default("").describe("Tool names joined by |, a regular expression, or empty for all."),
      hooks: z.array(commandSchema).describe("Run in order."),
    }),
  )
  .default([]);

const fileSchema = z.object({
  description: z.string().optional().describe("For people."),
  hooks: z.object({
    PreToolUse: groupsSchema.describe("Run before a tool call, which they can block or rewrite."),
    PostToolUse: groupsSchema.describe("Run after a tool call, whose result they can withhold."),
  }),
});

/** Reports what is wrong to the source. A file with only comments has no hooks. */
export async function readHookFile(source: YamlSource): Promise<Hook[] | undefined> {
  const checked = await source.check(fileSchema, [], source.value ?? { hooks: {} });
  // Elsewhere an unknown key is a warning. Here it may be a guard that would silently never run.
  for (const [index, problem] of source.problems.entries()) source.problems[index] = { ...problem, severity: "error" };
  if (!checked.valid) return undefined;
  return (["PreToolUse", "PostToolUse"] as const).flatMap((event) =>
    checked.value.hooks[event].flatMap(({ matcher, hooks }, index) => {
      checkMatcher(source, ["hooks", event, index, "matcher"], matcher);
      return hooks.map(
        ({ command, run_on, timeout, on_failure }): Hook => ({
          event,
          matcher,
          onFailure: on_failure,
          run: async (call, signal, environment) => {
            const place = run_on === "server" ? dirname(source.file) : await environment?.();
            if (!place) throw new Error("it has run_on: environment, and was given none.");
            return runHookCommand({ command, timeout, place }, call, signal);
          },
        }),
      );
    }),
  );
}

function builtInFor(name: string): string | undefined {
  return TOOL_NAMES.includes(name) ? name : OTHER_AGENTS_NAMES.get(name);
}

function checkMatcher(source: YamlSource, path: Path, matcher: string): void {
  try {
    matches(matcher, "");
  } catch (error) {
    source.report({
      severity: "error",
      path,
      message: `${(error as Error).message}. Correct it, or list names as a|b.`,
    });
    return;
  }
  // No tool's name has a comma or a space, so this guard would never run.
  if (/^[\w|,\s-]+$/.test(matcher) && /,|[\w-]\s+[\w-]/.test(matcher)) {
    const meant = matcher.match(/[\w-]+/g)?.join("|") ?? "a|b";
    source.report({ severity: "error", path, message: `Names in a matcher are joined by |. Write ${meant}.` });
    return;
  }
  const [, start = ""] = /^\s*(\w+)\s*[:(]/.exec(matcher) ?? [];
  const tool = builtInFor(start.toLowerCase());
  if (tool && !TOOL_NAMES.some((name) => matches(matcher, name))) {
    const message = `A matcher sees only the tool's name. Write ${tool}, and test its input in the hook.`;
    source.report({ severity: "error", path, message });
  }
  // Only a warning, as the name may be that of an MCP server's tool.
  for (const name of namesIn(matcher) ?? []) {
    const meant = TOOL_NAMES.includes(name) ? undefined : (builtInFor(name) ?? closestName(name, TOOL_NAMES));
    if (meant)
      source.report({ severity: "warning", path, message: `No built-in tool is "${name}". Did you mean "${meant}"?` });
  }
}

export function blockAll(problem: Problem): Hook {
  const deny = `Every tool is blocked until an operator mends a hook file: ${formatProblem(problem)}`;
  return { event: "PreToolUse", run: () => ({ deny }) };
}
