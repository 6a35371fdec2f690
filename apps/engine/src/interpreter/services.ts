import type { BaseExecutor, CheckType, Logger, NotificationChannel, PipelineEvent } from "@stepgate/core";
import type { Price } from "@stepgate/trust";
import type { EngineEvent } from "../api/events.js";
import type { Tracer } from "../api/tracer.js";
import type { Clock } from "../backend/clock.js";
import type { Effects, Journal, NewRun } from "../backend/journal.js";
import type { Origin, RunRow } from "../backend/rows.js";
import type { Limits } from "../config/schema.js";
import type { Variables } from "../config/variables.js";
import type { CheckDefinition, ExecutorUse, PipelineDefinition } from "../loading/definition.js";

/** A part that is started, with its config as its own schema gives it. */
export interface Prepared<Part> {
  readonly part: Part;
  readonly config: unknown;
  /** The executor that it is, or belongs to. */
  readonly executor: BaseExecutor;
}

export interface Parts {
  /** Starting it may take `seconds` at most. */
  executor(use: ExecutorUse, seconds?: number): Promise<Prepared<BaseExecutor>>;
  check(check: CheckDefinition, seconds?: number): Promise<Prepared<CheckType>>;
  channel(name: string, config: object): Promise<Prepared<NotificationChannel>>;
}

/** All that the interpreter knows of the world outside a run. */
export interface Services {
  readonly journal: Journal;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly tracer: Tracer | undefined;
  readonly limits: Limits;
  readonly variables: Variables;
  readonly parts: Parts;
  readonly calibration: { readonly n_min: number; readonly bin_width: number };
  readonly prices: readonly Price[];
  /** Builds the event only if someone listens. */
  emit(event: () => EngineEvent): void;
  act(effects: Effects): void;
  newChild(
    pipeline: string,
    event: PipelineEvent,
    parent: RunRow,
    definition: PipelineDefinition,
    origin: Origin,
  ): NewRun;
  definitionOf(hash: string): Promise<PipelineDefinition>;
  /** Says that a run waits on this executor, whose background services should therefore run. */
  listenFor(executor: string): void;
  /** Tells executors of this run's closed waits. */
  noticeWaits(runId: string): void;
}
