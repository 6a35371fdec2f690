import { toStepgateError } from "@stepgate/core/host";
import type { Services } from "../interpreter/session/services.js";
import type { Session } from "../interpreter/session/session.js";
import type { ActiveRuns } from "./active-runs.js";
import type { Backend } from "./backend.js";
import type { LedgerNotices } from "./ledger-notices.js";
import type { WaitNotices } from "./wait-notices.js";
import type { Waiters } from "./waiters.js";

export interface SchedulerParts {
  readonly backend: Backend;
  readonly services: Services;
  readonly activeRuns: ActiveRuns;
  readonly waiters: Waiters;
  readonly notices: WaitNotices;
  readonly ledgerNotices: LedgerNotices;
  /** Whether it advances only the runs that it attends. */
  readonly ownRunsOnly: boolean;
}

/** Between the sweeps that other processes ask for. */
const LEAST_PAUSE_MS = 250;

/** Asks the journal what is due, which makes up for any wake-up or hint that was lost. */
export class Sweeper {
  #poller: NodeJS.Timeout | undefined;
  #pause: { isAsked: boolean } | undefined;
  /** With no polling, only this brings the next sweep. */
  #alarm: { readonly at: number; readonly cancel: () => void } | undefined;
  #sweeping: Promise<void> | undefined;
  #sweepAgain = false;
  /** A sweep lists only some of what is due. With no polling, the next one follows this run's release. */
  #lastListed: string | undefined;
  #lastError = "";
  #stopped = false;

  constructor(
    private readonly parts: SchedulerParts,
    private readonly afterSalvage: () => void,
  ) {}

  start(): void {
    const { backend, ownRunsOnly } = this.parts;
    if (backend.pollMs !== undefined) this.#poller = setInterval(() => this.#sweep(), backend.pollMs).unref();
    if (!ownRunsOnly) this.#sweep();
  }

  sweepSoon(): void {
    if (this.#pause) {
      this.#pause.isAsked = true;
      return;
    }
    const pause = { isAsked: false };
    this.#pause = pause;
    this.#sweep();
    setTimeout(() => {
      this.#pause = undefined;
      if (pause.isAsked) this.sweepSoon();
    }, LEAST_PAUSE_MS).unref();
  }

  afterRelease(runId: string, wakeAt: number | undefined): void {
    if (wakeAt !== undefined) this.#setAlarm(wakeAt);
    if (runId === this.#lastListed) {
      this.#lastListed = undefined;
      this.#sweep();
    }
    this.holdProcess();
  }

  /** With no polling, only a sweep sets the alarm for a notice that was held back or has to be repeated. */
  afterNotices(): void {
    if (!this.#poller) this.#sweep();
  }

  /** The process stays alive while someone waits for a run, and not for an idle engine's sake. */
  holdProcess(): void {
    if (this.parts.waiters.size + this.parts.activeRuns.size > 0) this.#poller?.ref();
    else this.#poller?.unref();
  }

  /** Stops those of these runs that were cancelled or taken over, and has those with news read it. */
  async reconcile(all: readonly Session[]): Promise<void> {
    const sessions = all.filter(({ isStored }) => isStored);
    if (sessions.length === 0) return;
    const states = await this.parts.backend.journal.runStates(sessions.map(({ run }) => run.id));
    const byId = new Map(states.map((state) => [state.id, state]));
    for (const session of sessions) {
      const state = byId.get(session.run.id);
      if (!session.lifecycle.canWrite) continue;
      if (state?.epoch !== session.lease.epoch || state.isStopping) session.lifecycle.stop({ kind: "lost" });
      else if (state.signalled) void session.tasks.refresh();
    }
  }

  readonly report = (thrown: unknown): void => {
    const { message } = toStepgateError(thrown);
    if (message !== this.#lastError && !this.#stopped) this.parts.services.logger.error(message);
    this.#lastError = message;
  };

  /** A sweep in progress is not waited for, since it may be waiting for a database that is away. */
  stop(): void {
    this.#stopped = true;
    this.#alarm?.cancel();
    clearInterval(this.#poller);
  }

  #sweep(): void {
    if (this.#stopped) return;
    this.#sweepAgain = this.#sweeping !== undefined;
    this.#sweeping ??= this.#sweepOnce()
      .catch(this.report)
      .finally(() => {
        this.#sweeping = undefined;
        if (this.#sweepAgain) this.#sweep();
      });
  }

  async #sweepOnce(): Promise<void> {
    const { backend, activeRuns, waiters, notices, services, ownRunsOnly } = this.parts;
    const filter = { attendedOnly: ownRunsOnly, skipDefinitions: [...activeRuns.host.unrunnable] };
    const due = await backend.journal.due(filter, services.clock.now());
    if (this.#stopped) return;
    if (!this.#poller) this.#lastListed = due.runs.findLast(({ urgent }) => urgent)?.id;
    // Owned and not in memory: a claim whose commit went through although an error was reported.
    for (const { id, urgent } of [...due.owned.map((id) => ({ id, urgent: true })), ...due.runs])
      if (!activeRuns.has(id)) backend.dispatcher.wake(id, urgent, true);
    if (due.nextWakeAt !== null) this.#setAlarm(due.nextWakeAt);
    if (due.hasWaitNotices && !(ownRunsOnly && this.#poller)) notices.deliver(undefined);
    if (due.hasLedgerNotices && !(ownRunsOnly && this.#poller)) this.parts.ledgerNotices.deliver();
    await this.reconcile(activeRuns.sessions);
    await waiters.poll((runId) => activeRuns.has(runId));
    this.holdProcess();
    await activeRuns.salvage();
    this.afterSalvage();
    this.#lastError = "";
  }

  #setAlarm(at: number): void {
    if (this.#stopped || this.#poller || (this.#alarm && this.#alarm.at <= at)) return;
    this.#alarm?.cancel();
    const cancel = this.parts.services.clock.at(at, () => {
      this.#alarm = undefined;
      this.#sweep();
    });
    this.#alarm = { at, cancel };
  }
}
