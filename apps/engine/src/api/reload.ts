import type { Problem, StepProblem } from "@stepgate/core";
import type { Settings } from "../config/schema.js";
import type { SourceInfo } from "./engine.js";

/** What a reload did with the config file. Keys are dotted paths. */
export interface Reload {
  /** The keys whose new values it took up. */
  readonly changed: readonly string[];
  /** The keys that have changed since the start, and keep their old values until a restart. */
  readonly restart_needed: readonly string[];
  /** With any, it took up nothing. */
  readonly errors: readonly Problem[];
}

/** Looks at what a reload is about to put in force. An error, given or thrown, keeps the old config. */
export type ConfigCheck = (next: {
  readonly settings: Settings;
  readonly sources: readonly SourceInfo[];
}) => readonly StepProblem[];
