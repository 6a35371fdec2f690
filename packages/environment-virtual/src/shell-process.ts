import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { MemoryFiles } from "./memory-files.js";
import type { FileReply, FileRequest, FromShell, Job, JobResult, ToShell } from "./protocol.js";

/** The shell's process was ended by something other than `end()`. */
export class ShellKilled extends Error {
  constructor(readonly by: NodeJS.Signals | "memory") {
    super(`The sandbox's shell was killed: ${by}`);
  }
}

/**
 * A process that runs one command at a time. A thread would not do: when one large allocation takes a thread past
 * its memory limit, Node aborts the whole process.
 */
export class ShellProcess {
  readonly #child: ChildProcess;
  readonly #outcomes = new EventEmitter().on("error", () => {});

  constructor(files: MemoryFiles) {
    this.#child = fork(new URL("../dist/supervisor.js", import.meta.url), {
      // The service's own options could lift the memory limit.
      env: { ...process.env, NODE_OPTIONS: "" },
      execArgv: [],
      // Ctrl-C is for the engine to act on.
      detached: true,
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const fail = (error: Error): boolean => this.#outcomes.emit("error", error);
    this.#child.on("error", fail);
    this.#child.on("exit", (code, signal) => {
      if (signal) fail(new ShellKilled(signal === "SIGABRT" ? "memory" : signal));
      else fail(new Error(`The sandbox's shell exited with code ${code}.`));
    });
    this.#child.on("message", (message: FromShell) => {
      if ("request" in message) this.#send({ reply: serve(files, message.request) });
      else if ("result" in message) this.#outcomes.emit("result", message.result);
      else if (message.crash.code === "ERR_WORKER_OUT_OF_MEMORY") fail(new ShellKilled("memory"));
      else fail(new Error(message.crash.message));
    });
  }

  get isAlive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** After a rejection, the process must be ended. */
  async run(job: Job, signal: AbortSignal): Promise<JobResult> {
    this.#child.ref();
    this.#send({ job });
    const [result] = await once(this.#outcomes, "result", { signal });
    this.#child.unref();
    this.#child.channel?.unref();
    return result;
  }

  async end(): Promise<void> {
    this.#child.removeAllListeners("message").ref();
    if (this.isAlive && this.#child.kill("SIGKILL")) await once(this.#child, "exit");
  }

  #send(message: ToShell): void {
    // A send fails only when the process has gone, and its exit says why.
    if (this.#child.connected) this.#child.send(message, () => {});
  }
}

function serve(files: MemoryFiles, { method, args }: FileRequest): FileReply {
  try {
    return { value: Reflect.apply(files[method], files, args) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { error: { message, code } };
  }
}
