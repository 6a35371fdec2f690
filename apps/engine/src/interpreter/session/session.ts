import { StepgateError } from "@stepgate/core";
import type { Span, SpanInfo } from "../../api/tracer.js";
import type { PipelineDefinition } from "../../definition/definition.js";
import { isoTime } from "../../journal/clock.js";
import type { Claim, Write } from "../../journal/journal.js";
import { withAssumedMasks } from "../../journal/old-masks.js";
import type { NewLogEntry, RunRow } from "../../journal/rows.js";
import { History } from "./history.js";
import { Scope } from "./scope.js";
import type { Services } from "./services.js";
import { never, Tasks } from "./tasks.js";
import { toStepRecord } from "./to-records.js";

/** Why a run stopped being advanced, other than by its own verdict. */
export type Pause =
  | { readonly kind: "idle"; readonly wakeAt: number | undefined }
  | { readonly kind: "lost" | "shutdown" }
  | { readonly kind: "broken"; readonly error: unknown };

const IDLE_DELAY_FROM_CHILDREN = 100;
const LONGEST_IDLE_DELAY_MS = 1_000;

/** An active run: one that is in memory, from a claim to the release. */
export class Session {
  readonly history: History;
  readonly scope: Scope;
  readonly tasks: Tasks;
  readonly paused: Promise<Pause>;
  /** Writes that the journal failed to take. */
  readonly unsaved: Write[] = [];
  /** Set for a shutdown: what has begun may finish, and nothing else begins. */
  draining = false;
  /** Set once the release is on its way. Anything written after it would be refused. */
  leaving = false;
  /** The time that the journal stored with the run's verdict. */
  endedAt = 0;
  #stepsEnded = false;
  #pause: Pause | undefined;
  #announcePause: (pause: Pause) => void = () => {};
  #lastWrite: Promise<void> = Promise.resolve();
  #disarm: (() => void) | undefined;
  #cancelIdleDelay: (() => void) | undefined;
  #refreshing: "no" | "yes" | "again" = "no";
  readonly #stoppers = new Set<(reason: StepgateError) => void>();
  readonly #spans = new Set<Span>();

  constructor(
    readonly services: Services,
    readonly claim: Claim,
    readonly definition: PipelineDefinition,
    /** Set to read an ended run again. Nothing is stored, and no call begins. */
    readonly isReplay: boolean = false,
  ) {
    const { masker } = services.variables;
    const stored = withAssumedMasks(claim, masker);
    this.history = new History(stored);
    this.scope = new Scope(stored.run, definition, masker);
    this.tasks = new Tasks(
      () => this.#leaveWhenIdle(),
      () => this.#arm(),
    );
    this.paused = new Promise((resolve) => {
      this.#announcePause = resolve;
    });
  }

  get run(): RunRow {
    return this.claim.run;
  }

  /** Set once the session can write no more. An idle run still can, to record that it is interrupted. */
  get failure(): Pause | undefined {
    return this.#pause?.kind === "idle" ? undefined : this.#pause;
  }

  now(): number {
    return this.services.clock.now();
  }

  /** Queues writes as one atomic change. Await `saved` before acting on them in the outside world. */
  write(...writes: Write[]): void {
    if (this.failure || this.leaving) return;
    for (const write of writes) this.history.apply(write);
    if (this.isReplay) return;
    const { journal, act } = this.services;
    const now = this.now();
    if (writes.at(-1)?.kind === "end") this.endedAt = now;
    this.#lastWrite = journal.record(this.claim.lease, writes, now).then(
      (effects) => {
        for (const write of writes) this.#publish(write);
        act(effects);
      },
      (error: unknown) => {
        this.unsaved.push(...writes);
        this.fail(error);
      },
    );
  }

  log(type: NewLogEntry["type"], step: string | null, data: NewLogEntry["data"]): void {
    this.write({ kind: "log", entry: { type, step, at: isoTime(this.now()), data } });
  }

  /** Resolves when every write so far is on disk or has failed. */
  flushed(): Promise<void> {
    return this.#lastWrite;
  }

  /** Resolves when every write so far is on disk, and never if the run may not go on. */
  async saved(): Promise<void> {
    await this.#lastWrite;
    if (this.failure) await never();
  }

  /** For other uses of the journal. If one fails the run stops; the error must not be taken for a step's. */
  async consult<Result>(request: Promise<Result>): Promise<Result> {
    const result = await request.catch((error: unknown) => {
      this.fail(error);
      return never();
    });
    return this.failure ? never() : result;
  }

  /** Reads what has happened to the run's waits and children, and lets the tasks that were waiting for it go on. */
  async refresh(): Promise<void> {
    if (this.#pause || this.draining || this.#stepsEnded) return;
    if (this.#refreshing !== "no") {
      this.#refreshing = "again";
      return;
    }
    this.tasks.enter();
    do {
      this.#refreshing = "yes";
      const now = await this.sync();
      this.tasks.poke(now);
    } while (this.#refreshing !== "yes");
    this.#refreshing = "no";
    this.tasks.leave();
    this.#arm();
  }

  /** Brings the history's waits and children up to date. Gives the time as of which that holds. */
  async sync(): Promise<number> {
    const now = this.now();
    const news = await this.consult(this.services.journal.refresh(this.claim.lease, this.history.openIds, now));
    this.history.update(news);
    this.services.act(news.effects);
    return now;
  }

  /** Registers the way to stop something that is in progress. Gives the way to take it back. */
  onStop(stop: (reason: StepgateError) => void): () => void {
    this.#stoppers.add(stop);
    return () => this.#stoppers.delete(stop);
  }

  /** Says that no step will run any more in this session. */
  endSteps(): void {
    this.#stepsEnded = true;
    this.#disarm?.();
  }

  fail(error: unknown): void {
    this.pause((error as StepgateError).code === "lease_lost" ? { kind: "lost" } : { kind: "broken", error });
  }

  pause(pause: Pause): void {
    if (this.failure || (this.#pause && pause.kind === "idle")) return;
    this.#pause = pause;
    this.#cancelIdleDelay?.();
    this.#disarm?.();
    if (this.#stoppers.size > 0) {
      const reason =
        pause.kind === "lost"
          ? new StepgateError("The run was cancelled.", { code: "cancelled" })
          : new StepgateError("The engine has stopped this run.", { code: "engine_stopped" });
      for (const stop of this.#stoppers) stop(reason);
    }
    this.#announcePause(pause);
  }

  startSpan(info: Omit<SpanInfo, "run">, parent: Span | undefined): Span | undefined {
    const span = this.services.tracer?.startSpan({ ...info, run: this.run }, parent);
    if (span) this.#spans.add(span);
    return span;
  }

  endSpan(span: Span | undefined, result: Parameters<Span["end"]>[0]): void {
    if (span && this.#spans.delete(span)) span.end(result);
  }

  /** Ends the spans that are still open, the innermost first. */
  endSpans(result: Parameters<Span["end"]>[0]): void {
    for (const span of [...this.#spans].reverse()) this.endSpan(span, result);
  }

  /** A wide fan-out of children wakes once for each, and reading its whole journal every time would be quadratic. */
  #leaveWhenIdle(): void {
    const leave = (): void => {
      if (this.tasks.isIdle) this.pause({ kind: "idle", wakeAt: this.tasks.wakeAt });
    };
    const children = this.history.children.byId.size;
    this.#cancelIdleDelay?.();
    if (children < IDLE_DELAY_FROM_CHILDREN || this.draining || this.#pause) leave();
    else
      this.#cancelIdleDelay = this.services.clock.at(this.now() + Math.min(children / 2, LONGEST_IDLE_DELAY_MS), leave);
  }

  /** While other tasks keep the run in memory, a parked one needs a timer of its own. */
  #arm(): void {
    this.#disarm?.();
    const wakeAt = this.#pause || this.draining || this.#stepsEnded ? undefined : this.tasks.wakeAt;
    this.#disarm = wakeAt === undefined ? undefined : this.services.clock.at(wakeAt, () => void this.refresh());
  }

  #publish(write: Write): void {
    const { id: run_id, pipeline_name, stage } = this.run;
    if (write.kind === "step") {
      this.services.emit(() => ({ type: "step", run_id, pipeline_name, stage, step: toStepRecord(write.step) }));
    } else if (write.kind === "log") {
      this.services.emit(() => ({ type: "log", run_id, entry: write.entry }));
    }
  }
}
