import { hasEnded } from "../runs/follow-run.js";
import type { ApiContext } from "./route.js";

/** Proxies close a connection that has been silent for a while, and an approval can take hours. */
export const KEEP_ALIVE_MS = 15_000;

/** A run as server-sent events. It reads on only as fast as the client does, and not at all until the client does. */
export function eventStream(
  context: ApiContext,
  runId: string,
  afterSequence: number,
  censor: (text: string) => Promise<string>,
): ReadableStream<Uint8Array> {
  const left = new AbortController();
  const encoder = new TextEncoder();
  const source = frames(context, runId, afterSequence, left.signal);
  return new ReadableStream(
    {
      async pull(controller) {
        const timer = setInterval(() => {
          if (!left.signal.aborted) controller.enqueue(encoder.encode(": waiting\n\n"));
        }, KEEP_ALIVE_MS);
        const { done, value } = await source.next().finally(() => clearInterval(timer));
        const text = done ? undefined : await censor(value);
        if (left.signal.aborted) return;
        if (text === undefined) controller.close();
        else controller.enqueue(encoder.encode(text));
      },
      async cancel() {
        left.abort();
        await source.return(undefined);
      },
    },
    { highWaterMark: 0 },
  );
}

/** Only log entries have an id. A `run` or a `step` is the whole of its state, so getting one again does no harm. */
async function* frames(context: ApiContext, runId: string, after: number, signal: AbortSignal): AsyncGenerator<string> {
  let endedAs: string | undefined;
  try {
    for await (const update of context.followRun(runId, after, signal)) {
      if (update.type === "log") yield `id: ${update.entry.sequence}\n${frame("log", update.entry)}`;
      else yield frame(update.type, update.type === "run" ? update.run : update.step);
      if (update.type === "run" && hasEnded(update.run.status)) endedAs = update.run.status;
    }
  } catch (error) {
    context.logger.warn(`The events of run ${runId} broke off: ${(error as Error).message}`);
    return;
  }
  // A stream that stops without it was cut off, and is to be resumed.
  if (endedAs !== undefined) yield frame("end", { status: endedAs });
}

export function frame(event: string, data: object): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}
