import type { Delivery, Dispatcher } from "./backend.js";

/** A queue in this process. Runs that have begun go before new ones, so a backlog never holds up an approved step. */
export class LocalDispatcher implements Dispatcher {
  /** With the deadline that each has reached, if any. */
  readonly #urgent = new Map<string, number | undefined>();
  readonly #fresh = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #advance: ((delivery: Delivery) => Promise<void>) | undefined;
  #freeSlots = 0;

  wake(runId: string, urgent: boolean): void {
    if (urgent) this.#fresh.delete(runId);
    if (urgent) this.#urgent.set(runId, this.#urgent.get(runId));
    else if (!this.#urgent.has(runId)) this.#fresh.add(runId);
    this.#deliver();
  }

  wakeLater(runId: string, dueAt: number, delayMs: number): void {
    const fire = (): void => {
      this.#timers.delete(runId);
      this.#urgent.set(runId, dueAt);
      this.#deliver();
    };
    clearTimeout(this.#timers.get(runId));
    // A timer can fire a millisecond early.
    if (this.#advance) this.#timers.set(runId, setTimeout(fire, delayMs + 1).unref());
  }

  work(advance: (delivery: Delivery) => Promise<void>, concurrency: number): void {
    this.#advance = advance;
    this.#freeSlots = concurrency;
    this.#deliver();
  }

  reserve(): (() => void) | undefined {
    if (!this.#advance || this.#freeSlots === 0) return undefined;
    this.#freeSlots -= 1;
    return this.#free;
  }

  async close(): Promise<void> {
    this.#advance = undefined;
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  readonly #free = (): void => {
    this.#freeSlots += 1;
    this.#deliver();
  };

  #deliver(): void {
    while (this.#advance && this.#freeSlots > 0) {
      const queue = this.#urgent.size > 0 ? this.#urgent : this.#fresh;
      const [runId] = queue.keys();
      if (runId === undefined) return;
      const dueAt = this.#urgent.get(runId);
      queue.delete(runId);
      this.#freeSlots -= 1;
      void this.#advance({ runId, dueAt }).then(this.#free);
    }
  }
}
