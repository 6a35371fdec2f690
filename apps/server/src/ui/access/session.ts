import { createHmac, timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Caller } from "../../access/roles.js";
import type { ServerContext } from "../../server-context.js";
import type { Visit } from "../visit.js";
import { isHttps } from "./browser-guards.js";

// The cookie is an expiry time, signed with the user's own token. So it holds no secret, needs no storage, is good on
// every replica and after a restart, and dies when the token is changed.

const COOKIE = "stepgate_session";
const SESSION_SECONDS = 14 * 24 * 60 * 60;

export function identify(http: Context, server: ServerContext): Caller | undefined {
  if (!server.requiresAuth) return { name: undefined, role: "admin" };
  const [expires = "", signature = ""] = (getCookie(http, COOKIE) ?? "").split(".");
  if (!(Number(expires) * 1000 > Date.now())) return undefined;
  const given = Buffer.from(signature);
  for (const user of server.engine.settings.auth.users) {
    // As it is typed at sign-in: a secret that was read from a file often ends in a newline.
    const token = user.token?.trim();
    if (!token) continue;
    const expected = Buffer.from(sign(token, user.name, expires));
    if (given.length === expected.length && timingSafeEqual(given, expected)) return server.findUser(token);
  }
  return undefined;
}

/** Gives undefined, and sets nothing, unless the token is a user's. */
export function startSession({ http, server, links }: Visit, token: string): Caller | undefined {
  const user = server.findUser(token);
  const name = user?.name;
  if (name === undefined) return undefined;
  const expires = String(Math.floor(Date.now() / 1000) + SESSION_SECONDS);
  setCookie(http, COOKIE, `${expires}.${sign(token, name, expires)}`, {
    path: links.root,
    maxAge: SESSION_SECONDS,
    httpOnly: true,
    // Not Strict, or a link in a chat message would open signed out.
    sameSite: "Lax",
    secure: isHttps(http),
  });
  return user;
}

export function endSession({ http, links }: Visit): void {
  deleteCookie(http, COOKIE, { path: links.root });
}

function sign(token: string, name: string, expires: string): string {
  return createHmac("sha256", token)
    .update(JSON.stringify([COOKIE, name, expires]))
    .digest("base64url");
}
