import type { Context } from "hono";
import type { CookieOptions } from "hono/utils/cookie";

export const PAGE_HEADERS: Readonly<Record<string, string>> = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  // Never sends a path, which may hold an approval's token. `no-referrer` would also turn a form's Origin into "null".
  "Referrer-Policy": "strict-origin",
  "X-Content-Type-Options": "nosniff",
  "X-Robots-Tag": "noindex",
};

/** Browsers send one of these headers with every POST, and no page can forge either. */
export function isFromOwnPage({ req }: Context): boolean {
  const site = req.header("Sec-Fetch-Site");
  if (site !== undefined) return site === "same-origin";
  const origin = req.header("Origin") ?? "";
  return URL.canParse(origin) && new URL(origin).host === ownHost(req);
}

export function isFromProgram({ req }: Context): boolean {
  return req.header("Sec-Fetch-Site") === undefined && req.header("Origin") === undefined;
}

/** As the browser sees it. The sender chooses this, so it may serve only that sender. */
export function ownOrigin(http: Context): string {
  return `${isHttps(http) ? "https" : "http"}://${ownHost(http.req)}`;
}

/** `publicUrl` is for a cookie that is known to be set at that address. */
export function cookieOptions(http: Context, path: string, maxAge: number, publicUrl?: string): CookieOptions {
  // Not Strict, or a link in a chat message would open signed out, as would the way back from the provider.
  return { path, maxAge, httpOnly: true, sameSite: "Lax", secure: isHttps(http) || publicUrl?.startsWith("https") };
}

function ownHost(req: Context["req"]): string {
  return req.header("X-Forwarded-Host")?.split(",")[0]?.trim() ?? new URL(req.url).host;
}

/** Behind a proxy that ends TLS, only the headers tell. */
function isHttps({ req }: Context): boolean {
  const signs = [req.url, req.header("Origin"), req.header("X-Forwarded-Proto")];
  return signs.some((sign) => sign?.startsWith("https"));
}
