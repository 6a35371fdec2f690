import type { Masker } from "../masking/masker.js";
import type { StoredRun } from "./commands.js";
import type { StepRow } from "./rows.js";

/** A run in the first stored format has no masks, so any `***` in its data may be a secret that cannot be put back. */
export function withAssumedMasks<Stored extends Pick<StoredRun, "run" | "steps">>(
  stored: Stored,
  masker: Masker,
): Stored {
  const { run, steps } = stored;
  if (run.masks) return stored;
  const assume = (row: StepRow): StepRow => ({
    ...row,
    masks: row.masks ?? masker.assumeMasks(row.output ?? { summary: row.error }),
  });
  return { ...stored, run: { ...run, masks: masker.assumeMasks(run.normalised_context) }, steps: steps.map(assume) };
}
