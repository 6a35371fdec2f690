import type { Logger } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { EngineEvent } from "../api/events.js";

export class Listeners {
  readonly #listeners = new Set<{ readonly listener: (event: EngineEvent) => unknown }>();

  constructor(private readonly logger: Logger) {}

  subscribe(listener: (event: EngineEvent) => void): () => void {
    const entry = { listener };
    this.#listeners.add(entry);
    return () => this.#listeners.delete(entry);
  }

  /** A listener that fails must not take a run down with it. */
  readonly emit = (build: () => EngineEvent): void => {
    if (this.#listeners.size === 0) return;
    const event = build();
    for (const { listener } of this.#listeners) {
      try {
        const result = listener(event);
        if (result instanceof Promise) result.catch(this.#report);
      } catch (error) {
        this.#report(error);
      }
    }
  };

  readonly #report = (error: unknown): void =>
    this.logger.warn(`An event listener failed: ${toStepgateError(error).message}`);
}
