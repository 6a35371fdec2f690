import type { Context } from "hono";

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
  const ownHost = req.header("X-Forwarded-Host") ?? new URL(req.url).host;
  return URL.canParse(origin) && new URL(origin).host === ownHost;
}

/** Behind a proxy that ends TLS, only the headers tell. */
export function isHttps({ req }: Context): boolean {
  const signs = [req.url, req.header("Origin"), req.header("X-Forwarded-Proto")];
  return signs.some((sign) => sign?.startsWith("https"));
}
