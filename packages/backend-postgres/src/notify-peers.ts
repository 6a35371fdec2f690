import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Peers } from "@stepgate/engine/internal";
import type pg from "pg";
import type { Database } from "./database.js";

const GATHER_MS = 20;
/** A notification holds 8,000 bytes. */
const TOPICS_IN_ONE = 150;
const PING_MS = 15_000;
const RECONNECT_MS = 1_000;

/** Passes hints between processes with LISTEN and NOTIFY. Any may be lost, since each process also sweeps. */
export class NotifyPeers implements Peers {
  readonly #id: string = randomUUID();
  readonly #outbox = new Set<string>();
  readonly #listeners: ((topics: readonly string[]) => void)[] = [];
  readonly #closing = new AbortController();
  #sending: Promise<void> | undefined;
  #client: pg.Client | undefined;

  constructor(private readonly db: Database) {}

  /** A one-shot command only tells. It polls, so it needs no connection to listen on. */
  async startListening(): Promise<void> {
    await this.#connect().catch((error: unknown) => {
      throw this.db.connections.address.explain(error);
    });
  }

  tell(topic: string): void {
    this.#outbox.add(topic);
    this.#sending ??= this.#send();
  }

  listen(listener: (topics: readonly string[]) => void): void {
    this.#listeners.push(listener);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.db.connections.closeSoon(Promise.all([this.#sending, this.#client?.end()]));
  }

  async #send(): Promise<void> {
    while (this.#outbox.size > 0) {
      await sleep(GATHER_MS);
      const topics = [...this.#outbox];
      this.#outbox.clear();
      const messages: string[] = [];
      while (topics.length > 0) messages.push([this.#id, ...topics.splice(0, TOPICS_IN_ONE)].join(" "));
      await this.db.tryOnce("SELECT pg_notify('stepgate', message) FROM unnest($1::text[]) message", [messages]);
    }
    this.#sending = undefined;
  }

  async #connect(): Promise<void> {
    const { connections } = this.db;
    const client = await connections.connect();
    client.on("notification", ({ payload = "" }) => {
      const [sender, ...topics] = payload.split(" ");
      if (sender !== this.#id) this.#hear(topics);
    });
    const listen = (): Promise<unknown> => client.query("LISTEN stepgate");
    await listen();
    if (this.#closing.signal.aborted) return client.end();
    this.#client = client;
    const ping = setInterval(() => listen().catch((error: unknown) => connections.noteFailure(error)), PING_MS).unref();
    client.once("end", () => {
      clearInterval(ping);
      void this.#reconnect();
    });
  }

  async #reconnect(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        await sleep(RECONNECT_MS, undefined, { signal });
        await this.#connect();
        // For what was told meanwhile.
        return this.#hear(["due", "files"]);
      } catch (error) {
        if (!signal.aborted) this.db.connections.noteFailure(error);
      }
    }
  }

  #hear(topics: readonly string[]): void {
    for (const listener of this.#listeners) listener(topics);
  }
}
