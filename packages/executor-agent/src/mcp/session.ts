import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { untilAborted } from "@stepgate/core/host";
import { IDENTITY } from "./identity.js";

export type Send<Result> = (client: Client, options: RequestOptions) => Promise<Result>;

interface Link {
  readonly client: Client;
  readonly transport: Transport;
  /** The requests that have no answer yet. */
  pending: number;
}

/** A session with an MCP server. When an HTTP server has forgotten it, as after a restart, a new one is started. */
export class Session {
  readonly #closed = new AbortController();
  /** The current one, and earlier ones on which a request may still be answered. */
  readonly #links = new Set<Link>();
  #current: Link | undefined;
  #renewing: Promise<void> | undefined;

  constructor(
    private readonly openTransport: (signal: AbortSignal) => Promise<Transport>,
    private readonly timeoutMs: number,
  ) {}

  get isOpen(): boolean {
    return this.#current?.client.transport !== undefined;
  }

  async start(signal: AbortSignal): Promise<void> {
    const link = { client: new Client(IDENTITY), transport: await this.openTransport(signal), pending: 0 };
    this.#links.add(link);
    await this.#send(link, signal, async (client, options) => {
      await client.connect(link.transport, options);
      this.#current = link;
    });
  }

  /** For a request that does no harm if the server gets it twice. */
  async ask<Result>(send: Send<Result>, signal: AbortSignal): Promise<Result> {
    const link = this.#link();
    try {
      return await this.#send(link, signal, send);
    } catch (error) {
      if (!isExpiry(error, link)) throw error;
      await untilAborted(this.#renew(link), signal);
      return this.#send(this.#link(), signal, send);
    }
  }

  /** A 404 does not promise that the server did nothing, so the session is tried with a ping, and the request sent once. */
  async askOnce<Result>(send: Send<Result>, signal: AbortSignal): Promise<Result> {
    const tried = this.#link();
    if (tried.transport.sessionId !== undefined) {
      // Any other failure of a ping says nothing about the request.
      await this.#send(tried, signal, (client, options) => client.ping(options)).catch(async (error: unknown) => {
        if (isExpiry(error, tried)) await untilAborted(this.#renew(tried), signal);
      });
    }
    const link = this.#link();
    return this.#send(link, signal, send).catch((error: unknown) => {
      if (!isExpiry(error, link)) throw error;
      throw new Error("It ended the session during the call, which may have run. Check that before calling again");
    });
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error("The connection was closed"));
    const transport = this.#current?.transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      await untilAborted(transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => {});
    }
    await Promise.all([...this.#links].map(({ client }) => client.close()));
  }

  #link(): Link {
    if (this.#current) return this.#current;
    throw new Error("The session has not started");
  }

  /** Requests that find the same session gone share one new one. */
  async #renew(expired: Link): Promise<void> {
    if (this.#current !== expired) return;
    this.#renewing ??= this.start(this.#closed.signal).finally(() => {
      this.#renewing = undefined;
      this.#retire(expired);
    });
    await this.#renewing;
  }

  async #send<Result>(link: Link, outer: AbortSignal, send: Send<Result>): Promise<Result> {
    // The SDK never takes its listener off a signal, and would later cancel requests that were long since answered.
    const own = new AbortController();
    const relay = (): void => own.abort(outer.reason);
    outer.addEventListener("abort", relay);
    link.pending++;
    try {
      outer.throwIfAborted();
      return await send(link.client, { signal: own.signal, timeout: this.timeoutMs });
    } finally {
      outer.removeEventListener("abort", relay);
      link.pending--;
      this.#retire(link);
    }
  }

  #retire(link: Link): void {
    if (!this.#current || link === this.#current || link.pending > 0 || !this.#links.delete(link)) return;
    link.client.close().catch(() => {});
  }
}

function isExpiry(error: unknown, { transport }: Link): boolean {
  return error instanceof StreamableHTTPError && error.code === 404 && transport.sessionId !== undefined;
}
