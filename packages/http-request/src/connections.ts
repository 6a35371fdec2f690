import { Socket } from "node:net";
import type { buildConnector, Dispatcher, Pool } from "undici";
import { tolerateContinue } from "./interim-replies.js";
import { readProxies } from "./proxies.js";

export interface Connections {
  readonly dispatcher: Dispatcher;
  readonly hasProxy: boolean;
  close(): Promise<void>;
}

/** A pool for each host. Idle sockets do not keep the process alive. */
export async function openConnections(): Promise<Connections> {
  const proxies = readProxies();
  const hasProxy = proxies !== undefined;
  const undici = await import("undici");
  const direct = undici.buildConnector({});
  // A pool's own destroy() misses the sockets that are still connecting. A shared abort signal would reach them, but
  // Node 20 then keeps every closed socket in memory.
  const sockets = new Set<Socket>();
  const factory = (origin: string | URL, options: Pool.Options): Dispatcher => {
    const connect = typeof options.connect === "function" ? options.connect : direct;
    return new undici.Pool(origin, { ...options, connect: keepingSockets(connect, sockets) });
  };
  const dispatcher = hasProxy
    ? // Most proxies allow a tunnel only to port 443, so plain HTTP is forwarded instead.
      new undici.EnvHttpProxyAgent({ ...proxies, proxyTunnel: false, factory, clientFactory: factory })
    : new undici.Agent({ factory });
  return {
    dispatcher,
    hasProxy,
    close: async (): Promise<void> => {
      const destroyed = dispatcher.destroy();
      for (const socket of sockets) socket.destroy(new Error("The client was closed"));
      await destroyed;
    },
  };
}

function keepingSockets(connect: buildConnector.connector, sockets: Set<Socket>): buildConnector.connector {
  return (options, callback) => {
    const socket: unknown = connect(options, (...result) => {
      if (result[1]) tolerateContinue(result[1]);
      callback(...result);
    });
    if (socket instanceof Socket) sockets.add(socket.once("close", () => sockets.delete(socket)));
  };
}
