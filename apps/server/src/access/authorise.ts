import { HttpError } from "../api/http-error.js";
import type { Access } from "../api/route.js";
import { type Caller, hasRole } from "./roles.js";
import type { Tokens } from "./tokens.js";

export interface Identity {
  readonly caller: Caller | undefined;
  readonly team: string | undefined;
}

/** Who sent the request, if they have `access` or the route `admits` them. A cookie counts for nothing here. */
export function authorise(
  tokens: Tokens,
  request: Request,
  access: Access,
  admits?: (identity: Identity) => boolean,
): Identity {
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
  const identity: Identity =
    holder.kind === "sender" ? { caller: undefined, team: holder.team } : { caller: holder.user, team: undefined };
  if (admits?.(identity)) return identity;
  if (holder.kind === "sender") {
    if (access === "sender") return identity;
    throw new HttpError(403, "This token can only post events to /webhook. Use a token from auth.users.");
  }
  const needed = access === "sender" ? "admin" : access;
  if (hasRole(holder.user, needed)) return identity;
  const or = access === "sender" ? ", or a team's token" : "";
  throw new HttpError(403, `This route needs the role ${needed}${or}, and yours is ${holder.user.role}.`);
}
