import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Bindings } from "./bindings.js";

/** What `app.use(prefix, handler)` adds to a request when it takes the prefix off `url`. */
interface Mounted extends IncomingMessage {
  readonly originalUrl?: string;
  readonly baseUrl?: string;
}

/** Without a `basePath`, the prefix is the one that the application mounted the handler under. */
export function nodeHandler(
  answer: (request: Request, bindings: Bindings) => Promise<Response>,
  basePath: string | undefined,
): (request: IncomingMessage, response: ServerResponse) => void {
  return (incoming: Mounted, response) => {
    const bindings = { basePath: basePath ?? mountPathOf(incoming), incoming, takesParsedBody: true };
    incoming.url = incoming.originalUrl ?? incoming.url;
    const listener = getRequestListener(async (request) => unbuffered(await answer(request, bindings)), {
      overrideGlobalObjects: false,
    });
    void listener(incoming, response);
  };
}

/** Middleware that compresses would hold back a stream's events. */
function unbuffered(response: Response): Response {
  if (response.headers.get("content-type") === "text/event-stream")
    response.headers.append("Cache-Control", "no-transform");
  return response;
}

function mountPathOf({ baseUrl, url = "/", originalUrl = url }: Mounted): string {
  if (baseUrl !== undefined) return baseUrl;
  const [whole, rest] = [pathOf(originalUrl), pathOf(url)];
  return whole.endsWith(rest) ? whole.slice(0, whole.length - rest.length) : "";
}

function pathOf(url: string): string {
  return url.replace(/\/?(\?.*)?$/s, "");
}
