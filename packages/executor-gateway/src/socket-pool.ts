import { RpcSocket } from "@stepgate/agent-socket";
import { type GatewaySettings, peerOf, tokenRefused } from "./settings.js";

const MAX_IDLE_SOCKETS = 8;
/** Long enough to carry a run from one step to the next. */
const IDLE_MS = 5000;

/** Signed-in sockets, each lent to one call at a time, because the gateway drops a request that comes during a run. */
export class SocketPool {
  readonly #idle = new Map<RpcSocket, NodeJS.Timeout>();

  constructor(private readonly settings: GatewaySettings) {}

  /** If `use` throws, the socket is closed, which is also the only way to cancel a run. */
  async lend<Result>(signal: AbortSignal, use: (socket: RpcSocket) => Promise<Result>): Promise<Result> {
    const socket = (await this.#takeIdle()) ?? (await this.#connect(signal));
    let reusable = false;
    try {
      signal.throwIfAborted();
      const result = await use(socket);
      reusable = socket.isOpen;
      return result;
    } finally {
      if (reusable && this.#idle.size < MAX_IDLE_SOCKETS) this.#keep(socket);
      else await socket.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#idle.keys()].map((socket) => this.#remove(socket).close()));
  }

  /** A socket is tested before use, since a request that is lost on a stale one cannot safely be sent again. */
  async #takeIdle(): Promise<RpcSocket | undefined> {
    const socket = [...this.#idle.keys()].at(-1);
    if (!socket || (await this.#remove(socket).resume())) return socket;
    await socket.close();
    return undefined;
  }

  async #connect(signal: AbortSignal): Promise<RpcSocket> {
    const peer = peerOf(this.settings);
    const auth = { token: this.settings.token ?? "" };
    const { socket, reply } = await RpcSocket.connect(peer, this.settings, signal, () => ({ auth }));
    if (reply.ok) return socket;
    await socket.close();
    throw tokenRefused(reply.error.message);
  }

  #keep(socket: RpcSocket): void {
    socket.rest();
    this.#idle.set(socket, setTimeout(() => this.#remove(socket).close(), IDLE_MS).unref());
  }

  #remove(socket: RpcSocket): RpcSocket {
    clearTimeout(this.#idle.get(socket));
    this.#idle.delete(socket);
    return socket;
  }
}
