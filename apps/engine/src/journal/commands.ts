import type { JsonValue, RunStatus } from "@stepgate/core";
import type { RunFilter } from "../api/queries.js";
import type { Pause } from "../api/records.js";
import type {
  ArtifactRow,
  ChildRow,
  LabelRow,
  NewAuditEntry,
  NewLogEntry,
  NotificationRow,
  RunRow,
  StepRow,
  WaitRow,
} from "./rows.js";

// What the journal is asked to do, and what it answers.

/** The right to write one run. Each claim raises the epoch, so a former owner's lease is refused. */
export interface Lease {
  readonly runId: string;
  readonly epoch: number;
}

export interface NewRun {
  readonly run: RunRow;
  /** The JSON whose hash the run names. */
  readonly definition: string;
  /** Whether incoming events must be kept for it. */
  readonly awaitsEvents?: boolean;
  /** Stored only if the run is. */
  readonly audit?: readonly NewAuditEntry[];
}

export interface CreateRequest extends NewRun {
  /** Own the run from the start, unless it must queue for its turn. */
  readonly claim: boolean;
  /** Keep other processes off the run and its children for as long as this one lives. */
  readonly attend: boolean;
  readonly maxQueued: number;
  readonly identity?: EventIdentity;
  /** More that can make it a duplicate. These are kept apart from the run, so it does not matter how that has ended. */
  readonly otherIdentities?: readonly EventIdentity[];
  /** What a rerun takes over from `run.rerun_of`. The artifacts of these steps are copied too. */
  readonly steps?: readonly StepRow[];
}

/** An earlier run with this key that was not cancelled is a duplicate if it is unfinished, inside the window, or has the mark. */
export interface EventIdentity {
  readonly key: string;
  readonly mark: string | null;
  /** Null stores the key and lets duplicates through. */
  readonly windowMs: number | null;
  /** Whether a cancelled run counts too. */
  readonly outlivesCancel?: boolean;
}

export type CreateResult =
  | { readonly outcome: "claimed"; readonly lease: Lease }
  | { readonly outcome: "queued" }
  | { readonly outcome: "full" }
  | { readonly outcome: "blocked" | "duplicate"; readonly by: string };

export type Write =
  | { readonly kind: "step"; readonly step: StepRow }
  | { readonly kind: "memo"; readonly key: string; readonly value: JsonValue }
  | { readonly kind: "artifact"; readonly artifact: ArtifactRow }
  | { readonly kind: "wait"; readonly wait: WaitRow; readonly audit?: NewAuditEntry }
  | { readonly kind: "child"; readonly child: NewRun }
  | { readonly kind: "notification"; readonly notification: NotificationRow }
  | { readonly kind: "log"; readonly entry: NewLogEntry }
  | { readonly kind: "label"; readonly label: LabelRow }
  /** Notes, for the whole tree of runs under this root, that something in it has had a "no". */
  | { readonly kind: "refusal"; readonly rootId: string; readonly reason: string }
  /** Adds to the totals of these runs. */
  | {
      readonly kind: "spend";
      readonly runIds: readonly string[];
      readonly tokens: number;
      readonly costUsd: number | null;
    }
  /** Closes a step's open waits and cancels its unfinished children. */
  | { readonly kind: "withdraw"; readonly step: string; readonly as: "expired" | "cancelled"; readonly reason: string }
  /**
   * Stores the verdict and wakes the parent, or begins the cleanup. Unless it is `interrupted`, all that is still open under
   * the run is cancelled. During the cleanup it says how that has ended.
   */
  | { readonly kind: "end"; readonly status: RunStatus; readonly reason: string; readonly finalStep: string | null }
  /** Gives the run up. A wake-up that came meanwhile is kept. `cutOff` says that a step was stopped half-way. */
  | { readonly kind: "release"; readonly wakeAt: number | null; readonly cutOff?: boolean };

/** What must hold, in the commit that stores it, for a call or a group to begin. */
export interface Conditions {
  /** The pipelines whose pause holds it back. Unset if no pause does. */
  readonly pipelines?: readonly string[];
  readonly limits?: readonly RateLimit[];
  /** Set if a guard has refused already. Then the journal only says what else stands in the way. */
  readonly isRefused?: boolean;
}

export interface RateLimit {
  /** Of the guard and its key. */
  readonly name: string;
  /** A call counts once, however often it is attempted. */
  readonly callId: string;
  readonly max: number;
  readonly windowMs: number;
}

export type Clearance =
  | { readonly outcome: "begun" }
  | { readonly outcome: "paused"; readonly pause: Pause }
  /** For each of the limits that is used up, when it next has room. */
  | { readonly outcome: "refused"; readonly freeAt: readonly (number | undefined)[] };

export interface CancelRequest {
  readonly reason: string;
  /** Skips `finally`, or gives it up. */
  readonly force?: boolean;
  /** Does nothing to a run that has reached this step. */
  readonly before?: string;
  /** Stored only if the cancel changes something. */
  readonly audit?: NewAuditEntry;
}

/** What a change did to runs, for the engine to act on at once. One that is missed is found by `due`. */
export interface Effects {
  /** Runs that are due, and that nobody has in memory. */
  readonly woken: string[];
  /** Runs in some process's memory, of which a wait or a child has changed. */
  readonly signalled: string[];
  readonly cancelled: string[];
  /** The runs whose waits were closed. */
  readonly closedWaits: string[];
  hasLedgerNotices?: boolean;
}

/** An owner's writes are listed as changes only after this epoch, so that a run that never waits pays nothing for it. */
export const FIRST_KEPT_EPOCH = 2;

/** Rows of a run's history. */
export interface HistoryRows {
  /** The last of the run's changes that they cover. */
  readonly cursor: number;
  readonly steps: readonly StepRow[];
  readonly memos: ReadonlyMap<string, JsonValue>;
  readonly waits: readonly WaitRow[];
  readonly children: readonly ChildRow[];
  readonly notifications: readonly NotificationRow[];
}

export interface StoredRun extends HistoryRows {
  readonly run: RunRow;
}

export interface Claimant {
  /** Only a run that this process attends; otherwise any that no other live process does. */
  readonly attendedOnly: boolean;
  /** The job that delivered the run. The run belongs to whichever process holds that job. Default: this process. */
  readonly owner?: string;
  /** The token of the job's lock. The claim is refused if the job has another by now, or none. */
  readonly lock?: string;
  /** When the job's last holder was last known to be alive. */
  readonly lastAlive?: number;
}

export interface Claim extends StoredRun, Omit<Ownership, "isFirst"> {
  /** The deadline that woke the run. */
  readonly dueAt?: number;
  /** Set for a new run that is not on disk yet. It may be written to, and nobody may hear of it before this resolves. */
  readonly creating?: Promise<unknown>;
}

export interface Ownership {
  readonly lease: Lease;
  /** When the last owner was last known to be alive, if it did not give the run up between steps. */
  readonly cutOffAt: number | null;
  /** Whether someone has asked for cut-off steps to run again. A claim uses the request up. */
  readonly resumed: boolean;
  /** Whether the run has never been claimed before. */
  readonly isFirst: boolean;
}

export interface Due {
  /** `urgent` is for a run that has begun, or whose parent has. */
  readonly runs: readonly { readonly id: string; readonly urgent: boolean }[];
  /** The runs that this process owns. */
  readonly owned: readonly string[];
  readonly nextWakeAt: number | null;
  readonly hasWaitNotices: boolean;
  readonly hasLedgerNotices: boolean;
}

export interface DueFilter extends Pick<Claimant, "attendedOnly"> {
  /** Definitions that this process cannot run. */
  readonly skipDefinitions: readonly string[];
}

export interface WaitChange {
  readonly data?: JsonValue;
  readonly settleWith?: JsonValue;
  readonly log: NewLogEntry;
  readonly audit?: NewAuditEntry;
}

/** A run that holds a concurrency key, or queues for one. */
export interface KeyedRun extends Pick<RunRow, "id" | "pipeline_name" | "status"> {
  readonly turn: string;
}

/** Both ends are included. */
export interface TimeRange {
  readonly since?: string;
  readonly until?: string;
}

export interface StoredRunFilter extends Omit<RunFilter, "label" | keyof TimeRange>, TimeRange {
  readonly labels?: readonly (readonly [key: string, value: string])[];
}

export interface RunActivity {
  readonly id: string;
  readonly status: RunStatus;
  /** Whether a process has it, or is about to. */
  readonly busy: boolean;
  /** Of the lease in force, if there is one. */
  readonly epoch: number | null;
  /** Whether its owner has news to read. */
  readonly signalled: boolean;
  /** Whether its owner must stop, as it was cancelled. */
  readonly isStopping: boolean;
}

export function noEffects(): Effects {
  return { woken: [], signalled: [], cancelled: [], closedWaits: [] };
}
