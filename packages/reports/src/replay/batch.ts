import type { PipelineDefinition } from "@stepgate/engine";

/** The samples that were chosen together. Each of their replays keeps it, so any one of them gives the whole report. */
export type Batch = {
  id: string;
  samples: { run_id: string; cause: string | null }[];
};

/** Undefined for a replay that a program started by itself. */
export function batchOf(definition: PipelineDefinition | undefined): Batch | undefined {
  const batch = definition?.replay?.batch;
  return typeof batch?.id === "string" && Array.isArray(batch.samples) ? (batch as Batch) : undefined;
}
