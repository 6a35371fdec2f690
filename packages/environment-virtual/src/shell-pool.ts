import { EventEmitter, once } from "node:events";
import { LIMITS } from "./limits.js";
import type { MemoryFiles } from "./memory-files.js";
import type { Job, JobResult } from "./protocol.js";
import { ShellKilled, ShellProcess } from "./shell-process.js";

const IDLE_MS = 30_000;
const KILLED: JobResult = { stdout: "", stderr: "", exitCode: 137 };

export function overLimit(limit: string): JobResult {
  return { ...KILLED, stderr: `bash: killed: the sandbox allows a command ${limit}\n` };
}

/** Runs a few commands at once, and keeps their shells for a while, since one takes a third of a second to start. */
export class ShellPool {
  readonly #idle = new Map<ShellProcess, NodeJS.Timeout>();
  readonly #turns = new EventEmitter().setMaxListeners(0);
  #running = 0;
  #closed = false;

  constructor(private readonly files: MemoryFiles) {}

  /** Rejects only if the sandbox itself is broken. */
  async run(job: Job, killed: AbortSignal): Promise<JobResult> {
    while (this.#running >= LIMITS.commandsAtOnce && !killed.aborted) {
      await once(this.#turns, "free", { signal: killed }).catch(() => {});
    }
    if (killed.aborted) return KILLED;
    const shell = this.#take();
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), LIMITS.runSeconds * 1000);
    this.#running++;
    try {
      const result = await shell.run(job, AbortSignal.any([killed, overdue.signal]));
      await this.#keep(shell);
      return result;
    } catch (error) {
      await shell.end();
      if (killed.aborted) return KILLED;
      if (overdue.signal.aborted) return overLimit(`${LIMITS.runSeconds} s`);
      if (!(error instanceof ShellKilled)) throw error;
      if (error.by === "memory") return overLimit(`${LIMITS.workerHeapMb} MB of memory`);
      return { ...KILLED, stderr: `bash: killed by ${error.by}\n` };
    } finally {
      clearTimeout(timer);
      this.#running--;
      this.#turns.emit("free");
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#idle.keys()].map((shell) => this.#wake(shell).end()));
  }

  #take(): ShellProcess {
    const idle = [...this.#idle.keys()].find(({ isAlive }) => isAlive);
    return idle ? this.#wake(idle) : new ShellProcess(this.files);
  }

  async #keep(shell: ShellProcess): Promise<void> {
    if (this.#closed) await shell.end();
    else this.#idle.set(shell, setTimeout(() => this.#wake(shell).end(), IDLE_MS).unref());
  }

  #wake(shell: ShellProcess): ShellProcess {
    clearTimeout(this.#idle.get(shell));
    this.#idle.delete(shell);
    return shell;
  }
}
