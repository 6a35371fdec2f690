import { isStepgateError } from "@stepgate/core";
import { asksForPause } from "./pacer.js";

const TRIES = 3;

/**
 * Tries again what may pass, unless the chat's pacer has already waited as long as it may. `pause` gives false if
 * another try is no longer wanted.
 */
export async function withRetries<Result>(
  action: () => Promise<Result>,
  pause: (milliseconds: number) => Promise<boolean>,
): Promise<Result> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await action();
    } catch (error) {
      if (!isStepgateError(error) || error.kind !== "retryable" || asksForPause(error)) throw error;
      if (tries === TRIES || !(await pause(tries * 1000))) throw error;
    }
  }
}
