import type { Dispatcher } from "./backend.js";

/** A queue in this process. Runs that have begun go before new ones, so a backlog never holds up an approved step. */
export class LocalDispatcher implements Dispatcher {
  readonly #urgent = new Set<string>();
  readonly #fresh = new Set<string>();
  #advance: ((runId: string) => Promise<void>) | undefined;
  #freeSlots = 0;

  wake(runId: string, urgent: boolean): void {
    if (urgent) this.#fresh.delete(runId);
    if (!this.#urgent.has(runId)) (urgent ? this.#urgent : this.#fresh).add(runId);
    this.#deliver();
  }

  work(advance: (runId: string) => Promise<void>, concurrency: number): void {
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
  }

  readonly #free = (): void => {
    this.#freeSlots += 1;
    this.#deliver();
  };

  #deliver(): void {
    while (this.#advance && this.#freeSlots > 0) {
      const queue = this.#urgent.size > 0 ? this.#urgent : this.#fresh;
      const [runId] = queue;
      if (runId === undefined) return;
      queue.delete(runId);
      this.#freeSlots -= 1;
      void this.#advance(runId).then(this.#free);
    }
  }
}
