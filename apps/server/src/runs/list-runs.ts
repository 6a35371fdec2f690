import type { Engine, RunFilter, RunSummary } from "@stepgate/engine";
import { readPage } from "./paging.js";

export interface RunPage {
  readonly runs: readonly RunSummary[];
  /** Null if there are no more. */
  readonly next_cursor: string | null;
}

export async function listRuns(engine: Engine, filter: RunFilter & { readonly limit: number }): Promise<RunPage> {
  const { items, next_cursor } = await readPage<RunSummary>(filter.limit, (limit, last) =>
    engine.listRuns({ ...filter, limit, ...(last && { cursor: last.id, offset: 0 }) }),
  );
  return { runs: items, next_cursor };
}
