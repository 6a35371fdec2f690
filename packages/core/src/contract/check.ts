import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { ExecutionContext } from "./context.js";
import type { StepDescription } from "./description.js";
import type { JsonObject } from "./json.js";

/** An entry of a step's `deterministic_checks`. `config` has its keys other than `type`, `name`, `expect` and `timeout_seconds`. */
export interface Check<Config = unknown> {
  readonly name: string;
  readonly config: Config;
  readonly timeout_seconds: number;
}

export interface CheckResult {
  /** The check type's own verdict, which stands when the author gave no `expect`. */
  readonly passed: boolean;
  /** Set it when this verdict stands whatever `expect` says, as for a failure that nothing may turn into a pass. */
  readonly conclusive?: boolean;
  /** What was seen, in a few words. */
  readonly detail: string;
  /** The variables that `expect` can read. */
  readonly observed?: JsonObject;
}

/** A kind of deterministic check. One that throws or times out has failed. */
export interface CheckType<Config = unknown> {
  readonly configSchema: StandardSchemaV1<unknown, Config>;
  /** Default 30. */
  readonly defaultTimeoutSeconds?: number;
  /** The names in `observed`, so that the loader can check an `expect`. */
  readonly observes?: readonly string[];
  /** Set it if the check runs code that the pipeline holds. Such a check cannot be written through the HTTP API. */
  readonly operatorOnly?: boolean;
  /** As on an executor. */
  readonly reentrant?: boolean;
  describe?(check: Check<Config>): StepDescription;
  run(check: Check<Config>, context: ExecutionContext): Promise<CheckResult>;
}
