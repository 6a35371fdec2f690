import type { Path } from "@stepgate/core";
import { closestName } from "@stepgate/core/template";
import type { YamlSource } from "@stepgate/yaml-file";
import { TOOL_NAMES } from "../tools/index.js";
import { matches, namesIn } from "./hook.js";

/** Hook files are often copied from other coding agents. */
const OTHER_AGENTS_NAMES: ReadonlyMap<string, string> = new Map([
  ["edit", "apply_patch"],
  ["multiedit", "apply_patch"],
  ["write", "apply_patch"],
  ["read", "read_file"],
  ["shell", "bash"],
]);

function builtInFor(name: string): string | undefined {
  return TOOL_NAMES.includes(name) ? name : OTHER_AGENTS_NAMES.get(name);
}

/** Reports a matcher that would keep its hooks from running where its author expects them. */
export function checkMatcher(source: YamlSource, path: Path, matcher: string): void {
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
    return;
  }
  const names = namesIn(matcher);
  if (!names && reportStrayCharacter(source, path, matcher)) return;
  // Only a warning, as the name may be that of an MCP server's tool.
  for (const name of names ?? namesInExpression(matcher)) {
    const meant = builtInFor(name) ?? closestName(name, TOOL_NAMES);
    if (!meant || (names ? meant === name : matches(matcher, meant))) continue;
    const problem = names ? `No built-in tool is "${name}".` : `This regular expression does not match ${meant}.`;
    source.report({ severity: "warning", path, message: `${problem} Did you mean "${meant}"?` });
  }
}

function reportStrayCharacter(source: YamlSource, path: Path, matcher: string): boolean {
  // Classes, exclusions, the syntax of groups and counts, and what is optional ask for no character of their own.
  const required = matcher.replace(
    /\[(?:\\.|[^\]\\])*\]|\(\?<?![^)]*\)|\(\?(?:<\w+>|<?=|:)|\\[pPk][{<]\w+[}>]|\{[\d,]+\}|[^()][?*]/gu,
    "",
  );
  const strays = required.split("|").map((part) => /[^\w.^$*+?()\\-]/u.exec(part)?.[0]);
  const stray = strays.find(Boolean);
  if (stray === undefined) return false;
  const code = stray.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  source.report({
    // An error blocks every tool, which is too much for an expression whose other parts work.
    severity: strays.every(Boolean) || /[^ -~]|["'`]/.test(stray) ? "error" : "warning",
    path,
    message: `No tool's name has the character ${JSON.stringify(stray)} (U+${code}). Remove it, or type the matcher again in plain ASCII, as in bash|apply_patch.`,
  });
  return true;
}

/** The words in an expression that is little more than a list, such as `bash.` or `^(Edit|Write)$`. */
function namesInExpression(matcher: string): string[] {
  const list = matcher.replace(/^\^?\((?:\?:|(?!\?))([^()]*)\)\$?$/, "$1");
  if (list.includes("(")) return [];
  return list.split("|").flatMap((part) => {
    const word = /^\W*(\w*[a-z\d])\W*$/.exec(part.replace(/\\./g, ".").toLowerCase())?.[1];
    return word ?? [];
  });
}
