import { isoTime } from "../journal/clock.js";
import type { Runtime } from "./runtime.js";

/** Longer than most windows, so that one which is raised, or whose file is broken just now, still finds its events. */
const LEAST_MEMORY_SECONDS = 90 * 24 * 3600;

/** Deletes the runs that ended before the time, some at a time until `isClosing`. Gives how many top-level ones went. */
export async function prune(
  { journal, loaded, services }: Runtime,
  before: Date,
  isClosing: () => boolean,
): Promise<number> {
  let total = 0;
  for (let count = -1; count !== 0 && !isClosing(); total += count) count = await journal.prune(before.toISOString());
  const longest = loaded.catalog.pipelines.reduce(
    (most, { definition }) => Math.max(most, definition.trigger?.dedup?.window_seconds ?? 0),
    Math.max(LEAST_MEMORY_SECONDS, loaded.settings.dedup.window_seconds),
  );
  await journal.forgetEvents(isoTime(Math.max(0, services.clock.now() - longest * 1000)));
  return total;
}
