import { StepgateError } from "@stepgate/core";
import { setLongTimeout } from "@stepgate/core/host";

/** The most that a package's code may take outside a step: to be imported, to load files, to start, or to hear of a wait. */
export const PLUGIN_SECONDS = 120;

/** Stops waiting for a package's code, which cannot itself be stopped. `what` begins a sentence. */
export function withDeadline<Result>(
  work: Promise<Result>,
  what: string,
  seconds: number = PLUGIN_SECONDS,
  closed?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const message = `${what} did not finish in ${seconds} s. Check that what it connects to is up.`;
    const giveUp = (): void => reject(new StepgateError(message, { code: "timeout", kind: "retryable" }));
    // A timer left by code that hangs must not keep a closed engine's process alive.
    const disarm = setLongTimeout(giveUp, seconds * 1000);
    closed?.addEventListener("abort", disarm, { once: true });
    work.then(resolve, reject).finally(() => {
      disarm();
      closed?.removeEventListener("abort", disarm);
    });
  });
}
