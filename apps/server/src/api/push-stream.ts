import { frame, KEEP_ALIVE_MS } from "./event-stream.js";

/** Server-sent events, named by their `type`, for as long as `work` runs. `left` aborts when the client disconnects. */
export function pushStream<Event extends { readonly type: string }>(
  request: Request,
  work: (emit: (event: Event) => void, left: AbortSignal) => Promise<void>,
): ReadableStream<Uint8Array> {
  const left = new AbortController();
  const leave = (): void => left.abort(new Error("The client has left."));
  // A client that leaves before the reply has begun never cancels the stream.
  if (request.signal.aborted) leave();
  request.signal.addEventListener("abort", leave);
  const encoder = new TextEncoder();
  let isOpen = true;
  return new ReadableStream({
    start(controller) {
      const write = (text: string): void => {
        if (isOpen) controller.enqueue(encoder.encode(text));
      };
      const timer = setInterval(() => write(": waiting\n\n"), KEEP_ALIVE_MS);
      const end = (): void => {
        clearInterval(timer);
        request.signal.removeEventListener("abort", leave);
        if (isOpen) controller.close();
        isOpen = false;
      };
      work((event) => write(frame(event.type, event)), left.signal).then(end, end);
    },
    cancel() {
      isOpen = false;
      leave();
    },
  });
}
