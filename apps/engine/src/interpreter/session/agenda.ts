interface Timer {
  readonly step: string;
  readonly at: number;
}

/** Which steps need looking at, now or at some time. It is plain data, so it outlives the session in which they parked. */
export class Agenda {
  /** Steps that came due with no task waiting for them. Their group takes them up. */
  readonly unattended = new Set<string>();
  readonly #due = new Set<string>();
  readonly #byStep = new Map<string, Timer>();
  /** The earliest first. One that is no longer in `#byStep` is dropped when it gets to the front. */
  readonly #timers: Timer[] = [];

  get wakeAt(): number | undefined {
    return this.#first()?.at;
  }

  markDue(step: string): void {
    this.#due.add(step);
  }

  setTimer(step: string, at: number | undefined): void {
    if (at === undefined) return;
    const timer = { step, at };
    this.#byStep.set(step, timer);
    // Deadlines mostly come in order, so the search ends at once.
    this.#timers.splice(this.#timers.findLastIndex((other) => other.at <= at) + 1, 0, timer);
  }

  /** Gives the steps that are due, and clears their timers. */
  takeDue(now: number): string[] {
    for (let first = this.#first(); first && first.at <= now; first = this.#first()) {
      this.#due.add(first.step);
      this.#byStep.delete(first.step);
    }
    const due = [...this.#due];
    this.#due.clear();
    for (const step of due) this.#byStep.delete(step);
    return due;
  }

  #first(): Timer | undefined {
    while (this.#timers[0] && this.#byStep.get(this.#timers[0].step) !== this.#timers[0]) this.#timers.shift();
    return this.#timers[0];
  }
}
