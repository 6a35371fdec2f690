import type { Stage, Wait } from "@stepgate/core";
import type { RunLogEntry, RunSummary, StepRecord } from "./records.js";

/** Something that this process has just stored. Later releases may add types. */
export type EngineEvent =
  /** A run was created, taken up, left to wait, or ended. */
  | { readonly type: "run"; readonly run_id: string; readonly run: RunSummary }
  /** A step began, waits, reported usage, or finished. */
  | {
      readonly type: "step";
      readonly run_id: string;
      readonly pipeline_name: string;
      readonly stage: Stage;
      readonly step: StepRecord;
    }
  /** An agent's trace event, a step's log line, or an answer to a wait. */
  | { readonly type: "log"; readonly run_id: string; readonly entry: Omit<RunLogEntry, "sequence"> }
  /** A wait was opened or answered. */
  | { readonly type: "wait"; readonly run_id: string; readonly wait: Wait }
  /** A notification failed, or an approval's announcement gave a receipt whose `status` is `failed`. */
  | {
      readonly type: "undelivered";
      readonly run_id: string;
      readonly pipeline_name: string;
      readonly stage: Stage;
      readonly kind: "notification" | "wait";
    }
  /** An event, or a request with none, that no pipeline took. It is not stored. */
  | {
      readonly type: "unmatched";
      readonly run_id?: undefined;
      readonly source: string;
      readonly team: string | null;
      readonly summary: string | null;
      readonly severity: string | null;
      readonly labels: Readonly<Record<string, string>>;
      readonly reason: string;
      readonly misses: readonly TriggerMiss[];
    }
  /** A sender said that it left this many events out of a request. */
  | { readonly type: "omitted"; readonly run_id?: undefined; readonly source: string; readonly count: number }
  /** A pause was set or lifted. */
  | { readonly type: "pause"; readonly run_id?: undefined }
  | { readonly type: "reload"; readonly run_id?: undefined };

/** The first key of a trigger's `match` that an event did not meet. */
export interface TriggerMiss {
  readonly pipeline: string;
  readonly key: string;
  /** The key's matcher, as JSON. */
  readonly expected: string;
  /** Null if the event has no such value. */
  readonly actual: string | null;
}
