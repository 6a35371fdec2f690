import type { JsonValue, RunStatus, Stage } from "@stepgate/core";
import type { RunFilter, WaitFilter, Workload } from "../api/queries.js";
import type { Feedback, RunLogEntry } from "../api/records.js";
import type {
  ArtifactRow,
  ChildRow,
  LabelRow,
  NewLogEntry,
  NotificationRow,
  RunRow,
  StepRow,
  WaitRow,
} from "./rows.js";

/** The right to write one run. Each claim raises the epoch, so a former owner's lease is refused. */
export interface Lease {
  readonly runId: string;
  readonly epoch: number;
}

export interface NewRun {
  readonly run: RunRow;
  /** The JSON whose hash the run names. */
  readonly definition: string;
}

export interface CreateRequest extends NewRun {
  /** Own the run from the start, unless it must queue for its turn. */
  readonly claim: boolean;
  /** Keep other processes off the run and its children for as long as this one lives. */
  readonly attend: boolean;
  readonly maxQueued: number;
  readonly identity?: EventIdentity;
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
  | { readonly kind: "wait"; readonly wait: WaitRow }
  | { readonly kind: "child"; readonly child: NewRun }
  | { readonly kind: "notification"; readonly notification: NotificationRow }
  | { readonly kind: "log"; readonly entry: NewLogEntry }
  | { readonly kind: "label"; readonly label: LabelRow }
  /** Adds to the totals of these runs. */
  | {
      readonly kind: "spend";
      readonly runIds: readonly string[];
      readonly tokens: number;
      readonly costUsd: number | null;
    }
  /** Closes a step's open waits and cancels its unfinished children. */
  | { readonly kind: "withdraw"; readonly step: string; readonly as: "expired" | "cancelled"; readonly reason: string }
  /** Stores the verdict and wakes the parent. Unless it is `interrupted`, all that is still open under the run is cancelled. */
  | { readonly kind: "end"; readonly status: RunStatus; readonly reason: string; readonly finalStep: string | null }
  /** Gives the run up. A wake-up that came meanwhile is kept. `cutOff` says that a step was stopped half-way. */
  | { readonly kind: "release"; readonly wakeAt: number | null; readonly cutOff?: boolean };

/** What a change did to runs, for the engine to act on at once. One that is missed is found by `due`. */
export interface Effects {
  readonly woken: string[];
  readonly cancelled: string[];
  /** The runs whose waits were closed. */
  readonly closedWaits: string[];
}

export interface StoredRun {
  readonly run: RunRow;
  readonly steps: readonly StepRow[];
  readonly memos: ReadonlyMap<string, JsonValue>;
  readonly waits: readonly WaitRow[];
  readonly children: readonly ChildRow[];
  readonly notifications: readonly NotificationRow[];
}

export interface Claim extends StoredRun {
  readonly lease: Lease;
  /** When the last owner was last known to be alive, if it did not give the run up between steps. */
  readonly cutOffAt: number | null;
  /** Whether someone has asked for cut-off steps to run again. A claim uses the request up. */
  readonly resumed: boolean;
}

export interface Due {
  /** `urgent` is for a run that has begun, or whose parent has. */
  readonly runs: readonly { readonly id: string; readonly urgent: boolean }[];
  /** The runs that this process owns. `signalled` says that a wait or a child has changed. */
  readonly owned: readonly (Lease & { readonly cancelled: boolean; readonly signalled: boolean })[];
  readonly nextWakeAt: number | null;
  readonly hasWaitNotices: boolean;
}

export interface DueFilter {
  /** Only the runs that this process attends; otherwise all that no other live process does. */
  readonly attendedOnly: boolean;
  /** Definitions that this process cannot run. */
  readonly skipDefinitions: readonly string[];
}

export interface WaitChange {
  readonly data?: JsonValue;
  readonly settleWith?: JsonValue;
  readonly log: NewLogEntry;
}

/** A run that holds a concurrency key, or queues for one. */
export interface KeyedRun extends Pick<RunRow, "id" | "pipeline_name" | "status"> {
  readonly turn: string;
}

export interface StoredRunFilter extends RunFilter {
  /** It has no index, so give the pipeline too. */
  readonly rerun_of?: string;
}

export interface RunState {
  readonly id: string;
  readonly status: RunStatus;
  /** Whether a process has it, or is about to. */
  readonly busy: boolean;
}

/**
 * The durable truth about runs. An instance is one owner, and keeps its own heartbeat. Each method that writes is
 * atomic, takes effect in the order of the calls, and resolves only once the change is on disk.
 */
export interface Journal {
  create(request: CreateRequest, now: number): Promise<CreateResult>;
  /** Takes a run that is due and that no other live process owns or attends, and expires its overdue waits. */
  claim(
    runId: string,
    attendedOnly: boolean,
    now: number,
  ): Promise<(Claim & { readonly effects: Effects }) | undefined>;
  /**
   * Rejects with the code `lease_lost` for a stale lease, and for anything but `release` and `spend` once the run is
   * cancelled. After one call fails, later calls with that same lease object fail too.
   */
  record(lease: Lease, writes: readonly Write[], now: number): Promise<Effects>;
  /** Clears an owned run's wake-up, expires its overdue waits, and gives the present state of these waits and children. */
  refresh(
    lease: Lease,
    ids: readonly string[],
    now: number,
  ): Promise<{ waits: WaitRow[]; children: ChildRow[]; effects: Effects }>;
  /** Frees the runs of dead owners, and lists some of the work that is ready. */
  due(filter: DueFilter, now: number): Promise<Due>;
  /** Ends an unfinished run and all below it, whoever owns them. */
  cancel(runId: string, reason: string, now: number): Promise<Effects>;
  /** Wakes each unfinished run of the tree that no live process owns, with leave to run cut-off steps again. */
  resume(rootRunId: string, attend: boolean): Promise<Effects>;
  /** Calls `decide` only if the wait is open and not overdue, and again if it changes meanwhile. Settling it wakes its run. */
  settle(
    token: string,
    decide: (wait: WaitRow) => WaitChange,
    now: number,
  ): Promise<{ wait: WaitRow; decided: boolean; effects: Effects } | undefined>;
  /** Needs no lease, so that a message sent just as its run was cancelled can still be updated. */
  announce(token: string, receipt: JsonValue, now: number): Promise<WaitRow>;
  /** Closed waits that their executors have not heard of. Each is offered again after a while, unless it is finished. */
  takeWaitNotices(executors: readonly string[], runIds: readonly string[] | undefined, now: number): Promise<WaitRow[]>;
  finishWaitNotice(token: string): Promise<void>;
  /** Takes or confirms a name that one live process at a time may hold. */
  holdLock(name: string): Promise<boolean>;
  saveFeedback(runId: string, feedback: Feedback, labels: readonly LabelRow[]): Promise<void>;
  /**
   * Deletes some of the finished top-level runs that ended before then, with all below them. Gives how many.
   * The identity of each one's event stays, and still makes duplicates.
   */
  prune(before: string): Promise<number>;
  /** Deletes the identities that `prune` kept, of events from before then that only a window can match. */
  forgetEvents(before: string): Promise<void>;

  getRun(runId: string): Promise<RunRow | undefined>;
  /** The run as a claim would give it, with a lease that is good for nothing but its epoch. */
  readHistory(runId: string): Promise<Claim | undefined>;
  /** The holder of this run's concurrency key, and then the runs below the holder that have a key. */
  getKeyHolderTree(runId: string): Promise<KeyedRun[]>;
  /** The newest first. */
  listRuns(filter: StoredRunFilter): Promise<RunRow[]>;
  runStates(runIds: readonly string[]): Promise<RunState[]>;
  /** The unfinished runs of a tree. */
  treeStates(rootRunId: string): Promise<RunState[]>;
  findUnfinished(identityKey: string): Promise<string[]>;
  getDefinition(hash: string): Promise<string | undefined>;
  /** In the pipeline's order, a group before its branches. */
  getSteps(runId: string, name?: string): Promise<StepRow[]>;
  getArtifacts(runId: string, step: string, name?: string): Promise<ArtifactRow[]>;
  getNotifications(runId: string): Promise<NotificationRow[]>;
  getLog(runId: string, afterSequence: number, limit: number): Promise<RunLogEntry[]>;
  getWait(token: string): Promise<WaitRow | undefined>;
  /** Those that can still be answered, the oldest first. */
  listOpenWaits(filter: WaitFilter, now: number): Promise<WaitRow[]>;
  getFeedback(runId: string): Promise<Feedback[]>;
  getLabels(filter: { readonly bucket: string } | { readonly pipeline: string }): Promise<LabelRow[]>;
  /** Counts what is unfinished, so its cost does not grow with history. */
  workload(stage: Stage | undefined, now: number): Promise<Workload>;
  close(): Promise<void>;
}

export function noEffects(): Effects {
  return { woken: [], cancelled: [], closedWaits: [] };
}
