import type { Logger } from "@stepgate/core";
import type { Engine } from "../api/engine.js";
import { isoTime } from "../journal/clock.js";
import type { Runtime } from "./runtime.js";

/** Longer than most windows, so that one which is raised, or whose file is broken just now, still finds its events. */
const LEAST_MEMORY_SECONDS = 90 * 24 * 3600;
const HOUR_MS = 3_600_000;
/** Of a rate limit. */
const LONGEST_WINDOW_SECONDS = 366 * 24 * 3600;

/** Deletes the runs that ended more than `database.retention_days` ago, now and then hourly. Gives the way to stop. */
export function startRetention(engine: Engine, logger: Logger): () => void {
  const days = engine.settings.database.retention_days;
  if (days === undefined) return () => {};
  const pruneOld = (): Promise<unknown> =>
    engine.prune(new Date(Math.max(0, Date.now() - days * 24 * HOUR_MS))).then(
      (count) => count > 0 && logger.info(`Deleted the runs that ended more than ${days} days ago: ${count}.`),
      (error: Error) => logger.error(`Old runs could not be deleted: ${error.message}`),
    );
  const timer = setInterval(pruneOld, HOUR_MS).unref();
  void pruneOld();
  return () => clearInterval(timer);
}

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
  const now = services.clock.now();
  await journal.forgetUses(now - LONGEST_WINDOW_SECONDS * 1000);
  await journal.addToInbox([], (await journal.getInboxStart()) ?? isoTime(now - HOUR_MS), now);
  return total;
}
