import type { EventEmitter } from "node:events";
import { StepgateError } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Client } from "ssh2";
import { logIn } from "./connect.js";
import { Connection } from "./connection.js";
import { describeRoute, type Route } from "./route.js";

/** Of sshd's usual 10 channels, one is left for SFTP and one for killing a command. */
const COMMAND_CHANNELS = 8;
const MAX_CONNECTIONS = 8;
const STALL_MS = 5000;
const URGENT_STALL_MS = 1000;
const RETRY_MS = 20;

export type Opener<Channel> = (client: Client, done: (error: Error | undefined, channel: Channel) => void) => void;

export interface OpenOptions {
  readonly signal?: AbortSignal;
  /** May take the channels that commands leave free. */
  readonly urgent?: boolean;
}

/**
 * Opens channels on one connection, and queues for them when it is full. Only if the queue stands still, because
 * long-running commands hold every channel, does it add another connection.
 */
export class ConnectionPool {
  readonly #closed = new AbortController();
  readonly #waiting = new Set<() => void>();
  #connections: Connection[] = [];
  #connecting: Promise<void> | undefined;
  #route: Route | undefined;
  #progressAt = 0;

  constructor(private readonly findRoute: () => Promise<Route>) {}

  /** Opening a channel must have no effect of its own, since it is tried again if the connection turns out dead. */
  async open<Channel extends EventEmitter>(
    opener: Opener<Channel>,
    { signal, urgent = false }: OpenOptions,
  ): Promise<{ channel: Channel; connection: Connection }> {
    let since = performance.now();
    let losses = 0;
    for (;;) {
      signal?.throwIfAborted();
      this.#closed.signal.throwIfAborted();
      for (const connection of this.#live()) {
        if (!urgent && connection.channels >= COMMAND_CHANNELS) continue;
        try {
          return { channel: await this.#openOn(connection, opener), connection };
        } catch (error) {
          // ssh2 sees that a socket is dead a moment before any event says so.
          if ((error as Error).message === "Not connected") connection.close();
          // sshd frees a channel a moment after it closes, and may allow fewer than 10.
          const isFull = /channel open failure/i.test((error as Error).message);
          if (connection.lost ? ++losses > 1 : !isFull) throw error;
        }
      }
      const live = this.#live();
      const stalled = urgent
        ? performance.now() - since > URGENT_STALL_MS
        : performance.now() - Math.max(since, this.#progressAt) > STALL_MS;
      if (this.#route && stalled && live.length > 1 && live.every(({ channels }) => channels === 0)) {
        const message = `${describeRoute(this.#route)} refuses every session. Check MaxSessions in its sshd_config.`;
        throw new StepgateError(message, { code: "ssh_no_sessions" });
      }
      if (live.length === 0 || (stalled && live.length < MAX_CONNECTIONS + (urgent ? 1 : 0))) {
        await (signal ? untilAborted(this.#connect(), signal) : this.#connect());
        since = performance.now();
      } else await this.#pause();
    }
  }

  close(): void {
    this.#closed.abort(new StepgateError("The environment has been closed.", { code: "closed" }));
    for (const connection of this.#connections) connection.close();
  }

  #live(): Connection[] {
    this.#connections = this.#connections.filter(({ lost }) => !lost);
    return this.#connections;
  }

  #connect(): Promise<void> {
    this.#connecting ??= this.#addConnection().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async #addConnection(): Promise<void> {
    // The config may have been edited, but a command is killed over any connection, so all must lead to one machine.
    if (!this.#route || this.#live().length === 0) this.#route = await this.findRoute();
    this.#connections.push(new Connection(await logIn(this.#route, this.#closed.signal), describeRoute(this.#route)));
    this.#progressAt = performance.now();
    if (this.#closed.signal.aborted) this.close();
  }

  async #openOn<Channel extends EventEmitter>(connection: Connection, opener: Opener<Channel>): Promise<Channel> {
    const release = (): void => {
      connection.channels--;
      const [next] = this.#waiting;
      next?.();
    };
    const open = (): Promise<Channel> =>
      new Promise((resolve, reject) =>
        opener(connection.client, (error, channel) => {
          if (error) return reject(error);
          channel.on("error", () => {}).once("close", release);
          resolve(channel);
        }),
      );
    connection.channels++;
    try {
      const channel = await connection.during(open);
      this.#progressAt = performance.now();
      return channel;
    } catch (error) {
      connection.channels--;
      throw error;
    }
  }

  #pause(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, RETRY_MS);
      this.#waiting.add(wake);
    });
  }
}
