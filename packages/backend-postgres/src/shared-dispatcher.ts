import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "@stepgate/engine/internal";
import type { Delivery } from "./delivery.js";

const MAX_BULK = 200;
const PAUSE_AFTER_ERROR_MS = 500;
/** A run that is due while the queue is empty has lost its job. Behind a backlog, it is most likely just waiting. */
const REMIND_WHEN_IDLE_MS = 1_000;
const REMIND_WHEN_BUSY_MS = 15_000;

/**
 * Shares runs among processes. It takes a job only when it has a slot, and finishes the job as the run begins:
 * from then on the journal's claim says whose the run is, as it does for runs that begin here with no job at all.
 */
export class SharedDispatcher implements Dispatcher {
  /** Run ids, and whether each is urgent. */
  readonly #outbox = new Map<string, boolean>();
  /** When each run was last sent or first seen, the oldest first. */
  readonly #sentAt = new Map<string, number>();
  readonly #finishing = new Set<Promise<unknown>>();
  #sending: Promise<void> | undefined;
  #receiving: Promise<void> | undefined;
  #freeSlots = 0;
  #onFreeSlot: (() => void) | undefined;
  #isIdle = false;
  #isClosed = false;

  constructor(private readonly delivery: Delivery) {}

  wake(runId: string, urgent: boolean, isReminder = false): void {
    if (this.#isClosed) return;
    const now = performance.now();
    const last = this.#sentAt.get(runId);
    if (isReminder && last !== undefined && now - last < (this.#isIdle ? REMIND_WHEN_IDLE_MS : REMIND_WHEN_BUSY_MS))
      return;
    this.#remember(runId, now);
    // Whoever stored a new run has sent it.
    if (isReminder && last === undefined && !urgent && !this.#isIdle) return;
    this.#outbox.set(runId, urgent || (this.#outbox.get(runId) ?? false));
    this.#sending ??= this.#send();
  }

  work(advance: (runId: string) => Promise<void>, concurrency: number): void {
    this.#freeSlots = concurrency;
    this.#receiving = this.#receive(advance);
  }

  reserve(): (() => void) | undefined {
    if (this.#isClosed || this.#freeSlots === 0) return undefined;
    this.#freeSlots -= 1;
    return this.#free;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#onFreeSlot?.();
    // A job that is being taken must be given back, or its run would wait for the lock to lapse.
    await this.#receiving;
    await Promise.all([this.#sending, ...this.#finishing]);
    await this.delivery.close();
  }

  readonly #free = (): void => {
    this.#freeSlots += 1;
    this.#onFreeSlot?.();
  };

  #remember(runId: string, now: number): void {
    this.#sentAt.delete(runId);
    this.#sentAt.set(runId, now);
    for (const [id, at] of this.#sentAt) {
      if (now - at < 2 * REMIND_WHEN_BUSY_MS) break;
      this.#sentAt.delete(id);
    }
  }

  async #send(): Promise<void> {
    await new Promise(setImmediate);
    while (this.#outbox.size > 0) {
      const wakeUps = [...this.#outbox];
      this.#outbox.clear();
      for (let start = 0; start < wakeUps.length; start += MAX_BULK)
        await this.delivery.add(wakeUps.slice(start, start + MAX_BULK)).catch(this.delivery.report);
    }
    this.#sending = undefined;
  }

  async #receive(advance: (runId: string) => Promise<void>): Promise<void> {
    while (!this.#isClosed) {
      if (this.#freeSlots === 0) {
        this.#isIdle = false;
        await new Promise<void>((resolve) => {
          this.#onFreeSlot = resolve;
        });
        continue;
      }
      const job = await this.delivery.take().catch((error: unknown) => {
        this.delivery.report(error);
        return sleep(PAUSE_AFTER_ERROR_MS, undefined);
      });
      this.#isIdle = !job;
      if (!job) continue;
      // A run that began here may have taken the slot meanwhile.
      const free = this.reserve();
      if (free) {
        this.#sentAt.delete(job.runId);
        void advance(job.runId).then(free);
      }
      const finishing: Promise<unknown> = (free ? job.finish() : job.giveBack())
        .catch(this.delivery.report)
        .finally(() => this.#finishing.delete(finishing));
      this.#finishing.add(finishing);
    }
  }
}
