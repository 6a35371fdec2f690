import type { Logger } from "@stepgate/core";
import { EXIT } from "../exit-codes.js";

/** A second signal does not wait for the grace period. */
export function stopSignal(logger: Logger): Promise<void> {
  let isStopping = false;
  return new Promise((resolve) => {
    const stop = (): void => {
      if (isStopping) {
        logger.warn("Stopped at once. Unfinished runs are stored, and are taken up at the next start.");
        process.exit(EXIT.failed);
      }
      isStopping = true;
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}
