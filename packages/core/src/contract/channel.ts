import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { RunContext } from "./context.js";
import type { StepDescription } from "./description.js";

export interface Notification<Config = unknown> {
  /** Not yet rendered, so that the channel can escape values for its own markup. */
  readonly template: string;
  readonly config: Config;
}

/** A way to deliver a pipeline's `notifications`. The engine retries it, and mutes it in the testing stage. */
export interface NotificationChannel<Config = unknown> {
  readonly configSchema: StandardSchemaV1<unknown, Config>;
  describe?(notification: Notification<Config>): StepDescription;
  send(notification: Notification<Config>, context: RunContext): Promise<void>;
}
