import { toStepgateError } from "@stepgate/core/host";
import type { Services } from "../interpreter/session/services.js";
import type { Session } from "../interpreter/session/session.js";
import type { Claim, CreateRequest, CreateResult, Due, Effects } from "../journal/journal.js";
import type { ActiveRuns } from "./active-runs.js";
import type { Backend } from "./backend.js";
import type { WaitNotices } from "./wait-notices.js";
import type { Waiters } from "./waiters.js";

export interface SchedulerParts {
  readonly backend: Backend;
  readonly services: Services;
  readonly activeRuns: ActiveRuns;
  readonly waiters: Waiters;
  readonly notices: WaitNotices;
  /** Whether it advances only the runs that it attends. */
  readonly ownRunsOnly: boolean;
}

/** Decides when runs are advanced: at once for what this process did, by a timer for deadlines, and by polling for the rest. */
export class Scheduler {
  #poller: NodeJS.Timeout | undefined;
  #alarm: { readonly at: number; readonly cancel: () => void } | undefined;
  #sweeping: Promise<void> | undefined;
  #sweepAgain = false;
  /** A sweep lists only some of what is due. With no polling, the next one follows this run's release. */
  #lastListed: string | undefined;
  #lastSweepError = "";
  #stopped = false;

  constructor(private readonly parts: SchedulerParts) {}

  start(maxRuns: number): void {
    const { backend, activeRuns, services } = this.parts;
    const claim = async (runId: string): Promise<Claim | undefined> => {
      const claimed = await backend.journal.claim(runId, this.parts.ownRunsOnly, services.clock.now());
      if (claimed) this.act(claimed.effects);
      return claimed;
    };
    backend.dispatcher.work((runId) => activeRuns.begin(runId, () => claim(runId)), maxRuns);
    if (backend.pollMs !== undefined) this.#poller = setInterval(() => this.sweep(), backend.pollMs).unref();
    if (!this.parts.ownRunsOnly) this.sweep();
  }

  /** Stores a run. If there is a free slot it begins here, with no second commit to claim it. */
  async admit(request: Omit<CreateRequest, "claim" | "attend">): Promise<CreateResult> {
    const { backend, activeRuns, services, ownRunsOnly } = this.parts;
    const free = backend.dispatcher.reserve();
    const creating = backend.journal.create(
      { ...request, claim: free !== undefined, attend: ownRunsOnly },
      services.clock.now(),
    );
    const { run, steps = [] } = request;
    const claiming = async (): Promise<Claim | undefined> => {
      const result = await creating.catch(() => undefined);
      if (result?.outcome !== "claimed") return undefined;
      return {
        lease: result.lease,
        run: { ...run, status: "running" },
        steps,
        memos: new Map(),
        waits: [],
        children: [],
        notifications: [],
        cutOffAt: null,
        resumed: false,
      };
    };
    if (free) void activeRuns.begin(run.id, claiming).then(free);
    const result = await creating;
    if (result.outcome === "queued") backend.dispatcher.wake(run.id, false);
    return result;
  }

  act({ woken, cancelled, closedWaits }: Effects): void {
    const { activeRuns, notices } = this.parts;
    for (const runId of cancelled) activeRuns.stop(runId);
    if (closedWaits.length > 0) notices.deliver(closedWaits);
    if (woken.length === 0 && cancelled.length === 0) return;
    for (const runId of woken) if (!activeRuns.nudge(runId)) this.parts.backend.dispatcher.wake(runId, true);
    if (cancelled.length > 0) this.#checkWaiters(cancelled);
  }

  afterRelease(runId: string, again: boolean, wakeAt: number | undefined): void {
    if (this.#stopped) return;
    if (again) this.parts.backend.dispatcher.wake(runId, true);
    if (wakeAt !== undefined) this.#setAlarm(wakeAt);
    if (runId === this.#lastListed) {
      this.#lastListed = undefined;
      this.sweep();
    }
    // A child that parks can leave its parent waiting for an answer, and without polling nothing else would tell.
    this.#checkWaiters(this.#poller ? [runId] : [runId, ...this.parts.waiters.impatient]);
    this.holdProcess();
  }

  /** With no polling, only a sweep sets the alarm for a notice that was held back or has to be repeated. */
  afterNotices(): void {
    if (!this.#poller) this.sweep();
  }

  /** The process activeRuns alive while someone waits for a run, and not for an idle engine's sake. */
  holdProcess(): void {
    if (this.parts.waiters.size + this.parts.activeRuns.size > 0) this.#poller?.ref();
    else this.#poller?.unref();
  }

  sweep(): void {
    if (this.#stopped) return;
    if (this.#sweeping) {
      this.#sweepAgain = true;
      return;
    }
    this.#sweeping = this.#sweepOnce()
      .catch((error: unknown) => this.#reportOnce(error))
      .finally(() => {
        this.#sweeping = undefined;
        if (!this.#sweepAgain) return;
        this.#sweepAgain = false;
        this.sweep();
      });
  }

  async stop(graceMs: number): Promise<void> {
    const { backend, activeRuns } = this.parts;
    this.#alarm?.cancel();
    // Sweeps go on while steps finish, so that a cancel from elsewhere still reaches them.
    await Promise.all([activeRuns.drain(graceMs), backend.dispatcher.close()]);
    this.#stopped = true;
    this.#alarm?.cancel();
    clearInterval(this.#poller);
    await this.#sweeping;
  }

  async #sweepOnce(): Promise<void> {
    const { backend, activeRuns, waiters, notices, services, ownRunsOnly } = this.parts;
    const sessions = activeRuns.sessions;
    const due = await backend.journal.due(
      { attendedOnly: ownRunsOnly, skipDefinitions: [...activeRuns.unrunnable] },
      services.clock.now(),
    );
    this.#reconcile(sessions, due.owned);
    if (!this.#poller) this.#lastListed = due.runs.findLast(({ urgent }) => urgent)?.id;
    for (const { id, urgent } of due.runs) if (!activeRuns.has(id)) backend.dispatcher.wake(id, urgent, true);
    if (due.nextWakeAt !== null) this.#setAlarm(due.nextWakeAt);
    if (due.hasWaitNotices && !(ownRunsOnly && this.#poller)) notices.deliver(undefined);
    await waiters.poll((runId) => activeRuns.has(runId));
    this.holdProcess();
    await activeRuns.salvage();
    this.#lastSweepError = "";
  }

  /** `sessions` were in memory before the journal was read, so one that it does not list has been taken away. */
  #reconcile(sessions: readonly Session[], owned: Due["owned"]): void {
    const byId = new Map(owned.map((run) => [run.runId, run]));
    for (const session of sessions) {
      const run = byId.get(session.run.id);
      if (!session.lifecycle.canWrite) continue;
      if (run?.epoch !== session.lease.epoch || (run.cancelled && session.run.status !== "cancelled"))
        session.lifecycle.stop({ kind: "lost" });
      else if (run.signalled) void session.tasks.refresh();
    }
    // Owned and not in memory: a claim whose commit went through although an error was reported.
    for (const { runId } of owned)
      if (!this.parts.activeRuns.has(runId)) this.parts.backend.dispatcher.wake(runId, true);
  }

  #setAlarm(at: number): void {
    // With polling, a far deadline needs no timer yet, and so does not keep the process alive.
    const { backend, services } = this.parts;
    if (this.#stopped || (this.#alarm && this.#alarm.at <= at)) return;
    if (backend.pollMs !== undefined && at > services.clock.now() + 2 * backend.pollMs) return;
    this.#alarm?.cancel();
    const cancel = services.clock.at(at, () => {
      this.#alarm = undefined;
      this.sweep();
    });
    this.#alarm = { at, cancel };
  }

  #checkWaiters(runIds: readonly string[]): void {
    this.parts.waiters.check(runIds).catch((error: unknown) => this.#reportOnce(error));
  }

  #reportOnce(thrown: unknown): void {
    const { message } = toStepgateError(thrown);
    if (message !== this.#lastSweepError && !this.#stopped) this.parts.services.logger.error(message);
    this.#lastSweepError = message;
  }
}
