import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { staysInside } from "../paths.js";
import type { BackgroundCommand } from "./background-command.js";
import { defineTool, locate, type Tool, type ToolOutput, toolError } from "./tool.js";

const commandId = z.string().describe("From the bash call that started the command.");
const waitSeconds = z.number().min(0).max(3600);

const bash = defineTool({
  name: "bash",
  description:
    "Runs a Bash command in a new shell, and gives its command_id, status, exit code and first page of output. One that is still running after wait_seconds goes on in the background. Whatever a command starts is killed when it exits, so run a server as a command of its own, with no &.",
  readOnly: false,
  shape: {
    command: z.string().min(1).describe("The command."),
    cwd: z.string().optional().describe("Where to start: the working directory, or one inside it."),
    wait_seconds: waitSeconds.default(10).describe("How long to wait for it to end."),
    timeout_seconds: z.number().positive().max(604_800).default(600).describe("When to kill it."),
    interactive: z.boolean().default(false).describe("Gives it a terminal, for write_stdin. Otherwise stdin is empty."),
  },
  async run(input, context): Promise<ToolOutput> {
    const { executor, environment, commands, signal } = context;
    if (input.interactive && environment.sandbox) {
      throw toolError(`${executor} has no terminal. Leave out interactive, and pipe any input into the command.`);
    }
    const cwd = input.cwd ? (await locate(context, input.cwd)).path : context.cwd;
    if (cwd !== context.cwd && !(await staysInside(environment, context.cwd, cwd))) {
      throw toolError(`cwd must be inside the working directory, ${context.cwd}.`);
    }
    signal.throwIfAborted();
    const { command, interactive, timeout_seconds: timeoutSeconds } = input;
    const started = commands.start(environment, { executor, command, cwd, interactive, timeoutSeconds });
    await started.wait(input.wait_seconds, signal);
    // Nobody would learn its id.
    if (signal.aborted) await started.stop();
    return nextPage(started);
  },
});

const readCommandOutput = defineTool({
  name: "read_command_output",
  description: "Gives a command's status and the next page of its output. The last 1 MB is kept.",
  readOnly: true,
  shape: {
    command_id: commandId,
    cursor: z.int().min(0).optional().describe("Where to read from. Default: the end of the last page."),
    wait_seconds: waitSeconds.default(10).describe("How long to wait for output, if there is none yet."),
  },
  async run({ command_id, cursor, wait_seconds }, { commands, signal }): Promise<ToolOutput> {
    const command = commands.get(command_id);
    await command.wait(wait_seconds, signal, cursor ?? command.cursor);
    return nextPage(command, cursor);
  },
});

const writeStdin = defineTool({
  name: "write_stdin",
  description: "Types into a command that was started with interactive, and gives the next page of its output.",
  readOnly: false,
  shape: {
    command_id: commandId,
    chars: z.string().describe("What to type. End a line with \\n; \\u0003 is Ctrl-C and \\u0004 is Ctrl-D."),
    wait_seconds: waitSeconds.default(1).describe("How long to gather output afterwards."),
  },
  async run({ command_id, chars, wait_seconds }, { commands, signal }): Promise<ToolOutput> {
    const command = commands.get(command_id);
    if (command.status !== "running") throw toolError(`${command_id} has ended (${command.status}).`);
    if (!command.settings.interactive)
      throw toolError(`${command_id} takes no input. Start it again with interactive.`);
    command.write(chars);
    await command.wait(wait_seconds, signal);
    return nextPage(command);
  },
});

const stopCommand = defineTool({
  name: "stop_command",
  description: "Kills a command and all that it started.",
  readOnly: false,
  shape: { command_id: commandId },
  async run({ command_id }, { commands }): Promise<ToolOutput> {
    const command = commands.get(command_id);
    await command.stop();
    return nextPage(command);
  },
});

const listCommands = defineTool({
  name: "list_commands",
  description: "Lists the running and recent commands on every executor.",
  readOnly: true,
  shape: {},
  async run(_, context): Promise<ToolOutput> {
    const commands = context.commands.all().map(({ id, status, exitCode, settings: { executor, command } }) => ({
      command_id: id,
      executor,
      status,
      exit_code: exitCode,
      command: command.slice(0, 200),
    }));
    return { text: commands.map((one) => JSON.stringify(one)).join("\n") || "[No commands.]", data: { commands } };
  },
});

export const commandTools: readonly Tool[] = [bash, readCommandOutput, writeStdin, stopCommand, listCommands];

function nextPage(command: BackgroundCommand, from: number = command.cursor): ToolOutput {
  const { id, status, exitCode, error, output, settings } = command;
  const { text, cursor, dropped } = output.read(from, status !== "running");
  command.cursor = cursor;
  const shown = settings.interactive ? stripVTControlCharacters(text).replaceAll("\r\n", "\n") : text;
  const head = { command_id: id, status, exit_code: exitCode, error, cursor };
  const lines = Object.entries(head).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`));
  const unread = output.length - cursor;
  if (status === "timed_out")
    lines.push(`[Killed after ${settings.timeoutSeconds} s. Raise timeout_seconds if it needs longer.]`);
  if (dropped > 0) lines.push(`[${dropped} earlier bytes are no longer kept.]`);
  if (unread > 0) lines.push(`[${unread} more bytes follow. Read them with read_command_output.]`);
  return {
    text: `${lines.join("\n")}\noutput:\n${shown}`,
    data: { ...head, unread_bytes: unread, output: shown },
    isError: status === "failed",
  };
}
