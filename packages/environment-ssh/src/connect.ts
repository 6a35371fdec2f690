import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { StepgateError } from "@stepgate/core";
import type { Client, ConnectConfig, ServerHostKeyAlgorithm } from "ssh2";
import { formatAddress } from "./address.js";
import { type HostTrust, readHostTrust, typeOf } from "./host-keys.js";
import { findIdentities } from "./identities.js";
import { describeRoute, type Hop, type Route } from "./route.js";
import { CONNECT_TIMEOUT_MS, openStream } from "./transport.js";

/** The reason with which a jump host refuses to forward at all, or to that address. */
const PROHIBITED = 1;

/** The algorithms for each type of host key, the best first. RSA with SHA-1 is left out, as OpenSSH leaves it. */
const ALGORITHMS: Readonly<Record<string, ServerHostKeyAlgorithm[]>> = {
  "ssh-ed25519": ["ssh-ed25519"],
  "ecdsa-sha2-nistp256": ["ecdsa-sha2-nistp256"],
  "ecdsa-sha2-nistp384": ["ecdsa-sha2-nistp384"],
  "ecdsa-sha2-nistp521": ["ecdsa-sha2-nistp521"],
  "ssh-rsa": ["rsa-sha2-512", "rsa-sha2-256"],
};

/** A login on one machine, and the stream that carries it. */
export interface Link {
  readonly client: Client;
  readonly stream: Duplex;
}

export interface Login extends Link {
  /** To the nearest machine. All the others are reached inside it, so closing it closes every link. */
  readonly socket: Socket;
  readonly jumps: readonly Link[];
}

/** Logs in to each jump host in turn, and then to the target. */
export async function logIn(route: Route, signal: AbortSignal): Promise<Login> {
  const jumps: Link[] = [];
  const hangUp = (): void => void jumps[0]?.stream.destroy();
  signal.addEventListener("abort", hangUp);
  try {
    for (const hop of route.jumps) jumps.push(await logInTo(hop, route, jumps.at(-1)?.client, signal));
    const link = await logInTo(route.target, route, jumps.at(-1)?.client, signal);
    return { ...link, jumps, socket: (jumps[0] ?? link).stream as Socket };
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    signal.removeEventListener("abort", hangUp);
  }
}

/** Connects, checks the host key, and only then logs in. */
async function logInTo(hop: Hop, route: Route, jump: Client | undefined, signal: AbortSignal): Promise<Link> {
  const { default: ssh2 } = await import("ssh2");
  const trust = await readHostTrust(hop, route.id);
  const { methods, advice } = await findIdentities(hop, ssh2);
  const name = hop === route.target ? describeRoute(route) : `${formatAddress(hop)}, a jump host of ${route.id}`;
  const config = hop.configFile ? ` Settings in ${hop.configFile} apply; ssh.config_file: false turns them off.` : "";
  const failure = (code: string, problem: string, cause?: unknown): StepgateError =>
    new StepgateError(`Cannot connect to ${name}. ${problem}${config}`, {
      code,
      kind: code === "ssh_unreachable" ? "retryable" : "permanent",
      cause,
    });

  let types = keyTypesFor(trust);
  let firstRefusal: StepgateError | undefined;
  for (;;) {
    let refusedKey: Buffer | undefined;
    try {
      return await handshake(new ssh2.Client(), await openStream(hop, jump, signal), signal, {
        username: hop.user,
        authHandler: [...methods],
        algorithms: { serverHostKey: types.flatMap((type) => ALGORITHMS[type] ?? []) },
        hostVerifier: (key: Buffer): boolean => {
          if (trust.refusal(key) !== undefined) refusedKey = key;
          return !refusedKey;
        },
      });
    } catch (error) {
      const { level, reason, message } = error as Error & { level?: string; reason?: unknown };
      if (level === "client-authentication") throw failure("ssh_authentication", advice, error);
      if (reason === PROHIBITED) {
        const problem =
          "The jump host before it refuses to forward there. Check AllowTcpForwarding and PermitOpen in its sshd_config, and the options in its authorized_keys.";
        throw failure("ssh_forwarding", problem, error);
      }
      if (!refusedKey) {
        const fix = `Check ${hop.block ? `${hop.block}.address` : "the ProxyJump that names it"}, and that sshd runs there${jump ? " and the jump host can reach it" : ""}.`;
        throw firstRefusal ?? failure("ssh_unreachable", `${message}. ${fix}`, error);
      }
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

function handshake(client: Client, stream: Duplex, signal: AbortSignal, config: ConnectConfig): Promise<Link> {
  const abandon = (): void => void stream.destroy(new Error("The connection was given up"));
  signal.addEventListener("abort", abandon);
  return new Promise<Link>((resolve, reject) => {
    const fail = (error: Error & { level?: string }): void => {
      // An agent that does not answer only means that the next key is tried.
      if (error.level === "agent") return;
      stream.destroy();
      reject(error);
    };
    client.on("error", fail).once("close", () => fail(new Error("The server closed the connection")));
    client.once("ready", () => resolve({ client, stream }));
    client.connect({ ...config, sock: stream, readyTimeout: CONNECT_TIMEOUT_MS });
    if (signal.aborted) abandon();
  }).finally(() => signal.removeEventListener("abort", abandon));
}
