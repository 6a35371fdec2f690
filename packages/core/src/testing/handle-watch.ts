import { AsyncLocalStorage, createHook } from "node:async_hooks";
import type { Findings } from "./findings.js";
import { pollUntil } from "./patience.js";

const HANDLE_WORDS: Readonly<Record<string, string>> = {
  Timeout: "timer",
  TCPWRAP: "socket",
  UDPWRAP: "socket",
  PIPEWRAP: "pipe",
  TCPSERVERWRAP: "server",
  PIPESERVERWRAP: "server",
  PROCESSWRAP: "child process",
  WORKER: "worker thread",
  FSEVENTWRAP: "file watcher",
  STATWATCHER: "file watcher",
};

interface Handle {
  readonly fd?: number;
  readonly pid?: number;
  hasRef?(): boolean;
}

interface Opened {
  readonly type: string;
  readonly handle: Handle;
  readonly place: string | undefined;
}

/**
 * Follows the handles that some work opens. They are told apart by async context rather than counted, so a server or
 * another test in the same process is never blamed.
 */
export class HandleWatch {
  readonly #inside = new AsyncLocalStorage<boolean>();
  readonly #open = new Map<number, Opened>();
  readonly #hook = createHook({
    init: (id: number, type: string, _trigger: number, handle: object): void => {
      if (type in HANDLE_WORDS && this.#inside.getStore()) this.#open.set(id, { type, handle, place: callerPlace() });
    },
    destroy: (id: number): void => void this.#open.delete(id),
  });

  /** Runs the checks, and then reports what they have left open for longer than `seconds`. */
  async follow(findings: Findings, seconds: number, checks: () => Promise<void>): Promise<void> {
    this.#hook.enable();
    try {
      await this.#inside.run(true, () => findings.under("samples", checks));
      await pollUntil(seconds, () => this.leaks().length === 0);
      for (const leak of this.leaks()) findings.add("handles", `${leak} is left after close().`);
    } finally {
      this.#hook.disable();
      this.#inside.disable();
    }
  }

  /** For a call into the author's fake service, whose handles are the test's own. */
  exempt<Result>(work: () => Result): Result {
    return this.#inside.run(false, work);
  }

  /** What is still open, in words. */
  leaks(): string[] {
    return [...this.#open.values()]
      .filter(isLeak)
      .map(({ type, place }) => `A ${HANDLE_WORDS[type]}${place ? ` from ${place}` : ""}`);
  }
}

function isLeak({ type, handle }: Opened): boolean {
  // A process does harm even if it does not hold this one up. An idle socket in a shared pool, such as fetch's, does none.
  if (type === "PROCESSWRAP") return handle.pid !== undefined;
  if (handle.hasRef?.() !== true) return false;
  // Node opens the standard streams on first use.
  return !(type === "PIPEWRAP" && handle.fd !== undefined && handle.fd >= 0 && handle.fd <= 2);
}

function callerPlace(): string | undefined {
  const limit = Error.stackTraceLimit;
  const holder: { stack?: string } = {};
  Error.stackTraceLimit = 20;
  Error.captureStackTrace(holder, callerPlace);
  Error.stackTraceLimit = limit;
  // The first line is a title, and the second is the hook.
  const frames = String(holder.stack).split("\n").slice(2);
  const frame = frames.find((line) => /:\d+:\d+\)?$/.test(line) && !/[( ]node:/.test(line));
  return frame?.trim().replace(/^at /, "");
}
