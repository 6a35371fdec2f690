import { earliest } from "../../journal/clock.js";

interface Parked {
  readonly isReady: () => boolean;
  readonly wakeAt: number | undefined;
  readonly resume: () => void;
}

/** Counts the lines of work in a run, to find the moment when all of them wait and the run can leave memory. */
export class Tasks {
  readonly #parked = new Set<Parked>();
  #busy = 1;

  constructor(
    private readonly onIdle: () => void,
    private readonly onPark: () => void,
  ) {}

  get isIdle(): boolean {
    return this.#busy === 0;
  }

  get wakeAt(): number | undefined {
    return earliest([...this.#parked].map(({ wakeAt }) => wakeAt));
  }

  /** Resolves when a `poke` finds it ready or due. If the run leaves memory first, it never does. */
  park(isReady: () => boolean, wakeAt: number | undefined): Promise<void> {
    return new Promise((resume) => {
      this.#parked.add({ isReady, wakeAt, resume });
      this.leave();
      this.onPark();
    });
  }

  poke(now: number): void {
    for (const parked of this.#parked) {
      if (!parked.isReady() && !(parked.wakeAt !== undefined && parked.wakeAt <= now)) continue;
      this.#parked.delete(parked);
      this.enter();
      parked.resume();
    }
  }

  /** Runs copies of the work side by side. The caller's own task goes on as the last of them to finish. */
  async fork(count: number, work: () => Promise<void>): Promise<void> {
    let left = count;
    this.#busy += Math.max(0, count - 1);
    const task = async (): Promise<void> => {
      await work();
      left -= 1;
      if (left > 0) this.leave();
    };
    await Promise.all(Array.from({ length: count }, task));
  }

  enter(): void {
    this.#busy += 1;
  }

  leave(): void {
    this.#busy -= 1;
    if (this.#busy === 0) this.onIdle();
  }
}

/** For code whose run has left memory. It is no exception, so nothing can catch it and carry on. */
export function never(): Promise<never> {
  return new Promise(() => {});
}
