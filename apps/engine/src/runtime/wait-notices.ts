import type { Logger } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { Clock } from "../backend/clock.js";
import type { Journal } from "../backend/journal.js";
import type { WaitRow } from "../backend/rows.js";
import type { Registry } from "../executors/registry.js";
import type { RunningParts } from "../executors/running-parts.js";
import { toWait } from "../to-records.js";

const GIVE_UP_AFTER_MS = 3_600_000;

/** Tells executors that their waits have closed. One that fails is told again later, for an hour. */
export class WaitNotices {
  readonly #inProgress = new Set<Promise<void>>();
  #sweeping = false;

  constructor(
    private readonly journal: Journal,
    private readonly registry: Registry,
    private readonly parts: RunningParts,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  /** For these runs, or for any. */
  deliver(runIds: readonly string[] | undefined): void {
    if (!runIds && this.#sweeping) return;
    this.#sweeping ||= !runIds;
    const delivery = this.#deliverAll(runIds)
      // The notices stay stored, and a later sweep takes them.
      .catch((error: unknown) =>
        this.logger.debug(`Closed waits were not handed on: ${toStepgateError(error).message}`),
      )
      .finally(() => {
        this.#inProgress.delete(delivery);
        if (!runIds) this.#sweeping = false;
      });
    this.#inProgress.add(delivery);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#inProgress);
  }

  async #deliverAll(runIds: readonly string[] | undefined): Promise<void> {
    for (;;) {
      const waits = await this.journal.takeWaitNotices(this.registry.names, runIds, this.clock.now());
      if (waits.length === 0) return;
      await Promise.all(waits.map((wait) => this.#deliverOne(wait)));
    }
  }

  async #deliverOne(wait: WaitRow): Promise<void> {
    try {
      const executor = await this.parts.started(wait.executor);
      await executor.onWaitClosed?.(toWait(wait));
    } catch (error) {
      const message = `The ${wait.executor} executor could not act on a closed wait: ${toStepgateError(error).message}`;
      this.logger.warn(message, { run_id: wait.run_id, step: wait.step });
      if (this.clock.now() - Date.parse(wait.closed_at ?? "") < GIVE_UP_AFTER_MS) return;
    }
    await this.journal.finishWaitNotice(wait.token);
  }
}
