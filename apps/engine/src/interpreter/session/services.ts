import type { Logger, PipelineEvent } from "@stepgate/core";
import type { Price } from "@stepgate/trust";
import type { EngineEvent } from "../../api/events.js";
import type { Tracer } from "../../api/tracer.js";
import type { Limits, Settings } from "../../config/schema.js";
import type { Variables } from "../../config/variables.js";
import type { PipelineDefinition } from "../../definition/definition.js";
import type { RunningParts } from "../../executors/running-parts.js";
import type { Clock } from "../../journal/clock.js";
import type { Effects, NewRun } from "../../journal/commands.js";
import type { Journal } from "../../journal/journal.js";
import type { Origin, RunRow } from "../../journal/rows.js";

/** All that the interpreter knows of the world outside a run. */
export interface Services {
  readonly journal: Journal;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly tracer: Tracer | undefined;
  readonly limits: Limits;
  readonly variables: Variables;
  readonly parts: RunningParts;
  readonly server: Settings["server"];
  /** A new object after each reload that changed something. */
  readonly guards: Settings["guards"];
  readonly replay: Settings["replay"];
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
