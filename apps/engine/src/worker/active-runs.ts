import { StepgateError } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { PipelineDefinition } from "../definition/definition.js";
import type { Registry } from "../executors/registry.js";
import { onlyAnnounces, reportFailedAnnouncements } from "../interpreter/notifications/announcements.js";
import { owedBy } from "../interpreter/notifications/queue.js";
import { type Advanced, advance } from "../interpreter/run/advance.js";
import type { Services } from "../interpreter/session/services.js";
import { Session } from "../interpreter/session/session.js";
import { toRunRecord, toRunSummary } from "../interpreter/session/to-records.js";
import { isoTime } from "../journal/clock.js";
import type { Claim, Write } from "../journal/journal.js";
import { hasEnded, isFinal, type RunRow } from "../journal/rows.js";
import type { Definitions } from "./definitions.js";
import { describeMissingPart } from "./missing-part.js";
import type { Waiters } from "./waiters.js";

const SALVAGE_PAUSE_MS = 2_000;
const LOOK_AT_SLOTS_MS = 250;

interface ActiveRun {
  session?: Session;
  /** A wake-up came while it was being claimed or released. */
  again: boolean;
  done: Promise<void>;
  /** Unset once it has given its slot back. */
  freeSlot?: () => void;
}

/** The runs that this process has in memory, each from its claim to its release. */
export class ActiveRuns {
  /** Definitions that name an executor or a channel that this process lacks. Their runs are left for one that has it. */
  readonly unrunnable = new Set<string>();
  readonly #active = new Map<string, ActiveRun>();
  /** Runs whose writes the journal refused. Each stays owned until it can be given up properly. */
  readonly #stranded = new Map<string, { readonly session: Session; retryAt: number }>();
  #draining = false;
  #slotTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly registry: Registry,
    private readonly definitions: Definitions,
    private readonly waiters: Waiters,
    private readonly onLeave: (runId: string, again: boolean, wakeAt: number | undefined) => void,
  ) {}

  get size(): number {
    return this.#active.size;
  }

  get sessions(): Session[] {
    return [...this.#active.values()].flatMap(({ session }) => session ?? []);
  }

  has(runId: string): boolean {
    return this.#active.has(runId) || this.#stranded.has(runId);
  }

  /** Tells a run in memory that there is news. False if it is not in memory. */
  nudge(runId: string): boolean {
    const active = this.#active.get(runId);
    if (!active) return this.#stranded.has(runId);
    if (active.session && !active.session.leaving) void active.session.refresh();
    else active.again = true;
    return true;
  }

  /** Stops a run that was cancelled. */
  stop(runId: string): void {
    this.#active.get(runId)?.session?.pause({ kind: "lost" });
  }

  /** Advances the run if `claiming` gets it. Resolves when the run needs its slot no more, and never rejects. */
  begin(runId: string, claiming: () => Promise<Claim | undefined>): Promise<void> {
    if (this.#draining || this.nudge(runId)) return Promise.resolve();
    const active: ActiveRun = { again: false, done: Promise.resolve() };
    this.#active.set(runId, active);
    active.done = this.#host(active, claiming)
      .catch((error: unknown) => void this.#report([runId], error))
      .then((wakeAt) => {
        this.#active.delete(runId);
        this.onLeave(runId, active.again, wakeAt);
        active.freeSlot?.();
      });
    this.#watchSlots();
    return new Promise((resolve) => {
      active.freeSlot = resolve;
    });
  }

  /** Stores what stranded runs had finished, so that it is not done again, and gives them up. */
  async salvage(force = false): Promise<void> {
    for (const [runId, stranded] of this.#stranded) {
      const { session } = stranded;
      if (!force && stranded.retryAt > session.now()) continue;
      stranded.retryAt = session.now() + SALVAGE_PAUSE_MS;
      try {
        await this.#release(session, session.unsaved.filter(isWorthSaving));
        this.#stranded.delete(runId);
      } catch {
        // Reported when it first failed.
        return;
      }
    }
  }

  async drain(graceMs: number): Promise<void> {
    this.#draining = true;
    for (const session of this.sessions) session.draining = true;
    const timer = setTimeout(
      () => {
        for (const session of this.sessions) session.pause({ kind: "shutdown" });
      },
      Math.min(graceMs, 2 ** 31 - 1),
    );
    await Promise.all([...this.#active.values()].map(({ done }) => done));
    clearTimeout(timer);
    await this.salvage(true);
  }

  /** A run that only queues to announce must stay in memory, but need not keep other runs out. */
  #watchSlots(): void {
    this.#slotTimer ??= setTimeout(() => {
      this.#slotTimer = undefined;
      for (const active of [...this.#active.values()]) {
        if (!active.freeSlot || !active.session || !onlyAnnounces(active.session)) continue;
        active.freeSlot();
        active.freeSlot = undefined;
      }
      if (this.#active.size > 0) this.#watchSlots();
    }, LOOK_AT_SLOTS_MS).unref();
  }

  /** Gives the time at which the run next wants to be advanced. */
  async #host(active: ActiveRun, claiming: () => Promise<Claim | undefined>): Promise<number | undefined> {
    const claim = await claiming();
    if (!claim) return undefined;
    const { services } = this;
    const { definition } = await this.definitions.get(claim.run.definition_hash);
    const session = new Session(services, claim, definition);
    if (this.#lacksPart(claim, definition)) {
      const release: Write = { kind: "release", wakeAt: session.now(), cutOff: hasEnded(claim.run.status) };
      // Its effects are not acted on: they would only wake the run here again.
      await services.journal.record(claim.lease, [release], session.now());
      active.again = false;
      return undefined;
    }
    session.draining = this.#draining;
    active.session = session;
    if (!hasEnded(claim.run.status))
      services.emit(() => ({ type: "run", run_id: claim.run.id, run: toRunSummary(claim.run) }));
    this.waiters.follow(claim.run, definition);
    const advancing = advance(session, () => active.freeSlot !== undefined);
    if (active.again) void session.refresh();
    active.again = false;
    const advanced = await advancing;
    if (session.history.waits.byId.size > 0) await reportFailedAnnouncements(session);
    await this.#conclude(session, advanced);
    return advanced.wakeAt;
  }

  async #conclude(session: Session, { ending, failure }: Advanced): Promise<void> {
    const { run, history, definition } = session;
    if (failure?.kind === "broken") {
      this.#stranded.set(run.id, { session, retryAt: session.now() + SALVAGE_PAUSE_MS });
      this.#report([run.id, ...run.ancestors.map(({ runId }) => runId)], failure.error);
      return;
    }
    if (failure) await this.#release(session, []);
    if (hasEnded(run.status)) this.services.noticeWaits(run.id);
    if (failure || hasEnded(run.status)) return;

    const completed_at = ending && isFinal(ending.status) ? isoTime(session.endedAt) : null;
    const row: RunRow = { ...run, status: ending?.status ?? "waiting", reason: ending?.reason ?? null, completed_at };
    // Totals, and steps that the ending cancelled, are known only to the journal.
    const steps = [...history.steps.values()];
    const isWhole =
      history.children.byId.size === 0 &&
      steps.every((step) => step.input_tokens === undefined && isFinal(step.status));
    const stored = ending && !isWhole ? await this.services.journal.getRun(run.id) : undefined;
    this.services.emit(() => ({ type: "run", run_id: run.id, run: toRunSummary(stored ?? row) }));
    // An interrupted run may have been resumed while its notifications were sent.
    if (!ending || !hasEnded((stored ?? row).status) || !this.waiters.has(run.id)) return;
    if (owedBy(row, history.notifications).length > 0 || this.waiters.followsBelow(run.id)) return;
    if (definition.steps.some(({ kind }) => kind !== "step"))
      steps.sort((a, b) => a.position - b.position || (a.branch ?? -1) - (b.branch ?? -1));
    this.waiters.resolve(run.id, isWhole ? toRunRecord(row, steps, history.notifications) : undefined);
  }

  /** Under a new lease object, because the session's own is refused after one failure. */
  async #release(session: Session, writes: readonly Write[]): Promise<void> {
    const { journal, act } = this.services;
    const lease = session.claim.lease;
    const record = (batch: readonly Write[]): Promise<void> =>
      journal.record({ ...lease }, batch, session.now()).then(act, (error: StepgateError) => {
        if (error.code !== "lease_lost") throw error;
      });
    if (writes.length > 0) await record(writes);
    await record([{ kind: "release", wakeAt: session.now(), cutOff: session.failure !== undefined }]);
  }

  #lacksPart({ run, notifications }: Claim, definition: PipelineDefinition): boolean {
    const missing = describeMissingPart(this.registry, run, definition, notifications);
    if (missing === undefined) return false;
    this.unrunnable.add(run.definition_hash);
    const message = `${missing} It is left for a process that has it.`;
    this.#report(
      [run.id, ...run.ancestors.map(({ runId }) => runId)],
      new StepgateError(message, { code: "conflict" }),
    );
    return true;
  }

  #report(runIds: readonly string[], thrown: unknown): void {
    const error = this.services.variables.secrets.maskError(toStepgateError(thrown));
    const paused =
      error.code === "database"
        ? new StepgateError(`${error.message} Run ${runIds[0]} has stopped before its next side effect.`, error)
        : error;
    this.services.logger.error(paused.message, { run_id: runIds[0] });
    this.waiters.reject(runIds, paused);
  }
}

/** What had finished or been vetoed, and not what was about to begin. */
function isWorthSaving(write: Write): boolean {
  if (write.kind !== "step") return write.kind !== "release";
  const { status, call } = write.step;
  return status !== "running" || call === undefined || call.veto !== undefined;
}
