import { untilAborted } from "@stepgate/core/host";

/** Lets a limited number of tasks run at once, in the order in which they came. */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async pass<Result>(signal: AbortSignal, task: () => Promise<Result>): Promise<Result> {
    const turn = this.free-- > 0 ? Promise.resolve() : new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      await untilAborted(turn, signal);
      return await task();
    } finally {
      // A task that gave up waiting hands its turn on when that comes.
      turn.then(() => {
        this.free++;
        this.#waiting.shift()?.();
      });
    }
  }
}
