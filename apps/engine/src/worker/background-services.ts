import { setTimeout as sleep } from "node:timers/promises";
import type { BackgroundService, Logger } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { RunningParts } from "../executors/running-parts.js";
import type { Journal } from "../journal/journal.js";

const LOCK_CHECK_MS = 2_000;
const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 60_000;

/** Keeps executors' background services running, each exclusive one only while this process holds its lock. */
export class BackgroundServices {
  readonly #stop = new AbortController();
  readonly #byExecutor = new Map<string, Promise<unknown>>();

  constructor(
    private readonly journal: Journal,
    private readonly parts: RunningParts,
    private readonly logger: Logger,
  ) {}

  start(name: string): void {
    if (this.#byExecutor.has(name) || this.#stop.signal.aborted) return;
    const running = this.parts
      .started(name)
      .then((executor) =>
        Promise.all(
          (executor.services?.() ?? []).map((service) => this.#supervise(`${name}/${service.name}`, service)),
        ),
      )
      .catch((error: unknown) => {
        this.#byExecutor.delete(name);
        this.logger.warn(`The ${name} executor did not start: ${toStepgateError(error).message}`);
      });
    this.#byExecutor.set(name, running);
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all(this.#byExecutor.values());
  }

  async #supervise(name: string, service: BackgroundService): Promise<void> {
    const { signal } = this.#stop;
    let pauseMs = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      if (service.exclusive && !(await this.#holdsLock(name))) {
        await pause(LOCK_CHECK_MS, signal);
        continue;
      }
      const began = Date.now();
      await this.#runOnce(name, service).catch((error: unknown) => {
        if (!signal.aborted)
          this.logger.warn(`The service ${name} failed, and will start again: ${toStepgateError(error).message}`);
      });
      if (Date.now() - began > LONGEST_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
      await pause(pauseMs, signal);
      pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
    }
  }

  async #runOnce(name: string, service: BackgroundService): Promise<void> {
    if (this.#stop.signal.aborted) return;
    const turn = new AbortController();
    const stop = (): void => turn.abort();
    this.#stop.signal.addEventListener("abort", stop);
    // A process that was frozen can wake to find that another has taken its lock.
    const watch = service.exclusive
      ? setInterval(() => void this.#holdsLock(name).then((held) => held || stop()), LOCK_CHECK_MS).unref()
      : undefined;
    try {
      await service.run(turn.signal);
    } finally {
      clearInterval(watch);
      this.#stop.signal.removeEventListener("abort", stop);
    }
  }

  #holdsLock(name: string): Promise<boolean> {
    return this.journal.holdLock(name).catch(() => false);
  }
}

function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return sleep(delayMs, undefined, { signal, ref: false }).catch(() => {});
}
