import type { Socket } from "node:net";
import { StepgateError } from "@stepgate/core";
import type { Client } from "ssh2";
import type { Login } from "./connect.js";

const PING_MS = 15_000;
const MAX_UNANSWERED_PINGS = 3;

/** One logged-in connection. It keeps the process alive only while it has work. */
export class Connection {
  readonly client: Client;
  /** The channels that are open or opening, which sshd limits. */
  channels = 0;
  lost: StepgateError | undefined;
  readonly #socket: Socket;
  readonly #name: string;
  readonly #pending = new Set<(error: Error) => void>();
  readonly #pinger: NodeJS.Timeout;

  /** `name` is the machine's, for messages. */
  constructor({ client, stream, socket, jumps }: Login, name: string) {
    this.client = client;
    this.#socket = socket.unref();
    this.#name = name;
    for (const link of [...jumps, { client, stream }]) {
      // Ahead of ssh2's own listeners, so that work fails with the real reason.
      for (const event of ["end", "error", "close"]) link.stream.prependListener(event, () => this.close());
      link.client.prependListener("error", () => this.close());
    }

    let [heard, unanswered] = [true, 0];
    // Not the socket's bytes: a jump host may go on talking when the machine behind it is gone.
    stream.on("data", () => {
      heard = true;
    });
    // ssh2's own keepalive has a timer that would keep an idle process alive.
    this.#pinger = setInterval(() => {
      unanswered = heard ? 0 : unanswered + 1;
      heard = false;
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
    const message = `The connection to ${this.#name} was lost. The next call connects again.`;
    this.lost = new StepgateError(message, { code: "ssh_connection_lost", kind: "retryable" });
    clearInterval(this.#pinger);
    for (const reject of this.#pending) reject(this.lost);
    this.client.end();
    this.#socket.destroy();
  }
}
