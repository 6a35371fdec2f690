import type { PipelineDefinition } from "../../definition/definition.js";
import { type Clock, isoTime, steadyClock } from "../../journal/clock.js";
import type { Claim, Clearance, Conditions, Lease, Write } from "../../journal/commands.js";
import { withAssumedMasks } from "../../journal/old-masks.js";
import type { NewLogEntry, RunRow, StepRow } from "../../journal/rows.js";
import { History } from "./history.js";
import { Lifecycle } from "./lifecycle.js";
import { Scope } from "./scope.js";
import type { Services } from "./services.js";
import { Spans } from "./spans.js";
import { never, Tasks } from "./tasks.js";
import { toStepRecord } from "./to-records.js";

/** What a session has learnt of its run. It holds no task and no timer, so a later session can go on from it. */
export interface Progress {
  readonly run: RunRow;
  readonly lease: Lease;
  readonly history: History;
  readonly scope: Scope;
}

/** With the progress of an earlier session, it has only the rows that have changed since. */
export type SessionClaim = Claim & { readonly progress?: Progress };

export interface SessionOptions {
  /** Why a child that has ended counts as a "no". It replays the child's steps, which a call cannot do itself. */
  findChildRefusal(parent: Session, childId: string): Promise<string | undefined>;
  /** Set to read an ended run again. Nothing is stored, and no call begins. */
  readonly isReplay?: boolean;
}

/** An active run, from its claim to its release: its parts, and its way to the journal. */
export class Session implements Progress {
  readonly run: RunRow;
  readonly lease: Lease;
  readonly history: History;
  readonly scope: Scope;
  /** Every use of time in the run goes through it. */
  readonly clock: Clock;
  readonly spans: Spans;
  readonly tasks: Tasks = new Tasks(this);
  readonly lifecycle: Lifecycle = new Lifecycle(() => this.tasks.arm());
  /** The changes that the journal failed to take, in order. */
  readonly unsaved: (readonly Write[])[] = [];
  /** Executors that were told to stop, and have not yet. */
  readonly stopping = new Set<unknown>();
  /** The time that the journal stored with the run's verdict. */
  endedAt = 0;
  /** Whether the run's own row is on disk. */
  isStored: boolean;
  #lastWrite: Promise<void> = Promise.resolve();

  constructor(
    readonly services: Services,
    readonly claim: SessionClaim,
    readonly definition: PipelineDefinition,
    readonly options: SessionOptions,
  ) {
    const { masker } = services.variables;
    const stored = withAssumedMasks(claim, masker);
    this.run = claim.run;
    this.lease = claim.lease;
    this.history = claim.progress?.history ?? new History();
    this.history.update(stored);
    this.scope = claim.progress?.scope ?? new Scope(stored.run, definition, masker);
    this.clock = steadyClock(services.clock, claim.dueAt);
    this.spans = new Spans(services.tracer, claim.run);
    this.isStored = claim.creating === undefined;
    if (!claim.creating) return;
    this.#lastWrite = claim.creating.then(
      () => {
        this.isStored = true;
      },
      (error: unknown) => this.lifecycle.fail(error),
    );
  }

  now(): number {
    return this.clock.now();
  }

  /** Queues writes as one atomic change. Await `saved` before acting on them in the outside world. */
  write(...writes: Write[]): void {
    if (!this.lifecycle.canWrite) return;
    for (const write of writes) this.history.apply(write);
    if (this.options.isReplay) return;
    const { journal, act } = this.services;
    const now = this.now();
    if (writes.at(-1)?.kind === "end") this.endedAt = now;
    this.#lastWrite = journal.record(this.lease, writes, now).then(
      (effects) => {
        this.publish(writes);
        act(effects);
      },
      (error: unknown) => {
        this.unsaved.push(writes);
        this.lifecycle.fail(error);
      },
    );
  }

  /** Stores a step's row if the conditions hold. Gives undefined if the run may not go on. */
  begin(step: StepRow, conditions: Conditions): Promise<Clearance | undefined> {
    if (!this.lifecycle.canWrite) return Promise.resolve(undefined);
    const asked = this.services.journal.begin(this.lease, step, conditions, this.now()).then(
      (clearance) => {
        if (clearance.outcome !== "begun") return clearance;
        const write: Write = { kind: "step", step };
        this.history.apply(write);
        this.publish([write]);
        return clearance;
      },
      (error: unknown) => void this.lifecycle.fail(error),
    );
    this.#lastWrite = asked as Promise<void>;
    return asked;
  }

  log(type: NewLogEntry["type"], step: string | null, data: NewLogEntry["data"]): void {
    this.write({ kind: "log", entry: { type, step, at: isoTime(this.now()), data } });
  }

  /** Resolves when every write so far is on disk or has failed. */
  flushed(): Promise<void> {
    return this.#lastWrite;
  }

  /** Resolves when every write so far is on disk, and never if the run may not go on. */
  saved(): Promise<void> {
    return this.#lastWrite.then(this.#unlessFailed);
  }

  /** For other uses of the journal. If one fails the run stops; the error must not be taken for a step's. */
  consult<Result>(request: Promise<Result>): Promise<Result> {
    return request.then(this.#unlessFailed, (error: unknown) => {
      this.lifecycle.fail(error);
      return never();
    });
  }

  /** Tells listeners of writes that are on disk. */
  publish(writes: readonly Write[]): void {
    const { id: run_id, pipeline_name, stage } = this.run;
    const { emit } = this.services;
    for (const write of writes) {
      if (write.kind === "log") emit(() => ({ type: "log", run_id, entry: write.entry }));
      if (write.kind !== "step") continue;
      const { branches } = this.history;
      emit(() => ({ type: "step", run_id, pipeline_name, stage, step: toStepRecord(write.step, branches) }));
    }
  }

  readonly #unlessFailed = <Result>(result: Result): Result | Promise<never> =>
    this.lifecycle.failure ? never() : result;
}
