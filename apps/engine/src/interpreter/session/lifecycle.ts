import { StepgateError } from "@stepgate/core";

/** Why a run was stopped from outside. It can write no more. */
export type Failure = { readonly kind: "lost" | "shutdown" } | { readonly kind: "broken"; readonly error: unknown };

/**
 * `advancing`: steps run. `closing`: none will, but the verdict and notifications can still be written. `leaving`: the
 * release is on its way. `failed` can follow any of them, and nothing follows it.
 */
type Phase = "advancing" | "closing" | "leaving" | "failed";

/** Where a session is on its way from the claim to the release. */
export class Lifecycle {
  /** A request to leave early: what has begun may finish, and nothing else begins. */
  draining = false;
  /** Resolves when the phase is `advancing` no more. */
  readonly closed: Promise<undefined>;
  #phase: Phase = "advancing";
  #failure: Failure | undefined;
  #announceClosed: (value: undefined) => void = () => {};
  readonly #stoppers = new Set<(reason: StepgateError) => void>();

  constructor(private readonly onClose: () => void) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
  }

  get failure(): Failure | undefined {
    return this.#failure;
  }

  get followsWaits(): boolean {
    return this.#phase === "advancing" && !this.draining;
  }

  get canWrite(): boolean {
    return this.#phase === "advancing" || this.#phase === "closing";
  }

  close(): void {
    if (this.#phase !== "advancing") return;
    this.#phase = "closing";
    this.onClose();
    this.#announceClosed(undefined);
  }

  leave(): void {
    if (this.#phase === "closing") this.#phase = "leaving";
  }

  /** The first failure stands. */
  stop(failure: Failure): void {
    if (this.#failure) return;
    this.close();
    this.#phase = "failed";
    this.#failure = failure;
    const reason =
      failure.kind === "lost"
        ? new StepgateError("The run was cancelled.", { code: "cancelled" })
        : new StepgateError("The engine has stopped this run.", { code: "engine_stopped" });
    for (const stop of this.#stoppers) stop(reason);
  }

  fail(error: unknown): void {
    this.stop((error as StepgateError).code === "lease_lost" ? { kind: "lost" } : { kind: "broken", error });
  }

  /** Registers the way to stop something that is in progress. Gives the way to take it back. */
  onStop(stop: (reason: StepgateError) => void): () => void {
    this.#stoppers.add(stop);
    return () => this.#stoppers.delete(stop);
  }
}
