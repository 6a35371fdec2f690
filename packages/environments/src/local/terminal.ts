import { execFile } from "node:child_process";
import type { Readable } from "node:stream";
import { StepgateError } from "@stepgate/core";
import { killSessionCommand, type ProcessGroupOptions, shellQuote, startProcessGroup } from "@stepgate/process-group";
import type { RunningCommand } from "../contract.js";

const PID_DIGITS = 10;

/**
 * The system's `script` makes the terminal. node-pty is not used: it loses the end of a program's output, and leaks the
 * terminal to every later child process. If this process dies, the terminal closes and its programs get SIGHUP.
 */
export async function startOnTerminal(
  argv: readonly string[],
  { cwd, env }: ProcessGroupOptions,
): Promise<RunningCommand> {
  const restoreShell = env.SHELL === undefined ? "unset SHELL" : `SHELL=${shellQuote(env.SHELL)}`;
  const inner = `stty rows 50 cols 200; printf %0${PID_DIGITS}d $$; ${restoreShell}; exec ${argv.map(shellQuote).join(" ")}`;
  const script =
    process.platform === "linux"
      ? ["script", "-qefc", inner, "/dev/null"]
      : // BSD's script refuses a socket as its input.
        ["bash", "--norc", "-c", 'exec script -q /dev/null /bin/sh -c "$0" < <(cat)', inner];
  const group = await startProcessGroup(script, { cwd, env: { TERM: "xterm", ...env, SHELL: "/bin/sh" } });

  const leader = Number(await readBytes(group.stdout, PID_DIGITS));
  if (!(leader > 1)) {
    group.kill();
    const said = await readBytes(group.stderr, 500);
    const message = `No terminal could be made. It needs the script program from util-linux. ${said}`;
    throw new StepgateError(message.trim(), { code: "no_terminal" });
  }
  // The command leads a session of its own, outside the group.
  const killSession = (): Promise<unknown> =>
    new Promise((resolve) => execFile("/bin/sh", ["-c", killSessionCommand(leader)], { env: {} }, resolve));
  let running = true;
  const exited = group.exited.finally(() => {
    running = false;
    return killSession();
  });
  const kill = (): void => {
    if (running) void killSession().then(group.kill);
  };
  return { ...group, exited, kill };
}

/** Leaves the rest of the stream unread. Gives fewer bytes only if it ends. */
function readBytes(stream: Readable, count: number): Promise<string> {
  return new Promise((resolve) => {
    const finish = (text: string): void => {
      stream.off("readable", read).off("end", end);
      resolve(text);
    };
    const read = (): void => {
      const bytes: Buffer | null = stream.read(count);
      if (bytes) finish(bytes.toString());
    };
    const end = (): void => finish("");
    stream.on("readable", read).on("end", end);
  });
}
