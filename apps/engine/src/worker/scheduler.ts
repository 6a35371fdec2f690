import { SYSTEM_CLOCK } from "../journal/clock.js";
import type { Claim, CreateRequest, CreateResult, Effects, Lease } from "../journal/commands.js";
import type { RunRow } from "../journal/rows.js";
import { isSureToBeClaimed } from "../journal/rules/admit.js";
import { merge } from "../merge.js";
import type { Delivery } from "./backend.js";
import { type SchedulerParts, Sweeper } from "./sweeper.js";

/** A timer for a later deadline would mostly outlive its wait, so such deadlines are left to the sweep. */
const LONGEST_TIMER_MS = 7 * 86_400_000;

/** Gets runs advanced: at once for what this process did or heard of, by a timer for deadlines, and by a sweep for the rest. */
export class Scheduler {
  readonly #sweeper: Sweeper;
  /** Jobs whose runs need no slot, and are still in memory. */
  readonly #heldJobs = new Map<string, (() => void)[]>();
  #stopped = false;

  constructor(private readonly parts: SchedulerParts) {
    this.#sweeper = new Sweeper(parts, () => this.#letJobsGo([...this.#heldJobs.keys()]));
  }

  start(maxRuns: number): void {
    const { backend, activeRuns } = this.parts;
    backend.dispatcher.work((delivery) => this.#deliver(delivery), maxRuns);
    backend.peers?.listen((topics) => {
      if (topics.includes("due")) this.#sweeper.sweepSoon();
      const changed = new Set(topics.filter((topic) => activeRuns.has(topic)));
      const sessions = changed.size > 0 ? activeRuns.sessions.filter(({ run }) => changed.delete(run.id)) : [];
      // These are still being claimed.
      for (const runId of changed) activeRuns.nudge(runId);
      this.#sweeper.reconcile(sessions).catch(this.#sweeper.report);
      this.#checkWaiters(topics);
    });
    this.#sweeper.start();
  }

  /** Stores a run. If the dispatcher gives it a slot it begins here, with no second commit to claim it. */
  async admit(request: Omit<CreateRequest, "claim" | "attend">): Promise<CreateResult> {
    const { backend, activeRuns, services, ownRunsOnly } = this.parts;
    const free = backend.dispatcher.reserve();
    // A run that only waits to be delivered to a free slot does not fill the queue.
    const maxQueued = request.maxQueued + (backend.dispatcher.freeSlots ?? 0);
    const asked = merge(request, { maxQueued, claim: free !== undefined, attend: ownRunsOnly });
    const creating = backend.journal.create(asked, services.clock.now());
    const { run, steps = [] } = request;
    const claiming = async (): Promise<Claim | undefined> => {
      const running: RunRow = { ...run, status: "running" };
      // Beginning at once lets the run and the start of its first step share a commit.
      if (isSureToBeClaimed(asked) && !hasCopies(run))
        return firstClaim({ runId: run.id, epoch: 1 }, running, steps, creating);
      const result = await creating.catch(() => undefined);
      return result?.outcome === "claimed" ? firstClaim(result.lease, running, steps) : undefined;
    };
    if (free) void activeRuns.begin(run.id, claiming).then(free);
    const result = await creating;
    if (result.outcome === "queued") backend.dispatcher.wake(run.id, false);
    return result;
  }

  act({ woken, signalled, cancelled, closedWaits, hasLedgerNotices }: Effects): void {
    const { backend, activeRuns, notices } = this.parts;
    for (const runId of cancelled) {
      activeRuns.stop(runId);
      backend.peers?.tell(runId);
    }
    if (closedWaits.length > 0) notices.deliver(closedWaits);
    if (hasLedgerNotices) this.parts.ledgerNotices.deliver();
    for (const runId of signalled) if (!activeRuns.nudge(runId)) backend.peers?.tell(runId);
    for (const runId of woken) if (!activeRuns.nudge(runId)) backend.dispatcher.wake(runId, true);
    if (cancelled.length > 0) this.#checkWaiters(cancelled);
  }

  /** `now` is by the run's own clock. */
  afterRelease(runId: string, again: boolean, wakeAt: number | undefined, now = 0): void {
    if (this.#stopped) return;
    const { backend, services } = this.parts;
    if (again) backend.dispatcher.wake(runId, true);
    const delayMs = (wakeAt ?? Number.POSITIVE_INFINITY) - now;
    // A dispatcher's timers follow real time.
    if (wakeAt !== undefined && delayMs < LONGEST_TIMER_MS && services.clock === SYSTEM_CLOCK)
      backend.dispatcher.wakeLater(runId, wakeAt, Math.max(0, delayMs));
    backend.peers?.tell(runId);
    this.#letJobsGo([runId]);
    this.#sweeper.afterRelease(runId, wakeAt);
    this.#checkWaiters([runId]);
  }

  afterNotices(): void {
    this.#sweeper.afterNotices();
  }

  holdProcess(): void {
    this.#sweeper.holdProcess();
  }

  async stop(graceMs: number): Promise<void> {
    const { backend, activeRuns } = this.parts;
    // Sweeps go on while steps finish, so that a cancel from elsewhere still reaches them.
    const draining = activeRuns.drain(graceMs).then(() => {
      this.#stopped = true;
      this.#letJobsGo([...this.#heldJobs.keys()]);
    });
    await Promise.all([draining, backend.dispatcher.close()]);
    // A command may close before it has tried what it woke.
    if (this.parts.ownRunsOnly) backend.peers?.tell("due");
    this.#sweeper.stop();
  }

  async #deliver(delivery: Delivery): Promise<void> {
    const { backend, activeRuns, waiters, ownRunsOnly } = this.parts;
    const { runId, job } = delivery;
    let claiming: Promise<Claim | undefined> | undefined;
    await activeRuns.begin(runId, () => {
      claiming = this.#claim(delivery);
      return claiming;
    });
    const run = (await claiming?.catch(() => undefined))?.run;
    // What this process cannot run, or a one-shot command has woken and may not take, is for the others.
    if (run ? activeRuns.host.unrunnable.has(run.definition_hash) : ownRunsOnly) backend.peers?.tell("due");
    // A child that parks can leave the runs above it waiting for an answer.
    const above = run?.ancestors.map((ancestor) => ancestor.runId) ?? [];
    for (const id of above) backend.peers?.tell(id);
    this.#checkWaiters(above.filter((id) => waiters.isImpatient(id)));
    if (!job || !activeRuns.has(runId) || this.#stopped) return;
    if (claiming) job.freeSlot();
    await new Promise<void>((resolve) => this.#heldJobs.set(runId, [...(this.#heldJobs.get(runId) ?? []), resolve]));
    // A worker that was frozen can get its own job back, while it still has the run under a lease that is lost.
    if (!claiming) await this.#deliver(delivery);
  }

  async #claim({ runId, dueAt = 0, job }: Delivery): Promise<Claim | undefined> {
    const { backend, activeRuns, services, ownRunsOnly } = this.parts;
    const { journal } = backend;
    const claimant = { attendedOnly: ownRunsOnly, owner: job?.owner, lock: job?.lock, lastAlive: job?.lastAlive };
    const taken = await journal.claim(runId, claimant, Math.max(services.clock.now(), dueAt));
    if (!taken) return undefined;
    const { effects, isFirst, ...ownership } = taken;
    this.act(effects);
    const run = isFirst ? await journal.getRun(runId) : undefined;
    if (run && !hasCopies(run)) return firstClaim(ownership.lease, run, []);
    const history = await activeRuns.host.read(runId);
    return history && { ...history, ...ownership, dueAt };
  }

  #letJobsGo(runIds: readonly string[]): void {
    for (const runId of runIds) {
      if (this.parts.activeRuns.has(runId) && !this.#stopped) continue;
      for (const letGo of this.#heldJobs.get(runId) ?? []) letGo();
      this.#heldJobs.delete(runId);
    }
  }

  #checkWaiters(runIds: readonly string[]): void {
    if (runIds.length > 0) this.parts.waiters.check(runIds).catch(this.#sweeper.report);
  }
}

/** Such a run begins with rows and artifacts of an earlier one. */
function hasCopies({ rerun_of, replay_of }: RunRow): boolean {
  return rerun_of !== null || replay_of !== null;
}

function firstClaim(lease: Lease, run: RunRow, steps: Claim["steps"], creating?: Claim["creating"]): Claim {
  return {
    lease,
    run,
    creating,
    cursor: 0,
    steps,
    memos: new Map(),
    waits: [],
    children: [],
    notifications: [],
    cutOffAt: null,
    resumed: false,
  };
}
