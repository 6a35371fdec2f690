import { toStepgateError } from "@stepgate/core/host";

const TRIES = 3;

/**
 * Tries again what may pass. A pause that the service asks for is not a try, and is made if it ends before `until`.
 * `pause` gives false if another try is no longer wanted.
 */
export async function withRetries<Result>(
  action: () => Promise<Result>,
  until: number,
  pause: (milliseconds: number) => Promise<boolean>,
): Promise<Result> {
  for (let tries = 0; ; ) {
    try {
      return await action();
    } catch (thrown) {
      const error = toStepgateError(thrown);
      const asked = error.retryAfterSeconds;
      if (asked === undefined) tries += 1;
      const delay = Math.max(1, asked ?? tries) * 1000;
      const isSpent = asked === undefined ? tries === TRIES : Date.now() + delay > until;
      if (error.kind !== "retryable" || isSpent || !(await pause(delay))) throw error;
    }
  }
}
