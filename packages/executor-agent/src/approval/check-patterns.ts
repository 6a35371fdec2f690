import { posix } from "node:path";
import type { StepProblem } from "@stepgate/core";
import { offeredName } from "../mcp/remote-tools.js";
import { noSuch } from "../wording.js";
import { SHELLS, WRAPPERS } from "./find-commands.js";
import { BASH_PREFIX, type CommandPattern, namesTool, toPattern } from "./patterns.js";
import { isBuiltin, readWords, refuseProgram } from "./simple-command.js";

export interface KnownTools {
  readonly names: readonly string[];
  /** Such as `tickets__`, for each MCP server whose tools are known only once it runs. */
  readonly prefixes: readonly string[];
}

type Finding = Omit<StepProblem, "path">;
type List = "allow" | "deny";

const INTERPRETERS = /^(g?awk|bun|deno|find|lua|make|node|npx|perl|php|python[\d.]*|ruby|sed|tar|vim?)$/;
/** These run other programs too, but a subcommand after them usually settles what they do. */
const MULTI_TOOLS = /^(docker|git|kubectl|npm|pnpm|podman|systemctl|yarn)$/;

/** Why a pattern can never match, or matches more than it seems to. */
export function checkPattern(pattern: string, list: List, tools: KnownTools): Finding | undefined {
  if (pattern.startsWith(BASH_PREFIX)) return checkCommand(pattern, list);
  const [, command] = /^bash\s*[(:]\s*(.*?)\)?$/is.exec(pattern) ?? [];
  if (command !== undefined) return never(pattern, `Write "${BASH_PREFIX}${command.replace(/:\*$/, " *")}".`);
  const offered = asOffered(pattern, tools);
  if (offered !== pattern) return never(pattern, `The model is offered this tool by another name. Write "${offered}".`);
  const [, tool] = /^([\w*-]+)[:(]/.exec(pattern) ?? [];
  if (tool !== undefined) {
    return never(
      pattern,
      `Only bash takes a pattern for its input. Write ${tool} alone, or check its input in a hook.`,
    );
  }
  if (pattern.includes(",") || pattern.includes("|")) return never(pattern, "Give each tool an entry of its own.");
  if (!/^[\w*-]+$/.test(pattern)) return never(pattern, `For a command, write "${BASH_PREFIX}${pattern}".`);

  const [start = ""] = pattern.split("*");
  const mayBeRemote = (prefix: string): boolean =>
    pattern.includes("*") ? start.startsWith(prefix) || prefix.startsWith(start) : start.startsWith(prefix);
  if (tools.names.some((name) => namesTool(pattern, name)) || tools.prefixes.some(mayBeRemote)) return undefined;
  const known = [...tools.names, ...tools.prefixes.map((prefix) => `${prefix}*`)];
  return { severity: "error", message: noSuch("tool", pattern, known, `For a command, write "bash:${pattern} *".`) };
}

/** An MCP tool's name is changed if providers would refuse it. */
function asOffered(pattern: string, { names, prefixes }: KnownTools): string {
  const [, server = "", tool = ""] = /^([\w-]+?)__([^\s,|:(]+)$/.exec(pattern) ?? [];
  if (!server || ![...names, ...prefixes].some((known) => known.startsWith(`${server}__`))) return pattern;
  if (!tool.includes("*")) return offeredName(server, tool);
  const plain = pattern.replace(/[^\w*-]/g, "_");
  return plain === pattern || plain.endsWith("*") ? plain : `${plain}_*`;
}

function checkCommand(pattern: string, list: List): Finding | undefined {
  const reading = readWords(pattern.slice(BASH_PREFIX.length));
  if (reading.refusal !== undefined) {
    const fix = "Write one command in each pattern, and put single quotes around what is meant literally.";
    return never(pattern, `It is not a single simple command: ${reading.refusal}. ${fix}`);
  }
  if (reading.words.length === 0) return never(pattern, "Add a command, or write bash alone for every command.");
  if (reading.words.some(({ source }) => source.startsWith(BASH_PREFIX)))
    return never(pattern, "Give each command an entry of its own.");
  const command = toPattern(reading.words);
  const [program] = command.words;
  if (program?.text.endsWith(":*")) return never(pattern, `Write "${BASH_PREFIX}${program.text.slice(0, -2)} *".`);
  return list === "allow" ? checkAllowed(pattern, command) : checkDenied(pattern, command);
}

function checkAllowed(pattern: string, { words, isOpen }: CommandPattern): Finding | undefined {
  const [program] = words;
  if (!program) return warning(`"${pattern}" allows every program, shells included. List the programs instead.`);
  if (program.parts.length > 1) {
    const example = `"${BASH_PREFIX}${/^\w+\*$/.test(program.text) ? program.parts[0] : "tail"} *"`;
    return {
      severity: "error",
      message: `"${pattern}" has a * in the program's name. Name it in full, as in ${example}.`,
    };
  }
  const [odd] = words.map(({ expanding }) => expanding.replaceAll("*", "")).join("");
  if (odd === "~") return never(pattern, "Write the full path instead of ~.");
  if (odd) return never(pattern, `The only wildcard is *. Use that, or put quotes around the ${odd}.`);
  const refusal = refuseProgram(program);
  if (refusal !== undefined) {
    const fix = isBuiltin(program.text)
      ? "Name a program by its path, such as /usr/bin/test"
      : "Start with the program";
    return never(pattern, `It is not a single simple command: ${refusal}. ${fix}, or allow a script that does this.`);
  }

  return warnOfReach(pattern, { words, isOpen });
}

function warnOfReach(pattern: string, { words, isOpen }: CommandPattern): Finding | undefined {
  // In `sudo systemctl status *`, what counts is the program that sudo runs.
  const names = words.map(({ text }) => text);
  const isWrapping = (name: string, index: number): boolean =>
    WRAPPERS.has(posix.basename(name)) || /^(-|\d+\w?$|\w+=)/.test(name) || /^-[guI]$/.test(names[index - 1] ?? "");
  const start = names.findIndex((name, index) => !isWrapping(name, index));
  const runner = posix.basename(names[Math.max(start, 0)] ?? "");
  const operands = names.slice(start + 1).filter((name) => !name.startsWith("-"));
  const isWild = isOpen || words.some(({ parts }) => parts.length > 1);
  const isUnsettled = operands.every((name) => name.includes("*")) || ["find", "sed", "ssh", "tar"].includes(runner);
  const runsOthers = SHELLS.has(runner) || INTERPRETERS.test(runner) || MULTI_TOOLS.test(runner);
  if (!isWild || !(start === -1 || runner.includes("*") || (runsOthers && isUnsettled))) return undefined;
  const name = runner.includes("*") ? names[0] : runner;
  return warning(
    `"${pattern}" allows more than it seems to, because ${name} can run other programs. Spell out its arguments.`,
  );
}

function checkDenied(pattern: string, { words, isOpen }: CommandPattern): Finding | undefined {
  const [program] = words;
  if (!program) return undefined;
  if (program.text.includes("=")) return never(pattern, "Leave out the assignment, and start with the program.");
  const [odd] = words.map(({ expanding }) => expanding.replace(/[*~]/g, "")).join("");
  if (odd) return never(pattern, `The only wildcard is *. Use that, or put quotes around the ${odd}.`);
  if (isOpen || words.length > 1) return undefined;
  return warning(`"${pattern}" denies ${program.text} only when it has no arguments. Write "${pattern} *".`);
}

function never(pattern: string, fix: string): Finding {
  return { severity: "error", message: `The pattern "${pattern}" can never match. ${fix}` };
}

function warning(message: string): Finding {
  return { severity: "warning", message };
}
