import type { JsonObject, JsonValue } from "./json.js";
import type { Wait } from "./wait.js";

// A step's ledger is one JSON value that all of its runs share, and that outlives them. It is not masked, so it must hold
// no secret. Each change rewrites it, so keep counts in it and not lists that grow.

/** An entry for the audit log. Its `detail` also gets the step's name. */
export interface AuditNote {
  readonly action: string;
  readonly detail?: JsonObject;
}

/** All of it is stored in one transaction. */
export interface LedgerChange {
  /** Replaces the ledger. */
  readonly value: JsonValue;
  readonly audit?: AuditNote;
  /** Fires the pipeline's notification of this key, which reads the message as `summary`. With none, it is logged. */
  readonly notify?: { readonly key: string; readonly message: string };
}

/** What has happened to a step since it made its entry. */
export type LedgerEvent = {
  /** What `addToLedger` gave the step. */
  readonly entry: JsonValue;
  /** The step's own name, without its group's. */
  readonly step: string;
  readonly run_id: string;
  readonly at: string;
} & (
  | /** An answer has settled one of its waits. */ { readonly type: "answer"; readonly wait: Wait }
  | /** Someone has marked a production run of its tree, a step of one, or a rerun that took over steps from it. */ {
      readonly type: "feedback";
      readonly outcome: "correct" | "partial" | "incorrect";
      readonly by: string | null;
    }
);
