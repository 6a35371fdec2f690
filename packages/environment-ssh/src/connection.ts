import type { Socket } from "node:net";
import { StepgateError } from "@stepgate/core";
import type { Client } from "ssh2";
import { describeTarget, type Login } from "./connect.js";
import type { Target } from "./settings.js";

const PING_MS = 15_000;
const MAX_UNANSWERED_PINGS = 3;

/** One logged-in connection. It keeps the process alive only while it has work. */
export class Connection {
  readonly client: Client;
  /** The channels that are open or opening, which sshd limits. */
  channels = 0;
  lost: StepgateError | undefined;
  readonly #socket: Socket;
  readonly #target: Target;
  readonly #pending = new Set<(error: Error) => void>();
  readonly #pinger: NodeJS.Timeout;

  constructor({ client, socket }: Login, target: Target) {
    this.client = client;
    this.#socket = socket.unref();
    this.#target = target;
    // Ahead of ssh2's own listeners, so that work fails with the real reason.
    for (const event of ["end", "error", "close"]) socket.prependListener(event, () => this.close());
    client.prependListener("error", () => this.close());

    let [heard, unanswered] = [0, 0];
    // ssh2's own keepalive has a timer that would keep an idle process alive.
    this.#pinger = setInterval(() => {
      unanswered = socket.bytesRead === heard ? unanswered + 1 : 0;
      heard = socket.bytesRead;
      if (unanswered >= MAX_UNANSWERED_PINGS || !socket.writable) this.close();
      // Cancelling a forward that does not exist changes nothing, and must be answered.
      else client.unforwardIn("127.0.0.1", 0, () => {});
    }, PING_MS).unref();
  }

  /** Settles as the work does, or rejects when the connection is lost. */
  during<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.lost) throw this.lost;
      const working = work();
      this.#pending.add(reject);
      this.#socket.ref();
      working.then(resolve, reject).finally(() => {
        this.#pending.delete(reject);
        if (this.#pending.size === 0) this.#socket.unref();
      });
    });
  }

  close(): void {
    if (this.lost) return;
    const message = `The connection to ${describeTarget(this.#target)} was lost. The next call connects again.`;
    this.lost = new StepgateError(message, { code: "ssh_connection_lost", kind: "retryable" });
    clearInterval(this.#pinger);
    for (const reject of this.#pending) reject(this.lost);
    this.client.end();
    this.#socket.destroy();
  }
}
