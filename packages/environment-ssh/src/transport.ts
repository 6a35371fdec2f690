import { connect } from "node:net";
import type { Duplex } from "node:stream";
import type { Client } from "ssh2";
import type { Hop } from "./route.js";

export const CONNECT_TIMEOUT_MS = 20_000;

/** A byte stream to a machine's sshd: a socket, or a channel through the jump host before it. */
export async function openStream({ host, port }: Hop, jump: Client | undefined, signal: AbortSignal): Promise<Duplex> {
  signal.throwIfAborted();
  // With Nagle's algorithm on, every command takes some 90 ms longer.
  if (!jump) return connect({ host, port, noDelay: true });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Duplex>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("The jump host got no answer from it in time")), CONNECT_TIMEOUT_MS);
    jump.forwardOut("127.0.0.1", 0, host, port, (error, channel) => (error ? reject(error) : resolve(channel)));
  }).finally(() => clearTimeout(timer));
}
