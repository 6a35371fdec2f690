import type { Address } from "./address.js";
import { Database } from "./database.js";

/** Tells the others that this process lives, by the server's clock, on a connection that no query can keep busy. */
export class Heartbeat {
  readonly #db: Database;
  #timer: NodeJS.Timeout | undefined;
  #beating: Promise<unknown> | undefined;
  #isStopped = false;

  constructor(
    private readonly address: Address,
    private readonly ownerId: string,
  ) {
    this.#db = new Database(address, 1);
  }

  start(): void {
    if (!this.#isStopped) this.#timer ??= setInterval(() => this.#beat(), this.address.takeoverMs / 5).unref();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    await this.#db.close();
  }

  #beat(): void {
    this.#beating ??= this.#db
      .all("SELECT beat($1, $2)", this.ownerId, this.address.takeoverMs)
      // A run's own next write reports a database that cannot be written.
      .catch(() => {})
      .finally(() => {
        this.#beating = undefined;
      });
  }
}
