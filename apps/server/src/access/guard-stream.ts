import type { Caller } from "./roles.js";

const RECHECK_MS = 30_000;
/** The proxy's own sign-out cannot be seen from here, so its user has to come through the proxy again. */
const BY_PROXY_MS = 10 * 60_000;

/** Ends a stream of events once its reader has lost their session, their token or their role. Other replies pass. */
export function guardStream(
  response: Response,
  method: string,
  reader: Caller | undefined,
  identify: () => Promise<Caller | undefined>,
): Response {
  if (!reader || !response.body || !response.headers.get("content-type")?.startsWith("text/event-stream"))
    return response;
  // A client resumes the stream of a GET. To cut that of a POST would stop its work.
  const deadline = reader.byProxy && method === "GET" ? Date.now() + BY_PROXY_MS : Number.POSITIVE_INFINITY;
  const source = response.body.getReader();
  let checkedAt = Date.now();
  const mayGoOn = async (): Promise<boolean> => {
    if (Date.now() - checkedAt < RECHECK_MS) return true;
    checkedAt = Date.now();
    const now = checkedAt < deadline ? await identify().catch(() => undefined) : undefined;
    return now !== undefined && now.name === reader.name && now.role === reader.role;
  };
  // Every stream sends a heartbeat, so a check before each chunk needs no timer.
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await source.read();
        if (!done && (await mayGoOn())) return controller.enqueue(value);
        controller.close();
        await source.cancel();
      },
      cancel: (reason) => source.cancel(reason),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, response);
}
