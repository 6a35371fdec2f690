import type { PauseRequest } from "../api/engine.js";
import type { EngineOptions } from "../api/options.js";
import type { Clock } from "../journal/clock.js";
import type { Backend } from "./backend.js";

/** What `createEngine` also takes, for tests and offline runs. */
export interface InternalOptions extends EngineOptions {
  /** Instead of the one that `database.url` names. The engine closes it. */
  readonly backend?: Backend;
  readonly clock?: Clock;
  /** Pauses all pipelines before any run is taken up. */
  readonly paused?: Omit<PauseRequest, "pipeline" | "seconds">;
}
