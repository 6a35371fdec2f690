import { isStepgateError } from "@stepgate/core";

const TRIES = 3;
const TRIES_WHEN_LIMITED = 6;
const PATIENCE_MS = 120_000;

/**
 * Tries again what may pass, never sooner than the service asks, and for two minutes at most. `pause` gives false if
 * another try is no longer wanted.
 */
export async function withRetries<Result>(
  action: () => Promise<Result>,
  pause: (milliseconds: number) => Promise<boolean>,
): Promise<Result> {
  const began = Date.now();
  for (let tries = 1; ; tries += 1) {
    try {
      return await action();
    } catch (error) {
      if (!isStepgateError(error) || error.kind !== "retryable") throw error;
      const { retryAfterSeconds } = error;
      const delay = (retryAfterSeconds ?? tries) * 1000;
      const spent = tries >= (retryAfterSeconds === undefined ? TRIES : TRIES_WHEN_LIMITED);
      if (spent || Date.now() + delay - began > PATIENCE_MS || !(await pause(delay))) throw error;
    }
  }
}
