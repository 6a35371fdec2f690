import { StepgateError } from "@stepgate/core";
import { setLongTimeout, timeoutError } from "@stepgate/core/host";

/** The calls that an executor has under way, so that `close` can end them and wait for their clean-up. */
export class OpenCalls {
  readonly #calls = new Map<AbortController, Promise<unknown>>();

  /** The work's signal aborts with the caller's, after `seconds`, or on `close` (with the code `executor_closed`). */
  async run<Result>(
    outer: AbortSignal,
    seconds: number,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    outer.throwIfAborted();
    const controller = new AbortController();
    const relay = (): void => controller.abort(outer.reason);
    outer.addEventListener("abort", relay);
    const disarm = setLongTimeout(() => controller.abort(timeoutError(seconds)), seconds * 1000);
    try {
      const result = work(controller.signal);
      this.#calls.set(controller, result);
      return await result;
    } catch (error) {
      // Node's own functions reject with an AbortError that hides the reason.
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      disarm();
      outer.removeEventListener("abort", relay);
      this.#calls.delete(controller);
    }
  }

  async close(): Promise<void> {
    const reason = new StepgateError("The executor was closed while the step ran.", { code: "executor_closed" });
    for (const controller of this.#calls.keys()) controller.abort(reason);
    await Promise.allSettled(this.#calls.values());
  }
}
