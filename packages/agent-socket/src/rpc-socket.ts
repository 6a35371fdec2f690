import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { WebSocket } from "ws";
import { type Frame, parseFrame, type ResponseFrame } from "./frames.js";
import { badFrame, badUrl, frameTooLarge, linkClosed, linkDead, noHandshake, unreachable } from "./link-errors.js";
import {
  DEFAULT_CONNECT_SECONDS,
  DEFAULT_FRAME_BYTES,
  DEFAULT_PING_SECONDS,
  type Peer,
  type SocketSettings,
} from "./settings.js";

const CHALLENGES: readonly string[] = ["challenge", "connect.challenge"];
const MISSED_PINGS = 2;
/** How long a close or a probe waits for the other end. */
const COURTESY_MS = 1000;

/** A WebSocket that carries `req`, `res` and `event` frames for one reader at a time. Any fault ends it for good. */
export class RpcSocket {
  readonly #ws: WebSocket;
  readonly #closed: Promise<void>;
  readonly #inbox: Frame[] = [];
  #tcp: Socket | undefined;
  #failure: Error | undefined;
  #wake: (() => void) | undefined;

  /** Connects, answers the server's challenge with a `connect` request, and gives its reply, good or bad. */
  static async connect(
    peer: Peer,
    settings: SocketSettings,
    signal: AbortSignal,
    answer: (challenge: Record<string, unknown>) => object | Promise<object>,
  ): Promise<{ socket: RpcSocket; reply: ResponseFrame }> {
    const { WebSocket } = await import("ws");
    signal.throwIfAborted();
    const { url } = peer;
    const maxPayload = settings.max_frame_bytes ?? DEFAULT_FRAME_BYTES;
    const pingSeconds = settings.ping_interval_seconds ?? DEFAULT_PING_SECONDS;
    const seconds = settings.connect_timeout_seconds ?? DEFAULT_CONNECT_SECONDS;
    if (!/^wss?:\/\/[^#]+$/i.test(url) || !URL.canParse(url)) throw badUrl(peer);

    const ws = new WebSocket(url, { maxPayload, perMessageDeflate: false });
    const socket = new RpcSocket(ws, peer, maxPayload, pingSeconds);
    const timer = setTimeout(() => socket.#fail(noHandshake(peer, seconds)), seconds * 1000);
    try {
      let frame = await socket.next(signal);
      while (frame.type !== "event" || !CHALLENGES.includes(frame.event)) frame = await socket.next(signal);
      return { socket, reply: await socket.request("connect", await answer(frame.payload), signal) };
    } catch (error) {
      await socket.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private constructor(ws: WebSocket, peer: Peer, maxPayload: number, pingSeconds: number) {
    this.#ws = ws;
    let opened = false;
    ws.once("upgrade", (response) => {
      this.#tcp = response.socket;
    });
    ws.once("open", () => {
      opened = true;
      this.#watchLink(peer, pingSeconds);
    });
    ws.on("message", (data) => {
      if (this.#failure) return;
      const text = data.toString();
      const frame = parseFrame(text);
      if (frame) this.#inbox.push(frame);
      else this.#fail(badFrame(peer, text));
      this.#wake?.();
    });
    ws.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") this.#fail(frameTooLarge(peer, maxPayload));
      else this.#fail(opened ? badFrame(peer, error.message) : unreachable(peer, error));
    });
    this.#closed = new Promise((resolve) => {
      ws.once("close", (code, reason) => {
        this.#fail(linkClosed(peer, code, reason.toString()));
        resolve();
      });
    });
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  /** Sends a request and gives its id. If the socket has failed, the next read says why. */
  send(method: string, params: object): string {
    const id = randomUUID();
    if (this.isOpen) this.#ws.send(JSON.stringify({ type: "req", id, method, params }));
    return id;
  }

  /** The next frame. Those that came before a fault are still given. */
  async next(signal: AbortSignal): Promise<Frame> {
    for (;;) {
      signal.throwIfAborted();
      const frame = this.#inbox.shift();
      if (frame) return frame;
      if (this.#failure) throw this.#failure;
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          signal.removeEventListener("abort", wake);
          resolve();
        };
        this.#wake = wake;
        signal.addEventListener("abort", wake);
      });
    }
  }

  /** The next response to a request. All other frames are dropped. */
  async responseTo(id: string, signal: AbortSignal): Promise<ResponseFrame> {
    for (;;) {
      const frame = await this.next(signal);
      if (frame.type === "res" && frame.id === id) return frame;
    }
  }

  request(method: string, params: object, signal: AbortSignal): Promise<ResponseFrame> {
    return this.responseTo(this.send(method, params), signal);
  }

  /** Lets the process end while the socket is unused. */
  rest(): void {
    this.#tcp?.unref();
  }

  /** Takes the socket back into use, and tells whether the other end is still there. */
  async resume(): Promise<boolean> {
    if (!this.isOpen) return false;
    this.#tcp?.ref();
    return new Promise((resolve) => {
      const finish = (answered: boolean): void => {
        clearTimeout(timer);
        this.#ws.off("pong", onPong).off("close", onSilence);
        resolve(answered && this.isOpen);
      };
      const onPong = (): void => finish(true);
      const onSilence = (): void => finish(false);
      const timer = setTimeout(onSilence, COURTESY_MS);
      this.#ws.once("pong", onPong).once("close", onSilence).ping();
    });
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.#ws.terminate(), COURTESY_MS);
    this.#ws.close(1000);
    await this.#closed;
    clearTimeout(timer);
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#ws.terminate();
    this.#wake?.();
  }

  /** Counts pings instead of seconds, so a pause of this process is no fault, and bytes, so a long frame is none. */
  #watchLink(peer: Peer, seconds: number): void {
    let bytesRead: number | undefined;
    let missed = 0;
    const timer = setInterval(() => {
      missed = this.#tcp?.bytesRead === bytesRead ? missed + 1 : 0;
      bytesRead = this.#tcp?.bytesRead;
      if (missed >= MISSED_PINGS) this.#fail(linkDead(peer));
      else this.#ws.ping();
    }, seconds * 1000).unref();
    this.#ws.once("close", () => clearInterval(timer));
  }
}
