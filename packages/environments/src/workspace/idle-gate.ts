/** Lets any amount of work run together, and a change only when there is none. */
export class IdleGate {
  #working = 0;
  #changing: Promise<unknown> | undefined;
  readonly #waiting: (() => Promise<unknown>)[] = [];

  /** Work may nest: a change that only waits holds nothing up. */
  async work<Result>(action: () => Promise<Result>): Promise<Result> {
    while (this.#changing) await this.#changing;
    this.#working++;
    try {
      return await action();
    } finally {
      this.#working--;
      this.#changeIfIdle();
    }
  }

  change<Result>(action: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => action().then(resolve, reject));
      this.#changeIfIdle();
    });
  }

  #changeIfIdle(): void {
    if (this.#working > 0 || this.#changing) return;
    this.#changing = this.#waiting
      .shift()?.()
      .then(() => {
        this.#changing = undefined;
        this.#changeIfIdle();
      });
  }
}
