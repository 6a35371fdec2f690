import { EventEmitter, once } from "node:events";
import { LIMITS } from "./limits.js";
import type { MemoryFiles } from "./memory-files.js";
import type { Job, JobResult } from "./protocol.js";
import { ShellThread } from "./shell-thread.js";

const IDLE_MS = 30_000;
export const KILLED: JobResult = { stdout: "", stderr: "", exitCode: 137 };

/** Runs a few commands at once, and keeps their threads for a while, since one takes a third of a second to start. */
export class ShellPool {
  readonly #idle = new Map<ShellThread, NodeJS.Timeout>();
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
    const thread = this.#take();
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), LIMITS.runSeconds * 1000);
    this.#running++;
    try {
      const result = await thread.run(job, AbortSignal.any([killed, overdue.signal]));
      await this.#keep(thread);
      return result;
    } catch (error) {
      await thread.end();
      if (killed.aborted) return KILLED;
      const isFull = (error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY";
      if (!isFull && !overdue.signal.aborted) throw error;
      const limit = isFull ? `${LIMITS.workerHeapMb} MB of memory` : `${LIMITS.runSeconds} s`;
      return { ...KILLED, stderr: `bash: killed: the sandbox allows a command ${limit}\n` };
    } finally {
      clearTimeout(timer);
      this.#running--;
      this.#turns.emit("free");
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#idle.keys()].map((thread) => this.#wake(thread).end()));
  }

  #take(): ShellThread {
    const [idle] = this.#idle.keys();
    return idle ? this.#wake(idle) : new ShellThread(this.files);
  }

  async #keep(thread: ShellThread): Promise<void> {
    if (this.#closed) await thread.end();
    else this.#idle.set(thread, setTimeout(() => this.#wake(thread).end(), IDLE_MS).unref());
  }

  #wake(thread: ShellThread): ShellThread {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    return thread;
  }
}
