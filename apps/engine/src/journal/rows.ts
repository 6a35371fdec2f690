import type { CheckedOutput, JsonObject, JsonValue, PipelineEvent, RunStatus, Stage, Wait } from "@stepgate/core";
import type { TrustReport } from "@stepgate/trust";
import type { AuditEntry } from "../api/audit.js";
import type { Label } from "../api/history.js";
import type { Ledger } from "../api/ledger.js";
import type { NotificationRecord, RunLogEntry, StepRecord, StepStatus } from "../api/records.js";
import type { Budget } from "../definition/definition.js";
import type { Masks } from "../masking/masks.js";

// What a journal stores. Times that people read are ISO 8601 in UTC; times that schedule work are epoch milliseconds.

/** A run above another, with what its descendants inherit. */
export interface Ancestor {
  readonly runId: string;
  readonly stage: Stage;
  readonly turn: string | null;
  readonly budget?: Budget;
  readonly pipeline_name?: string;
  /** Set if a step of its `finally` started the run below it. */
  readonly isCleaningUp?: true;
}

/**
 * Where a run is with its `finally`, or with waiting for its children's. `notify` is for a run that has none, and that
 * must be taken up once more if it is cancelled, for its notifications.
 */
export type Cleanup = "notify" | "pending" | "running" | "completed" | "failed" | "skipped";

/** How a run's steps ended. Its own status follows once the cleanup is done. */
export interface RunVerdict {
  readonly status: RunStatus;
  readonly reason: string;
  readonly final_step: string | null;
  /** The run's epoch and `cut_off_at` before its cleanup was first claimed. They show which steps a crash cut off. */
  readonly before?: { readonly epoch: number; readonly cutOffAt: number | null };
}

/** Which durable call of which step made a wait or a child. */
export interface Origin {
  readonly step: string;
  readonly key: string;
  readonly attempt: number;
}

export interface RunRow {
  readonly id: string;
  readonly pipeline_name: string;
  readonly source: string;
  readonly status: RunStatus;
  readonly reason: string | null;
  readonly team: string | null;
  readonly stage: Stage;
  readonly parent_run_id: string | null;
  readonly origin: Origin | null;
  /** The parent first. */
  readonly ancestors: readonly Ancestor[];
  readonly rerun_of: string | null;
  readonly replay_of: string | null;
  readonly started_by: string | null;
  readonly definition_hash: string;
  /** The rendered `concurrency_key`, while the run holds it or queues for it. */
  readonly turn: string | null;
  readonly normalised_context: PipelineEvent;
  /** What is masked in the event. A run in the first stored format has none. */
  readonly masks?: Masks;
  readonly triggered_at: string;
  readonly completed_at: string | null;
  /** The step whose output is the run's. */
  readonly final_step: string | null;
  /** Of the run and all below it. */
  readonly total_tokens: number;
  readonly total_cost_usd: number | null;
  readonly cleanup: Cleanup | null;
  /** Set when the cleanup begins. */
  readonly verdict: RunVerdict | null;
}

/** An executor call that has begun and not finished. */
export interface CallState {
  readonly id: string;
  readonly attempt: number;
  readonly reentrant: boolean;
  readonly deadline?: number;
  /** The memo keys of the `atMostOnce` actions that have begun and not ended. */
  readonly acting?: readonly string[];
  /** Of the lease under which it began, for a call that is not reentrant or is acting. */
  readonly epoch?: number;
  /** Set between a failed attempt and the next. */
  readonly retryAt?: number;
  /** Set while the call is parked: wait tokens and child run ids, any of which wakes it. */
  readonly blockedOn?: readonly string[];
  readonly veto?: string;
  /** How many of its waits' answers the executor has had the time to act on. */
  readonly answersRead?: number;
}

/** Whether a crash now would leave it unknown what the call has done. */
export function isActing({ reentrant, acting }: CallState): boolean {
  return !reentrant || acting !== undefined;
}

/** A step that is repeated until a condition holds. The row's `rounds` counts the tries. */
export interface PollState {
  readonly for_seconds: number;
  /** When the latest try began, if it is not the first. */
  readonly triedAt?: number;
  /** Set between tries. */
  readonly nextAt?: number;
  /** What the last try gave, in a few words. */
  readonly last?: string;
}

export interface StepRow {
  readonly name: string;
  readonly position: number;
  readonly branch: number | null;
  readonly executor: string;
  readonly status: StepStatus;
  readonly started_at: string;
  readonly duration_ms?: number;
  /** Without its artifacts, which are stored apart. */
  readonly output?: CheckedOutput;
  /** Set on a group whose `results` are read from its branches' rows. Stepgate 0.1 copied them into `output`. */
  readonly joined?: true;
  readonly error?: string;
  /** What is masked in the output, with its artifacts. For a failed step, in the error, as `summary`. */
  readonly masks?: Masks;
  /** For a step with no verdict of its own: the most trust that it could still have got, and any reason to stop. */
  readonly ceiling?: { readonly trust: number; readonly veto?: string; readonly stop?: string };
  readonly review?: StepRecord["review"];
  readonly model?: string;
  readonly input_tokens?: number;
  readonly output_tokens?: number;
  readonly cost_usd?: number;
  /** One of its calls used a model with no price, or gave no token count. */
  readonly unpriced?: true;
  readonly trust_report?: TrustReport;
  /** Why it was skipped, or why it ends the run. */
  readonly reason?: string;
  readonly error_code?: string;
  /** What the executor had received when it failed. */
  readonly raw_response?: unknown;
  readonly attempts?: number;
  readonly rounds?: number;
  readonly poll?: PollState;
  readonly prompt?: string;
  readonly prompt_hash?: string;
  readonly provider?: string;
  readonly agent?: string;
  readonly agent_version?: string;
  /** What its verifier and its judge reported of themselves. */
  readonly reviewers?: Readonly<
    Record<string, Pick<StepRow, "executor" | "agent" | "agent_version" | "model" | "provider">>
  >;
  readonly artifacts?: readonly string[];
  /** The notification key of an abort. */
  readonly on_abort?: string;
  /** Set on a row that a rerun took over from an earlier run. */
  readonly copied?: boolean;
  /** The start of a fan-out branch's item, masked. It is only for people to read. */
  readonly item?: string;
  readonly call?: CallState;
}

/** Its `data`, `receipt` and `value` are packed with their masks. */
export interface WaitRow extends Wait {
  readonly origin: Origin;
  readonly announced: boolean;
  /** Set if its executor answered it itself. */
  readonly is_self_settled?: true;
  /** For a wait on an incoming event: its `match`, packed, the events that its run has had, and its top run. */
  readonly wants?: { readonly match: JsonValue; readonly except: readonly string[]; readonly root: string };
  /** What such a wait is found by. It is only written. */
  readonly topic?: string;
}

export interface ChildRow extends Pick<RunRow, "id" | "status" | "reason" | "completed_at" | "final_step"> {
  readonly origin: Origin;
}

export interface NotificationRow extends NotificationRecord {
  readonly sequence: number;
  /** The place in the list under `key`; for `on_failure`, the step's place. */
  readonly entry: number;
  readonly branch?: number;
  readonly variables: JsonObject;
  readonly masks?: Masks;
  /** Set once its channel has asked for a pause: when it first did, and when the next try is due. */
  readonly putOff?: { readonly since: number; readonly until: number };
  /** Set if it was queued after the run's verdict. A cancelled run sends only these. */
  readonly isAfterVerdict?: true;
}

export interface ArtifactRow {
  readonly step: string;
  readonly name: string;
  readonly text: string;
}

/** The journal gives it its number. */
export type NewLogEntry = Omit<RunLogEntry, "sequence">;

/** Who did something, as the audit log names them. */
export type Author = Pick<AuditEntry, "actor" | "via">;

/** The journal gives it its time and its number. */
export type NewAuditEntry = Author &
  Pick<AuditEntry, "action"> &
  Partial<Pick<AuditEntry, "run_id" | "pipeline" | "detail">>;

export interface LedgerRow extends Ledger {
  /** The hash of the definition that last made an entry. */
  readonly definition: string;
  readonly notices: readonly LedgerNotice[];
}

/** A notification that a change to a ledger has fired, and that is not sent yet. */
export interface LedgerNotice {
  readonly id: string;
  /** Of the pipeline's `notifications`. */
  readonly key: string;
  readonly message: string;
  readonly run_id: string | null;
  readonly fired_at: number;
  readonly due_at: number;
  /** The places in the list under `key` that have had it. */
  readonly sent: readonly number[];
}

/** One execution's label for calibration. A label replaces an earlier one of the same or a lower rank. */
export interface LabelRow extends Label {
  readonly rank: number;
}

const UNFINISHED: ReadonlySet<string> = new Set(["queued", "running", "waiting", "interrupted"]);

/** Whether a run or a step can never change again. An interrupted one can still be resumed. */
export function isFinal(status: RunStatus | StepStatus): boolean {
  return !UNFINISHED.has(status);
}

/** Whether a run has stopped moving by itself. */
export function hasEnded(status: RunStatus): boolean {
  return status === "interrupted" || isFinal(status);
}
