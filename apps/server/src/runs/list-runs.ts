import type { Engine, RunFilter, RunSummary } from "@stepgate/engine";

const MAX_BYTES = 10_000_000;
/** Each run holds its whole event, so few are read at a time. */
const BATCH = 51;

export interface RunPage {
  readonly runs: readonly RunSummary[];
  /** Null if there are no more. */
  readonly next_cursor: string | null;
}

/** Up to `limit` runs, or fewer if they would make too large a reply. A run that is too large by itself is still given. */
export async function listRuns(engine: Engine, filter: RunFilter & { readonly limit: number }): Promise<RunPage> {
  const runs: RunSummary[] = [];
  for (let bytes = 0; ; ) {
    const last = runs.at(-1);
    const limit = Math.min(BATCH, filter.limit + 1 - runs.length);
    const batch = await engine.listRuns({ ...filter, limit, ...(last && { cursor: last.id, offset: 0 }) });
    for (const run of batch) {
      bytes += Buffer.byteLength(JSON.stringify(run)) + 1;
      const before = runs.at(-1);
      if (before && (runs.length === filter.limit || bytes > MAX_BYTES)) return { runs, next_cursor: before.id };
      runs.push(run);
    }
    if (batch.length < limit) return { runs, next_cursor: null };
  }
}
