export type Role = "viewer" | "approver" | "admin";

export interface Caller {
  /** A name from `auth.users`. Undefined on a server with no auth, where everyone is an admin. */
  readonly name: string | undefined;
  readonly role: Role;
}

const ROLES: readonly Role[] = ["viewer", "approver", "admin"];

export function hasRole(caller: Caller | undefined, needed: Role): boolean {
  return caller !== undefined && ROLES.indexOf(caller.role) >= ROLES.indexOf(needed);
}
