import type { JsonObject } from "@stepgate/core";
import type { Actor } from "./audit.js";
import type { StartOptions } from "./options.js";

export interface ReplayOptions extends Actor, Pick<StartOptions, "onceKey"> {
  /** Replaces `model` in the step's `executor_config`. Its verifier and judge keep theirs. */
  readonly model?: string;
  /** Replays with the same queue run one at a time. */
  readonly queue?: string;
  /** The caller's own record of the replays that it starts together. It is kept in the definition's `replay`. */
  readonly batch?: JsonObject;
}
