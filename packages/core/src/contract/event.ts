import type { FieldValue } from "./field.js";
import type { JsonObject, JsonValue } from "./json.js";

/** What started a run, in one shape whatever its source. */
export interface PipelineEvent {
  readonly source: string;
  readonly pipeline: string | null;
  readonly severity: string | null;
  readonly summary: string | null;
  readonly labels: Readonly<Record<string, string>>;
  readonly metadata: Readonly<JsonObject>;
  /** The checked values, defaults included. Only the run of a pipeline that declares `inputs` has them. */
  readonly inputs?: Readonly<Record<string, FieldValue>>;
  readonly fingerprint: string | null;
  readonly team: string | null;
  /** The payload as it arrived. */
  readonly raw: JsonValue;
  readonly received_at: string;
}

export type Stage = "testing" | "production";

export type RunStatus =
  | "queued"
  | "running"
  | "waiting"
  | "completed"
  | "stopped"
  | "escalated"
  | "aborted"
  | "failed"
  | "cancelled"
  | "interrupted";
