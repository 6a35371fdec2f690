/** It is asked at every sweep, so a longer gap means that this process, or the whole machine, stood still. */
const LONGEST_GAP_MS = 8_000;
const CLOCK_STEP_MS = 1_000;

/** Whether others' silence can be believed. After an outage or a step of the clock, everyone looks dead for a while. */
export class Stability {
  #disturbedAt = Number.NEGATIVE_INFINITY;
  #askedAt = performance.now();
  #clockOffset = Date.now() - this.#askedAt;

  disturb(): void {
    this.#disturbedAt = performance.now();
  }

  hasLasted(durationMs: number): boolean {
    const now = performance.now();
    const offset = Date.now() - now;
    if (now - this.#askedAt > LONGEST_GAP_MS || Math.abs(offset - this.#clockOffset) > CLOCK_STEP_MS) this.disturb();
    [this.#askedAt, this.#clockOffset] = [now, offset];
    return now - this.#disturbedAt > durationMs;
  }
}
