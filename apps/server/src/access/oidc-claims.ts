import { isRecord, valueAt } from "@stepgate/core/host";

export type Claims = Readonly<Record<string, unknown>>;

/** A claim's own name may hold dots, as a URL does. Otherwise dots lead into it, as in `realm_access.roles`. */
export function claimOf(claims: Claims, name: string): unknown {
  return (Object.hasOwn(claims, name) ? claims[name] : valueAt(claims, name.split("."))) ?? undefined;
}

/** Many providers let anyone type any address, so an email is a name only once it has been verified. */
export function nameOf(claims: Claims, claim: string): string | undefined {
  const name = claimOf(claims, claim);
  if (claim === "email" && claims.email_verified !== true && claims.email_verified !== "true") return undefined;
  return typeof name === "string" || Number.isSafeInteger(name) ? String(name) : undefined;
}

/** One string is one group. To split it would let the group "not admins" pass for "admins". */
export function groupsOf(claims: Claims, claim: string): string[] | undefined {
  const groups = claimOf(claims, claim);
  if (groups === undefined || isRecord(groups)) return undefined;
  return [groups].flat().flatMap((group) => (typeof group === "string" || typeof group === "number" ? `${group}` : []));
}
