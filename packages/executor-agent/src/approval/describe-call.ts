import { createHash } from "node:crypto";
import { posix } from "node:path";
import { isRecord } from "@stepgate/core/host";
import { TOOL_NAMES } from "@stepgate/environments";
import { cut } from "../wording.js";
import { commandOf, type ToolCall } from "./policy.js";
import { readSimpleCommand } from "./simple-command.js";
import { toVisible, toVisibleLines } from "./visible-text.js";

export interface LocatedCall extends ToolCall {
  readonly executor: string;
  /** The working directory there. */
  readonly cwd: string;
}

export interface DescribedCall extends LocatedCall {
  /** The agent's name. */
  readonly agent: string;
  /** Where it runs, if that is not on the environment. */
  readonly place?: string;
  /** What the agent said before the call. */
  readonly reason?: string;
  /** A hook's reason for asking. */
  readonly note?: string;
}

const GUTTER = "│";
/** Past either, a chat may cut or fold the message, or a terminal scroll it. */
const LONG = { lines: 12, characters: 500 };
const USUAL_TIMEOUT_SECONDS = 600;
const MAX_REMARK_CHARACTERS = 600;

/** The plain text of an approval. Every line of the call is behind a gutter, and nothing else can start with one. */
export function describeCall(call: DescribedCall): string {
  const { agent, name, input, executor, cwd, place, reason, note } = call;
  const [what, text] = subjectOf(call);
  const lines = toVisibleLines(text).map((line) => `${GUTTER} ${line}`.trimEnd());
  const end = `End of the ${what}.`;
  const isLong = lines.length > LONG.lines || lines.join("\n").length > LONG.characters;
  const isCommand = commandOf(call) !== undefined;
  return [
    `The agent ${toVisible(agent)} asks to use ${toVisible(name)}.`,
    ...(place
      ? [`It runs in: ${toVisible(place)}`]
      : [`Environment: ${toVisible(executor)}`, `Directory: ${toVisible(cwd)}`]),
    "",
    isLong
      ? `The ${what} (long: ${text.length} characters). Approve only if you can read down to "${end}"`
      : `The ${what}:`,
    ...lines,
    // After the command, so that a long one cannot push it out of sight.
    ...(isCommand && input.cwd ? [`It starts in: ${toVisible(JSON.stringify(input.cwd))}`] : []),
    ...(isCommand && input.interactive ? ["It is interactive: it gets a terminal, for the agent to type into."] : []),
    ...(isCommand && Number(input.timeout_seconds) < USUAL_TIMEOUT_SECONDS
      ? [`It is killed after ${Number(input.timeout_seconds)} s, even half-way.`]
      : []),
    end,
    ...remark("A hook asks because", note),
    ...remark("The agent's own reason", reason),
  ].join("\n");
}

/** Equal for two calls that would do the same. */
export function identityOf(call: LocatedCall): string {
  const { name, executor, cwd } = call;
  return createHash("sha256")
    .update(JSON.stringify([name, executor, cwd, essenceOf(call)], inKeyOrder))
    .digest("hex");
}

function subjectOf(call: ToolCall): [what: string, text: string] {
  const command = commandOf(call);
  if (command !== undefined) return ["command", command.replace(/(?<!\\)\n$/, "")];
  const { name, input } = call;
  if (name === "apply_patch" && typeof input.patch === "string") {
    // Split as the tool splits it. What is left inside the envelope is a diff.
    const lines = input.patch.trim().split(/\r?\n/);
    const isWrapped = lines[0] === "*** Begin Patch" && lines.at(-1) === "*** End Patch";
    return ["patch", (isWrapped ? lines.slice(1, -1) : lines).join("\n")];
  }
  return ["arguments", JSON.stringify(input, null, 2)];
}

/** One short line, so that it can neither look like the call nor scroll it away. */
function remark(label: string, text = ""): string[] {
  const line = cut(toVisible(text.replace(/[ \t\r\n]+/g, " ").trim()), MAX_REMARK_CHARACTERS);
  return line ? ["", `${label}: ${JSON.stringify(line.replaceAll(GUTTER, "|"))}`] : [];
}

function essenceOf(call: LocatedCall): unknown {
  // An MCP server's tool may mean something else by these names.
  if (!TOOL_NAMES.includes(call.name)) return call.input;
  const { wait_seconds: _wait, timeout_seconds: _timeout, executor: _executor, ...input } = call.input;
  const command = commandOf(call);
  if (command === undefined) return input;
  const reading = readSimpleCommand(command);
  return {
    command:
      reading.refusal === undefined
        ? reading.words.map(({ text, expanding, source }) => (expanding ? [source] : text))
        : subjectOf(call)[1],
    cwd: posix.resolve(call.cwd, String(input.cwd ?? ".")),
    interactive: Boolean(input.interactive),
  };
}

function inKeyOrder(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
