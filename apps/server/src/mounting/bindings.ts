import type { IncomingMessage } from "node:http";
import type { Context } from "hono";

/** What comes with a request, beside the request itself. */
export interface Bindings {
  /** The prefix that this request came under, such as `/ops`, or `""`. */
  readonly basePath: string;
  /** Node's own request, where there is one. */
  readonly incoming?: IncomingMessage;
  /** Whether a body that the application has read may be taken from `incoming`. */
  readonly takesParsedBody?: boolean;
}

export function bindingsOf(http: Context): Bindings {
  return http.env;
}

/** A prefix goes into links, redirects and a cookie's path as it is. */
export function isPlainPath(path: string): boolean {
  return /^(\/[\w~-][\w.~-]*)*$/.test(path);
}
