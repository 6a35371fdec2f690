import type { Problem } from "@stepgate/core";
import type { z } from "zod";
import type { readinessSchema } from "../config/readiness-schema.js";

/** With the defaults of each tier filled in. */
export type ReadinessCriteria = z.output<typeof readinessSchema>;

/** A file's `readiness` keys as they are written. They are no part of its definition, so an edit changes no step. */
export interface WrittenReadiness {
  /** By the name of a step's record, and by "" for the pipeline's own. */
  readonly criteria: ReadonlyMap<string, ReadinessCriteria>;
  /** Each is a warning too. */
  readonly mistakes: readonly Problem[];
}
