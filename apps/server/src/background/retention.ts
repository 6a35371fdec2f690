import type { Logger } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";

const HOUR_MS = 3_600_000;

/** Deletes the runs that ended more than `database.retention_days` ago, now and then hourly. Gives the way to stop. */
export function startRetention(engine: Engine, logger: Logger): () => void {
  const days = engine.settings.database.retention_days;
  if (days === undefined) return () => {};
  const prune = (): Promise<void> =>
    engine.prune(new Date(Math.max(0, Date.now() - days * 24 * HOUR_MS))).then(
      (count) => {
        if (count > 0) logger.info(`Deleted the runs that ended more than ${days} days ago: ${count}.`);
      },
      (error: Error) => logger.error(`Old runs could not be deleted: ${error.message}`),
    );
  const timer = setInterval(prune, HOUR_MS).unref();
  void prune();
  return () => clearInterval(timer);
}
