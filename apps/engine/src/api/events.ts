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
  /** A notification failed, or a wait's announcement gave a receipt whose `status` is `failed`. */
  | {
      readonly type: "undelivered";
      readonly run_id: string;
      readonly pipeline_name: string;
      readonly stage: Stage;
      readonly kind: "notification" | "wait";
    }
  | { readonly type: "reload"; readonly run_id?: undefined };
