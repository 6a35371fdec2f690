import type { JsonObject } from "@stepgate/core";

/** Who does something, for the audit log and a run's `started_by`. */
export interface Actor {
  /** Give it only for someone who has proved to be that user. */
  readonly user?: string;
  /** What to call someone who has not. It is recorded as `guest:NAME`. */
  readonly guest?: string;
  /** The route: one of these, or a name of your own. Default `code`. */
  readonly via?: "api" | "web" | "webhook" | "cli" | "code" | (string & {});
}

export interface AuditEntry {
  readonly id: string;
  readonly at: string;
  /** A user's name, `guest:NAME`, `team:NAME`, `source:NAME` or `schedule`. Null if nobody was named. */
  readonly actor: string | null;
  /** Later releases may add actions. */
  readonly action: string;
  readonly via: string;
  readonly run_id: string | null;
  readonly pipeline: string | null;
  readonly detail: JsonObject;
}

/** Someone who is signed in to the pages. */
export interface UserSession {
  readonly user: string;
  /** How they signed in. */
  readonly via: string;
  readonly data?: JsonObject;
}
