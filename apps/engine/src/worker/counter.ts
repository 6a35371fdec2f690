import type { Logger } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { StoredTotals } from "../journal/totals/stored-totals.js";

const INTERVAL_MS = 30_000;
/** How long a read waits for a backlog that the background will finish anyway. */
const PATIENCE_MS = 3_000;

/** Decides when ended runs are added to the totals: before they are read or deleted, and now and then. */
export class Counter {
  readonly #timer: NodeJS.Timeout | undefined;
  #isBusy = false;
  #isStopped = false;

  constructor(
    private readonly totals: StoredTotals,
    private readonly logger: Logger,
    isLongLived: boolean,
  ) {
    if (isLongLived) this.#timer = setInterval(() => void this.#countInBackground(), INTERVAL_MS).unref();
  }

  /** Gives whether it counted all that had ended. */
  async catchUp(isHurried: boolean): Promise<boolean> {
    const deadline = isHurried && this.#timer ? performance.now() + PATIENCE_MS : Infinity;
    while (!this.#isStopped && performance.now() < deadline)
      if ((await this.totals.countSome()) === "done") return true;
    void this.#countInBackground();
    return false;
  }

  /** A batch in progress is not waited for, since it may be waiting for a database that is away. */
  stop(): void {
    this.#isStopped = true;
    clearInterval(this.#timer);
  }

  async #countInBackground(): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      // A process that is overtaken leaves the rest to the other.
      while (!this.#isStopped && (await this.totals.countSome()) === "more");
    } catch (error) {
      if (!this.#isStopped)
        this.logger.warn(`Ended runs could not be counted, and will be tried again: ${toStepgateError(error).message}`);
    }
    this.#isBusy = false;
  }
}
