export type Role = "viewer" | "approver" | "admin";

export interface Caller {
  /** Proved by a token or by single sign-on. Undefined on a server with no auth, where everyone is an admin. */
  readonly name: string | undefined;
  readonly role: Role;
  /** Tells one account at the provider from another, whatever it is called today. */
  readonly account?: string;
  /** Set if the proxy signed them in, so that there is no session here to end. */
  readonly byProxy?: true;
}

const ROLES: readonly Role[] = ["viewer", "approver", "admin"];

export function hasRole(caller: Caller | undefined, needed: Role): boolean {
  return caller !== undefined && ROLES.indexOf(caller.role) >= ROLES.indexOf(needed);
}

export function highestRole(roles: readonly (Role | undefined)[]): Role | undefined {
  return ROLES.findLast((role) => roles.includes(role));
}
