import { createHmac, timingSafeEqual } from "node:crypto";
import type { JsonObject } from "@stepgate/core";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Account, OidcProvider } from "../../access/oidc-provider.js";
import type { Admission } from "../../access/people.js";
import type { Caller } from "../../access/roles.js";
import type { AccessRules } from "../../access/rules.js";
import type { ServerContext } from "../../server-context.js";
import type { Visit } from "../visit.js";
import { cookieOptions } from "./browser-guards.js";

// The cookie is the secret of a stored session. After a sign-in with a token, that token's signature of the secret
// follows it. So the session dies when the token is changed, and the database holds nothing to guess the token from.
// No role is stored: it is worked out from the config on each request.

const COOKIE = "stepgate_session";
const TOKEN_SESSION_SECONDS = 14 * 24 * 60 * 60;

/** Undefined for a stranger. */
export async function identify(http: Context, server: ServerContext): Promise<Admission | undefined> {
  const rules = server.accessRules();
  if (rules.isOpen) return { caller: { name: undefined, role: "admin" } };
  const named = rules.proxy?.identify(http);
  if (named?.caller) return named;
  const { secret, signature } = readCookie(http);
  const session = secret ? await server.engine.getSession(secret) : undefined;
  if (!session) return named;
  const caller =
    session.via === "oidc"
      ? providerUser(rules.oidc, session.user, session.data)
      : tokenUser(rules, session.user, secret, signature);
  if (caller) return { caller };
  // Otherwise it would work again if the config were put back.
  await server.engine.closeSession(secret);
  return named;
}

/** Gives undefined, and sets nothing, unless the token is a user's. */
export async function startTokenSession(visit: Visit, token: string): Promise<Caller | undefined> {
  const holder = visit.server.accessRules().tokens.find(token);
  if (holder?.kind !== "user" || holder.user.name === undefined) return undefined;
  const seconds = TOKEN_SESSION_SECONDS;
  const secret = await visit.engine.openSession({ user: holder.user.name, via: "web", seconds });
  setCookie(
    visit.http,
    COOKIE,
    `${secret}.${sign(token, secret)}`,
    cookieOptions(visit.http, visit.links.root, seconds),
  );
  return holder.user;
}

/** Sets nothing for someone who is refused. */
export async function startProviderSession(visit: Visit, oidc: OidcProvider, person: Account): Promise<Admission> {
  const admission = oidc.people.admit(person);
  const user = admission.caller?.name;
  if (user === undefined) return admission;
  const seconds = oidc.settings.session_seconds;
  const data = { realm: oidc.realm, name: person.name, groups: [...person.groups], account: person.account };
  const secret = await visit.engine.openSession({ user, via: "oidc", seconds, data });
  setCookie(visit.http, COOKIE, secret, cookieOptions(visit.http, visit.links.root, seconds, oidc.publicUrl));
  return admission;
}

export async function endSession({ http, engine, links }: Visit): Promise<void> {
  const { secret } = readCookie(http);
  if (secret) await engine.closeSession(secret);
  deleteCookie(http, COOKIE, { path: links.root });
}

function readCookie(http: Context): { secret: string; signature: string } {
  const [secret = "", signature = ""] = (getCookie(http, COOKIE) ?? "").split(".");
  return { secret, signature };
}

function tokenUser({ users }: AccessRules, name: string, secret: string, signature: string): Caller | undefined {
  const user = users.find((candidate) => candidate.name === name);
  // As it is typed at sign-in: a secret that was read from a file often ends in a newline.
  const token = user?.token?.trim();
  if (!user || !token) return undefined;
  const [given, expected] = [Buffer.from(signature), Buffer.from(sign(token, secret))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? { name, role: user.role } : undefined;
}

function providerUser(oidc: OidcProvider | undefined, user: string, data: JsonObject = {}): Caller | undefined {
  const { realm, name, groups, account } = data;
  if (!oidc || realm !== oidc.realm || typeof name !== "string" || !Array.isArray(groups)) return undefined;
  const { caller } = oidc.people.admit({ name, groups: groups.map(String) });
  // If auth.users now gives them another name, they sign in again, so that the audit log shows that name's sign-in.
  return caller?.name === user ? { ...caller, account: String(account) } : undefined;
}

function sign(token: string, secret: string): string {
  return createHmac("sha256", token).update(`${COOKIE} ${secret}`).digest("base64url");
}
