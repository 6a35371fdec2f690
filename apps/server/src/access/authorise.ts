import { HttpError } from "../api/http-error.js";
import type { Access } from "../api/route.js";
import { type Caller, hasRole } from "./roles.js";
import type { Tokens } from "./tokens.js";

export interface Identity {
  readonly caller: Caller | undefined;
  readonly team: string | undefined;
}

/** Who sent the request, if they may use a route that asks for `access`. A cookie counts for nothing here. */
export function authorise(tokens: Tokens, request: Request, access: Access): Identity {
  if (access === "public") return { caller: undefined, team: undefined };
  if (!tokens.hasAny) return { caller: { name: undefined, role: "admin" }, team: undefined };

  const token = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const holder = token === undefined ? undefined : tokens.find(token);
  if (!holder) {
    const message =
      token === undefined
        ? 'This route needs a token. Send the header "Authorization: Bearer <token>".'
        : "The token is not one of this server's. Check it against auth in the config.";
    throw new HttpError(401, message, { "WWW-Authenticate": "Bearer" });
  }
  if (holder.kind === "sender") {
    if (access === "sender") return { caller: undefined, team: holder.team };
    throw new HttpError(403, "This token can only post events to /webhook. Use a token from auth.users.");
  }
  const needed = access === "sender" ? "admin" : access;
  if (hasRole(holder.user, needed)) return { caller: holder.user, team: undefined };
  const or = access === "sender" ? ", or a team's token" : "";
  throw new HttpError(403, `This route needs the role ${needed}${or}, and yours is ${holder.user.role}.`);
}
