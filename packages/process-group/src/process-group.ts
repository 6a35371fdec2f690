import type { ChildProcess } from "node:child_process";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { openOutputPipes } from "./output-pipes.js";

export interface ProcessGroupOptions {
  readonly cwd?: string;
  /** All that the program gets, apart from what `/bin/sh` adds, such as `PWD`. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** A folder to remove if this process dies while the program runs. */
  readonly removeIfOrphaned?: string;
}

export interface ProcessGroup {
  readonly stdin: Writable;
  /** Read both: a program whose output is not read stalls. They end soon after the program does. */
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** The exit code, or 128 plus the number of the signal. By then the rest of the group has been killed. */
  readonly exited: Promise<number>;
  /** Sends SIGKILL to the whole group. */
  kill(): void;
}

// Descriptor 3 is a lifeline: it closes when this process dies, even by SIGKILL, and the watcher then kills the group.
// The shell stays as the parent so that it collects the watcher, which a container with no init would keep as a zombie.
const SUPERVISOR = `exec 4>&2 2>/dev/null
trap : HUP INT TERM
(trap '' HUP INT TERM; read -r _ <&3; [ -z "$1" ] || command -p rm -rf -- "$1"; kill -9 0) >/dev/null 4>&- &
shift
(exec "$@" 2>&4 3<&- 4>&-)
set -- $?
kill -9 $!
wait $!
exit $1`;

/** How long to go on reading from a child that left the group and kept the pipes. */
const DRAIN_MS = 500;

/** Starts a program in a process group of its own. The group is killed when the program exits or this process dies. */
export async function startProcessGroup(argv: readonly string[], options: ProcessGroupOptions): Promise<ProcessGroup> {
  if (process.platform === "win32") throw new Error("Running programs needs Linux or macOS. On Windows, use WSL.");
  const { execa } = await import("execa");
  const pipes = await openOutputPipes();
  let child: ChildProcess;
  try {
    const started = execa("/bin/sh", ["-c", SUPERVISOR, "sh", options.removeIfOrphaned ?? "", ...argv], {
      cwd: options.cwd,
      env: options.env,
      extendEnv: false,
      buffer: false,
      reject: false,
      // The lifeline does this, with no signal handlers.
      cleanup: false,
      // Without a group of its own, the watcher's `kill 0` would reach this process.
      detached: true,
      // execa takes any descriptor, although its types stop at 9.
      stdio: ["pipe", (pipes?.[0].writer as 9) ?? "pipe", (pipes?.[1].writer as 9) ?? "pipe", "pipe"],
    });
    if (started.pid === undefined) {
      const failure = await started;
      throw failure.cause ?? failure;
    }
    child = started as ChildProcess;
  } catch (error) {
    for (const pipe of pipes ?? []) pipe.reader.destroy();
    throw error;
  } finally {
    for (const pipe of pipes ?? []) closeSync(pipe.writer);
  }

  let running = true;
  const kill = (): void => {
    try {
      if (running) process.kill(-(child.pid as number), "SIGKILL");
    } catch {
      // Nothing is left of the group.
    }
  };
  const exited = new Promise<number>((resolve) => {
    child.once("exit", (code, signal) => {
      kill();
      // The number may now be given to another process.
      running = false;
      child.stdio[3]?.destroy();
      resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]);
    });
  });
  // A program need not read its input.
  for (const stream of [child.stdin, child.stdio[3]]) stream?.on("error", () => {});
  return {
    stdin: child.stdin as Writable,
    stdout: endingAfter(exited, pipes?.[0].reader ?? (child.stdout as Readable)),
    stderr: endingAfter(exited, pipes?.[1].reader ?? (child.stderr as Readable)),
    exited,
    kill,
  };
}

function endingAfter(exited: Promise<unknown>, source: Readable): Readable {
  const output = new PassThrough();
  let draining = false;
  source.on("data", (chunk: Buffer) => {
    if (!output.write(chunk) && !draining) source.pause();
  });
  output.on("drain", () => source.resume());
  source.on("error", () => {}).once("close", () => output.end());
  void exited.then(() => {
    draining = true;
    source.resume();
    // The immediate lets a busy event loop read what is waiting first.
    setTimeout(() => setImmediate(() => source.destroy()), DRAIN_MS).unref();
  });
  return output;
}
