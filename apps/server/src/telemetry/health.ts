import type { Logger } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import { HttpError } from "../api/http-error.js";

/** Anyone may ask, and a check is a synced write, so its result stands for this long. */
const SHARED_MS = 1_000;

/** The answer to `GET /health`. The cause of a failure may say where the database is, so only the log gets it. */
export function sharedHealthCheck(engine: Engine, logger: Logger): () => Promise<{ status: "ok" }> {
  let latest: Promise<{ status: "ok" }> | undefined;
  let staleAt = 0;

  async function check(): Promise<{ status: "ok" }> {
    staleAt = Infinity;
    try {
      await engine.checkHealth();
      return { status: "ok" };
    } catch (error) {
      logger.error(engine.mask(`The health check failed: ${(error as Error).message}`));
      throw new HttpError(503, "Runs cannot be stored or delivered. The log has the cause.");
    } finally {
      staleAt = performance.now() + SHARED_MS;
    }
  }

  return () => {
    if (!latest || performance.now() >= staleAt) latest = check();
    return latest;
  };
}
