import type { Dispatcher } from "undici";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface RawReply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly bytes: Buffer;
  /** Whether reading stopped at the cap. */
  readonly isCut: boolean;
}

export interface ExchangeLimits {
  readonly signal: AbortSignal;
  readonly maxBytes: number;
  readonly timeoutSeconds: number;
  timeoutError(): Error;
}

/**
 * Sends one request and reads its reply. It uses undici's `dispatch`, because `request` builds a stream for each reply
 * and does not answer an abort until the socket has connected.
 */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { signal, maxBytes, timeoutSeconds, timeoutError }: ExchangeLimits,
): Promise<RawReply> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const chunks: Buffer[] = [];
    let size = 0;
    let status = 0;
    let headers: RawReply["headers"] = {};
    let controller: Dispatcher.DispatchController | undefined;
    let isOver = false;

    const end = (): void => {
      isOver = true;
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
    };
    const hangUp = (): void => controller?.abort(new Error("The reply is no longer wanted"));
    const fail = (reason: unknown): void => {
      if (isOver) return;
      end();
      reject(reason);
      hangUp();
    };
    const finish = (isCut: boolean): void => {
      end();
      resolve({ status, headers, bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), isCut });
    };
    const onAbort = (): void => fail(signal.reason);
    const timer = setTimeout(() => fail(timeoutError()), Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
    signal.addEventListener("abort", onAbort);

    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(started) {
        controller = started;
        // A request that was given up while it waited for a socket must not go out late.
        if (isOver) hangUp();
      },
      onResponseStart(_, code, received) {
        status = code;
        headers = received;
      },
      onResponseData(_, chunk) {
        chunks.push(chunk);
        size += chunk.length;
        if (size <= maxBytes) return;
        finish(true);
        hangUp();
      },
      onResponseEnd: () => finish(false),
      onResponseError: (_, error) => fail(error),
    };
    try {
      dispatcher.dispatch(request, handler);
    } catch (error) {
      fail(error);
    }
  });
}

/** Repeated headers read as one list, as HTTP defines. */
export function headerOf({ headers }: RawReply, name: string): string {
  const value = headers[name] ?? "";
  return Array.isArray(value) ? value.join(", ") : value;
}
