import { connect as connectSocket, type Socket } from "node:net";
import { StepgateError } from "@stepgate/core";
import type { Client, ConnectConfig, ServerHostKeyAlgorithm } from "ssh2";
import { type HostTrust, readHostTrust, typeOf } from "./host-keys.js";
import { findIdentities } from "./identities.js";
import type { Target } from "./settings.js";

const CONNECT_TIMEOUT_MS = 20_000;

/** The algorithms for each type of host key, the best first. RSA with SHA-1 is left out, as OpenSSH leaves it. */
const ALGORITHMS: Readonly<Record<string, ServerHostKeyAlgorithm[]>> = {
  "ssh-ed25519": ["ssh-ed25519"],
  "ecdsa-sha2-nistp256": ["ecdsa-sha2-nistp256"],
  "ecdsa-sha2-nistp384": ["ecdsa-sha2-nistp384"],
  "ecdsa-sha2-nistp521": ["ecdsa-sha2-nistp521"],
  "ssh-rsa": ["rsa-sha2-512", "rsa-sha2-256"],
};

export interface Login {
  readonly client: Client;
  readonly socket: Socket;
}

export function describeTarget({ id, user, host, port }: Target): string {
  return `${id} (${user}@${host.includes(":") ? `[${host}]` : host}:${port})`;
}

/** Connects, checks the host key, and only then logs in. */
export async function logIn(target: Target, signal: AbortSignal): Promise<Login> {
  const { default: ssh2 } = await import("ssh2");
  const trust = await readHostTrust(target);
  const { methods, advice } = await findIdentities(target, ssh2.utils.parseKey);
  const failure = (code: string, problem: string, cause?: unknown): StepgateError =>
    new StepgateError(`Cannot connect to ${describeTarget(target)}. ${problem}`, {
      code,
      kind: code === "ssh_unreachable" ? "retryable" : "permanent",
      cause,
    });

  let types = keyTypesFor(trust);
  let firstRefusal: StepgateError | undefined;
  for (;;) {
    let refusedKey: Buffer | undefined;
    try {
      return await handshake(new ssh2.Client(), target, signal, {
        authHandler: [...methods],
        algorithms: { serverHostKey: types.flatMap((type) => ALGORITHMS[type] ?? []) },
        hostVerifier: (key: Buffer): boolean => {
          if (trust.refusal(key) !== undefined) refusedKey = key;
          return !refusedKey;
        },
      });
    } catch (error) {
      const { level, message } = error as Error & { level?: string };
      if (level === "client-authentication") throw failure("ssh_authentication", advice, error);
      if (!refusedKey)
        throw (
          firstRefusal ?? failure("ssh_unreachable", `${message}. Check ssh.address, and that sshd runs there.`, error)
        );
      firstRefusal ??= failure("ssh_host_key", trust.refusal(refusedKey) ?? "");
      // A fingerprint does not tell its key's type, so it may be that of another of the server's keys.
      const others = types.filter((type) => type !== typeOf(refusedKey as Buffer));
      if (trust.keys.every(({ type }) => type) || others.length === 0 || others.length === types.length)
        throw firstRefusal;
      types = others;
    }
  }
}

/** Trusted types first, so that a server with several keys shows one that is known. */
function keyTypesFor({ keys }: HostTrust): string[] {
  const all = Object.keys(ALGORITHMS);
  return [...new Set([...all.filter((type) => keys.some((key) => key.type === type)), ...all])];
}

function handshake(client: Client, target: Target, signal: AbortSignal, config: ConnectConfig): Promise<Login> {
  signal.throwIfAborted();
  // With Nagle's algorithm on, every command takes some 90 ms longer.
  const socket = connectSocket({ host: target.host, port: target.port, noDelay: true });
  const abandon = (): void => void socket.destroy(new Error("The connection was given up"));
  signal.addEventListener("abort", abandon);
  return new Promise<Login>((resolve, reject) => {
    const fail = (error: Error & { level?: string }): void => {
      // An agent that does not answer only means that the next key is tried.
      if (error.level === "agent") return;
      socket.destroy();
      reject(error);
    };
    client.on("error", fail).once("close", () => fail(new Error("The server closed the connection")));
    client.once("ready", () => resolve({ client, socket }));
    client.connect({ ...config, sock: socket, username: target.user, readyTimeout: CONNECT_TIMEOUT_MS });
  }).finally(() => signal.removeEventListener("abort", abandon));
}
