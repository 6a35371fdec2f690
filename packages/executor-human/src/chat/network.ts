import { setTimeout as sleep } from "node:timers/promises";
import { readProxies } from "@stepgate/http-request/network";
import type { Dispatcher } from "undici";
import { chatError } from "./chat-error.js";
import { Pacer } from "./pacer.js";

const TIMEOUT_SECONDS = 10;
const CLOSE_PATIENCE_MS = 2_000;

export interface Post {
  readonly service: string;
  readonly url: string | URL;
  readonly headers: Record<string, string> | undefined;
  readonly body: string;
  readonly signal?: AbortSignal;
  readonly timeoutSeconds?: number;
}

/** Carries the requests of all three services: pooled, through any proxy, with a time limit and with no address in errors. */
export class Network {
  #dispatcher: Promise<Dispatcher> | undefined;
  readonly #inFlight = new Set<AbortController>();
  readonly #pacers = new Map<string, Pacer>();

  /** The same for all messages that count against one limit. Use it at once: one that is idle is forgotten. */
  pacer(keyParts: readonly string[], gapMs: number): Pacer {
    const key = keyParts.join(" ");
    const pacer = this.#pacers.get(key) ?? new Pacer(gapMs);
    // A template can name any number of chats. The one that was used longest ago comes first.
    this.#pacers.delete(key);
    for (const [oldKey, old] of this.#pacers) {
      if (!old.isIdle) break;
      this.#pacers.delete(oldKey);
    }
    this.#pacers.set(key, pacer);
    return pacer;
  }

  /** Resolves once the whole reply is read, whatever its status. */
  async post({ service, url, headers, body, signal, timeoutSeconds = TIMEOUT_SECONDS }: Post): Promise<Response> {
    const [{ fetch }, dispatcher] = await Promise.all([import("undici"), this.#connect()]);
    signal?.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort(signal?.reason);
    const late = (): void => request.abort(chatError(`${service} did not answer in ${timeoutSeconds} s.`, true));
    const timer = setTimeout(late, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    this.#inFlight.add(request);
    try {
      const options = { method: "POST", headers, body, dispatcher, signal: request.signal };
      const reply = await fetch(url, { ...options, redirect: "manual" });
      return new Response((await reply.text()) || null, { status: reply.status, headers: [...reply.headers] });
    } catch (error) {
      request.signal.throwIfAborted();
      const code = (error as { cause?: { code?: string } }).cause?.code ?? "no connection";
      throw chatError(`${service} could not be reached (${code}). Check its address and the network.`, true);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      this.#inFlight.delete(request);
    }
  }

  /** For a WebSocket, which otherwise has a connection of its own. */
  async proxy(): Promise<Dispatcher | undefined> {
    return readProxies() ? this.#connect() : undefined;
  }

  async close(): Promise<void> {
    // A message that is cut off may have arrived, and would be sent again after the restart.
    const answered = Promise.all([...this.#pacers.values()].map((pacer) => pacer.close()));
    await Promise.race([answered, sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
    const opening = this.#dispatcher;
    this.#dispatcher = undefined;
    for (const request of this.#inFlight) request.abort(chatError("The engine closed during the request.", true));
    await (await opening?.catch(() => undefined))?.destroy();
  }

  #connect(): Promise<Dispatcher> {
    this.#dispatcher ??= import("undici")
      .then(({ Agent, EnvHttpProxyAgent }) => {
        const proxies = readProxies();
        return proxies ? new EnvHttpProxyAgent(proxies) : new Agent();
      })
      .catch((error: unknown) => {
        this.#dispatcher = undefined;
        throw error;
      });
    return this.#dispatcher;
  }
}

const networks = new WeakMap<object, Network>();

/** One engine's approvals and notifications share a chat's rate limit. */
export function networkOf(scope: object): Network {
  const network = networks.get(scope) ?? new Network();
  networks.set(scope, network);
  return network;
}
