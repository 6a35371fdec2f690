import type {
  AnswerResult,
  BaseExecutor,
  JsonObject,
  JsonValue,
  LedgerChange,
  Logger,
  Problem,
  Stage,
  Wait,
  WaitAnswer,
} from "@stepgate/core";
import type { Outcome } from "@stepgate/trust";
import type { Settings } from "../config/schema.js";
import type { PipelineDefinition } from "../definition/definition.js";
import type { Actor, AuditEntry, UserSession } from "./audit.js";
import type { EngineEvent } from "./events.js";
import type { Execution, ExecutionFilter, Label, LabelFilter, StepCalibration } from "./history.js";
import type { Ledger, LedgerName } from "./ledger.js";
import type {
  EventInput,
  Payload,
  RawRequest,
  StartOptions,
  SubmitOptions,
  TypedPipeline,
  ValidateOptions,
} from "./options.js";
import type { AuditFilter, RunFilter, WaitFilter, Workload } from "./queries.js";
import type { WrittenReadiness } from "./readiness.js";
import type { Feedback, Pause, RunLogEntry, RunRecord, RunSummary } from "./records.js";
import type { ConfigCheck, Reload } from "./reload.js";
import type { ReplayOptions } from "./replay.js";
import type { PeriodTotals, TotalsFilter } from "./totals.js";

/**
 * Methods reject with a `StepgateError`. Its `code` is `not_found`, `bad_pipeline`, `bad_event`, `no_pipeline`,
 * `forbidden`, `conflict`, `queue_full`, `database` or `engine_closed`.
 */
export interface Engine {
  /** The engine's own keys of the config, with defaults and absolute paths. A new object after a reload that changed something. */
  readonly settings: Settings;
  /** What was wrong in the config and the files when they were last loaded. */
  readonly problems: readonly Problem[];

  /** For one of the engine's `pipelines`. `outputs` has each step that completed, with secrets masked. */
  run<Outputs>(
    pipeline: TypedPipeline<Outputs>,
    event?: EventInput,
    options?: StartOptions,
  ): Promise<RunRecord & { readonly outputs: Outputs }>;
  /** Starts a pipeline by name, and resolves when the run has ended, however it ended. */
  run(pipeline: string, event?: Payload, options?: StartOptions): Promise<RunRecord>;
  start(pipeline: TypedPipeline, event?: EventInput, options?: StartOptions): Promise<StartedRun>;
  /** Resolves as soon as the run is stored. */
  start(pipeline: string, event?: Payload, options?: StartOptions): Promise<StartedRun>;
  /**
   * Takes in an outside event: finds its pipeline, drops duplicates and acts on resolved alerts. One result for each
   * event in it. An alert that cannot start a run is `refused`, unless nothing came of the others either: then it rejects.
   */
  submit(payload: unknown, options?: SubmitOptions): Promise<Submission[]>;
  /**
   * As `submit`, for a request from outside. If the source verifies it, `team` and `allowTesting` are the source's own, a
   * replay starts nothing, and an event that matches nothing is `ignored`. If not, the caller must know who sent it. It
   * may also reject with `unverified`, `bad_body` or `timeout`.
   */
  receive(request: RawRequest, options: Omit<SubmitOptions, "headers">): Promise<Submission[]>;
  /** With `until: "waiting"` it also resolves once nothing can move without an outside answer, or a pause holds it. */
  waitForRun(id: string, options?: { readonly until?: "ended" | "waiting" }): Promise<RunRecord>;
  /**
   * Stops the run and its children at once. With a `finally` the run ends only after that, unless `force` skips it. A run
   * that has already ended is left as it is.
   */
  cancel(id: string, reason?: string, options?: Actor & { readonly force?: boolean }): Promise<RunRecord>;
  /** Takes up the run's tree where no live process owns it, and lets steps that were cut off run again. */
  resume(id: string, actor?: Actor): Promise<RunRecord>;
  /** Starts a new run with the same event, and the earlier steps' results. Each of those must have let the run go on. */
  rerun(id: string, fromStep: string, options?: Actor & Pick<StartOptions, "onceKey">): Promise<RunRecord>;
  /**
   * Starts a testing run of that one step, as the file now has it, on the run's recorded context. It rejects with
   * `forbidden` for an agent that is not in `replay.safe_agents`, and with `conflict` if the context cannot be rebuilt.
   */
  replay(id: string, step: string, options?: ReplayOptions): Promise<RunRecord>;
  /** Rejects as `replay` would, and starts nothing. With no `runId` it checks only the step. */
  checkReplay(
    pipeline: string,
    step: string,
    options?: { readonly model?: string; readonly runId?: string },
  ): Promise<void>;

  /** From when it resolves, no process begins a new step. It replaces an earlier pause of the same pipeline, or of all. */
  pause(request: PauseRequest): Promise<Pause>;
  /** Lifts that pipeline's pause, or with no name the pause of all. Gives it, or undefined if there was none. */
  unpause(pipeline?: string, actor?: Actor): Promise<Pause | undefined>;
  /** Those in force, the oldest first. */
  listPauses(): Promise<Pause[]>;

  getRun(id: string): Promise<RunRecord | undefined>;
  /** Gives a function that reads the run. Its `steps` leave out those that cannot have changed since the call before. */
  watchRun(id: string): () => Promise<Omit<RunRecord, "notifications"> | undefined>;
  /** The newest first. */
  listRuns(filter?: RunFilter): Promise<RunSummary[]>;
  /** The pipeline as it was when the run started. */
  getRunPipeline(id: string): Promise<PipelineDefinition | undefined>;
  /** Agent traces, step logs and answers, the oldest first. `limit` defaults to 1000. */
  getRunLog(id: string, options?: { readonly after?: number; readonly limit?: number }): Promise<RunLogEntry[]>;
  getArtifact(id: string, step: string, name: string): Promise<string | undefined>;
  workload(stage?: Stage): Promise<Workload>;
  /** Daily counts and sums of the runs that have ended. They outlive the runs. */
  getTotals(filter: TotalsFilter): Promise<PeriodTotals>;
  /** Makes a small write. Rejects, within a few seconds, if runs cannot be stored or delivered. */
  checkHealth(): Promise<void>;
  /** Deletes the runs that ended before the time. Gives how many top-level ones went. */
  prune(before: Date): Promise<number>;
  /** Runs the pipelines' schedules and the database's retention, until the result or the engine is closed. */
  startSchedules(options?: { readonly logger?: Logger }): Promise<Schedules>;

  /** Offers an answer to a wait. Its executor decides what the answer does. */
  signal(token: string, answer: WaitAnswer): Promise<AnswerResult>;
  getWait(token: string): Promise<Wait | undefined>;
  /** The open ones, the oldest first. */
  listWaits(filter?: WaitFilter): Promise<Wait[]>;

  /** On the run, or on one of its steps. It replaces the same person's earlier feedback on the same. */
  giveFeedback(id: string, feedback: FeedbackInput): Promise<Feedback>;
  /** Takes back that person's own. Gives whether there was any. */
  removeFeedback(id: string, options?: Actor & Pick<FeedbackInput, "step">): Promise<boolean>;
  /** The latest on the run, and on each step. */
  getFeedback(id: string): Promise<Feedback[]>;
  /** Stated confidence against observed accuracy, for each step of the pipeline that has labels. */
  getCalibration(pipeline: string): Promise<StepCalibration[]>;
  /** The times that a step ran to its end, the newest run first. Skipped steps, a rerun's copies and replays are left out. */
  listExecutions(filter: ExecutionFilter): Promise<Execution[]>;
  listLabels(filter: LabelFilter): Promise<Label[]>;

  /** Those that the pipeline's steps keep, or once kept. */
  listLedgers(pipeline: string): Promise<Ledger[]>;
  /** Changes one that exists, in one transaction. `change` must be pure, as it may be called again. Gives whether it changed. */
  changeLedger(
    name: LedgerName,
    change: (value: JsonValue | undefined) => LedgerChange | undefined,
    actor?: Actor,
  ): Promise<boolean>;

  /** The newest first. */
  listAudit(filter?: AuditFilter): Promise<AuditEntry[]>;
  /** For an act of the program that hosts the engine. The engine records its own. */
  recordAudit(action: string, actor: Actor, detail?: JsonObject): Promise<void>;
  /** Records a sign-in that every process will know. Gives its secret, which is stored only as a hash. */
  openSession(session: UserSession & { readonly seconds: number }): Promise<string>;
  getSession(secret: string): Promise<UserSession | undefined>;
  closeSession(secret: string): Promise<void>;

  /**
   * Loads the config file, pipelines, library steps and executors' files again. A file with errors keeps its last good
   * version. Of the config it takes up `auth`, `guards`, `replay`, `sources`, and what executors can take up.
   */
  reload(): Promise<readonly Problem[]>;
  /** Undefined before the first `reload`. */
  readonly lastReload: Reload | undefined;
  /** Lets a host refuse a config that it could not work with. Gives the function that removes the check. */
  beforeReload(check: ConfigCheck): () => void;
  /**
   * Writes a pipeline or a library step atomically, or deletes it for null, and reloads all but the config. On PostgreSQL the other
   * long-lived engines get it too. It checks nothing, so `validate` the draft first. It may reject with `write_failed`.
   */
  saveFile(path: string, text: string | null, actor?: Actor): Promise<void>;
  /** Checks files, and changes nothing. */
  validate(options?: ValidateOptions): Promise<Problem[]>;
  /** Every pipeline file and text, in the order in which triggers are matched. */
  listPipelines(): readonly PipelineInfo[];
  listLibrarySteps(): readonly FileInfo[];
  listExecutors(): readonly ExecutorInfo[];
  listSources(): readonly SourceInfo[];
  /** Imports and configures it if need be. */
  getExecutor(name: string): Promise<BaseExecutor>;
  /** JSON Schema (draft 7) for a kind of file, for editors. It loads every executor, to cover their keys. */
  getJsonSchema(kind: FileKind): Promise<JsonObject>;
  /** Takes out of a text every value that came from `${NAME}`. */
  mask(text: string): string;

  /** Gives the way to unsubscribe. */
  subscribe(listener: (event: EngineEvent) => void): () => void;
  /** Begins nothing new, and gives steps in progress `graceSeconds` (10) to finish. Unfinished runs stay in the database. */
  close(options?: { readonly graceSeconds?: number }): Promise<void>;
}

export type FileKind = "pipeline" | "step" | "config";

export interface StartedRun extends RunRecord {
  /** Whether this is an earlier run, which the event is a duplicate of. */
  readonly duplicate: boolean;
  /** The run whose `concurrency_key` it queues behind. */
  readonly queued_behind: string | null;
}

export interface PauseRequest extends Actor {
  /** Default: all. */
  readonly pipeline?: string;
  readonly reason: string;
  /** Default: until it is lifted. */
  readonly seconds?: number;
  /** The name that the pause shows. Default: `user`, or `guest`. */
  readonly by?: string;
}

export interface Schedules {
  list(): { pipeline: string; cron: string; timezone: string; next_run_at: string | null }[];
  close(): Promise<void>;
}

export interface Submission {
  /** `delivered` is for an event that a run was waiting for. */
  readonly status: "accepted" | "delivered" | "deduplicated" | "skipped_testing" | "ignored" | "cancelled" | "refused";
  readonly run_id: string | null;
  readonly pipeline: string | null;
  readonly source: string;
  readonly severity: string | null;
  readonly summary: string | null;
  readonly reason?: string;
}

export interface FeedbackInput extends Actor {
  readonly step?: string;
  readonly outcome: Outcome;
  readonly notes?: string;
}

export interface FileInfo {
  /** Undefined if the file is too broken to tell. */
  readonly name: string | undefined;
  readonly file: string;
  /** As its author wrote it. */
  readonly text: string | undefined;
  readonly problems: readonly Problem[];
}

export interface PipelineInfo extends FileInfo {
  /** The version in force: the last good one, if the file now has errors. */
  readonly definition: PipelineDefinition | undefined;
  /** The labels and data that its templates read, as paths that start with `labels` or `metadata`. */
  readonly eventReads: readonly (readonly string[])[];
  /** Of the version in force. */
  readonly readiness: WrittenReadiness | undefined;
}

export interface SourceInfo {
  readonly name: string;
  readonly type: string;
  /** Whether it checks requests itself, and so needs no token. */
  readonly verifies: boolean;
  /** Why it cannot take requests, such as a secret whose variable is unset. */
  readonly problem: string | null;
}

export interface ExecutorInfo {
  readonly name: string;
  /** Null for one that was given in code. */
  readonly package: string | null;
  readonly version: string | null;
  /** Whether the config has a section for it. */
  readonly configured: boolean;
  /** Whether a loaded pipeline names it. */
  readonly used: boolean;
}
