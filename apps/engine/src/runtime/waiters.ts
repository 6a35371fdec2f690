import type { RunRecord } from "../api/records.js";
import type { Clock } from "../backend/clock.js";
import type { Journal } from "../backend/journal.js";
import { hasEnded } from "../backend/rows.js";

interface Waiter {
  readonly untilWaiting: boolean;
  /** With the record, if it is at hand. */
  readonly resolve: (record?: RunRecord) => void;
  readonly reject: (error: unknown) => void;
}

/** Polling looks at this many runs at a time, so that its cost does not grow with the number that wait. */
const POLL_BATCH = 50;

/** The callers who wait for runs. A run that ends here tells them; one that ends elsewhere is found by polling. */
export class Waiters {
  readonly #byRun = new Map<string, Waiter[]>();
  readonly #impatient = new Set<string>();
  #closed: ((runId: string) => unknown) | undefined;
  #cursor: Iterator<string> = this.#byRun.keys();

  constructor(
    private readonly journal: Journal,
    private readonly clock: Clock,
  ) {}

  get size(): number {
    return this.#byRun.size;
  }

  /** The runs whose callers also want to hear when they only wait. */
  get impatient(): string[] {
    return [...this.#impatient];
  }

  has(runId: string): boolean {
    return this.#byRun.has(runId);
  }

  add(runId: string, untilWaiting: boolean): Promise<RunRecord | undefined> {
    if (this.#closed) return Promise.reject(this.#closed(runId));
    if (untilWaiting) this.#impatient.add(runId);
    return new Promise((resolve, reject) => {
      this.#byRun.set(runId, [...(this.#byRun.get(runId) ?? []), { untilWaiting, resolve, reject }]);
    });
  }

  resolve(runId: string, record?: RunRecord): void {
    for (const { resolve } of this.#take(runId)) resolve(record);
  }

  reject(runIds: readonly string[], error: unknown): void {
    for (const runId of runIds) for (const { reject } of this.#take(runId)) reject(error);
  }

  /** Rejects those who wait, and any who come later. */
  close(errorFor: (runId: string) => unknown): void {
    this.#closed = errorFor;
    for (const runId of [...this.#byRun.keys()]) this.reject([runId], errorFor(runId));
  }

  poll(isActive: (runId: string) => boolean): Promise<void> {
    const batch: string[] = [];
    while (batch.length < POLL_BATCH) {
      const next = this.#cursor.next();
      if (next.done) {
        this.#cursor = this.#byRun.keys();
        break;
      }
      if (!isActive(next.value)) batch.push(next.value);
    }
    return this.check(batch);
  }

  async check(runIds: readonly string[]): Promise<void> {
    const wanted = runIds.filter((runId) => this.has(runId));
    const states = wanted.length > 0 ? await this.journal.runStates(wanted) : [];
    for (const { id, status, busy } of states) if (hasEnded(status) && !busy) this.resolve(id);
    for (const runId of wanted)
      if (this.#impatient.has(runId) && (await this.#awaitsAnswer(runId))) this.#resolveImpatient(runId);
  }

  async #awaitsAnswer(runId: string): Promise<boolean> {
    if ((await this.journal.listOpenWaits({ run_id: runId, limit: 1 }, this.clock.now())).length === 0) return false;
    return (await this.journal.treeStates(runId)).every(({ busy }) => !busy);
  }

  #resolveImpatient(runId: string): void {
    const waiters = this.#take(runId);
    const patient = waiters.filter(({ untilWaiting }) => !untilWaiting);
    if (patient.length > 0) this.#byRun.set(runId, patient);
    for (const { resolve, untilWaiting } of waiters) if (untilWaiting) resolve();
  }

  #take(runId: string): Waiter[] {
    const waiters = this.#byRun.get(runId) ?? [];
    this.#byRun.delete(runId);
    this.#impatient.delete(runId);
    return waiters;
  }
}
