import type { Claimant, Lease, Ownership } from "../commands.js";
import type { Draft, RunState } from "../draft.js";
import { isFinal, type RunVerdict } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { expireWaits } from "./waits.js";

// A run's life cycle. Like all rules, these only read and change the draft, so they can be run again after a conflict.

export function holdsLease(run: RunState | undefined, { epoch }: Lease, allowedAfterCancel: boolean): boolean {
  return run?.epoch === epoch && run.owner !== null && (!run.stopping || allowedAfterCancel);
}

export function verdictOf({ verdict }: RunState): RunVerdict | undefined {
  return verdict === null ? undefined : JSON.parse(verdict);
}

/** Takes a run that is due, or one that the same owner had before. `me` is the process that asks. */
export function claim(draft: Draft, run: RunState, me: string, claimant: Claimant): Ownership | undefined {
  const { owner = me, attendedOnly, lastAlive, lock } = claimant;
  // A crash of the database can undo a delivery, and the job then goes to a second worker.
  if (lock !== undefined && draft.jobLocks.get(owner) !== lock) return undefined;
  // A queued run has no deadline to wait for, so a clock that is set back cannot hold it up.
  const isDue = run.wake_at !== null && (run.wake_at <= draft.now || run.status === "queued");
  const isFree = run.attendant === me || (!attendedOnly && !run.is_attended);
  if (run.owner === null ? !(isDue && isFree) : run.owner !== owner) return undefined;
  const [isFirst, resumed] = [run.status === "queued", run.resumed === 1];
  const cutOffAt = (run.owner === null ? undefined : lastAlive) ?? run.cut_off_at;
  const verdict = verdictOf(run);
  if (verdict && !verdict.before) {
    const before = { epoch: run.owner === null ? run.epoch : run.epoch + 1, cutOffAt };
    draft.updateRun(run, { verdict: JSON.stringify({ ...verdict, before }) });
  }
  draft.updateRun(run, {
    status: isFirst || run.status === "waiting" ? "running" : run.status,
    owner,
    epoch: run.epoch + 1,
    wake_at: null,
    resumed: 0,
    stopping: null,
    cut_off_at: cutOffAt,
  });
  expireWaits(draft, run.id);
  return { lease: { runId: run.id, epoch: run.epoch }, cutOffAt: run.cut_off_at, resumed, isFirst };
}

/** Tells a run that has begun that a wait or a child of its has changed. */
export function wake(draft: Draft, runId: string | null): void {
  const run = draft.runs.get(runId ?? "");
  if (run?.status === "running" || run?.status === "waiting") makeDue(draft, run);
}

export function makeDue(draft: Draft, run: RunState): void {
  if (run.wake_at !== 0) draft.updateRun(run, { wake_at: 0 });
  draft.effects[run.owner === null ? "woken" : "signalled"].push(run.id);
}

export function release(draft: Draft, run: RunState, wakeAt: number | null, cutOff: boolean): void {
  const wasStopping = run.stopping === 1;
  if (wasStopping) draft.updateRun(run, { stopping: null });
  if (run.status === "running") {
    const wake_at = run.wake_at ?? wakeAt;
    draft.updateRun(run, { owner: null, status: "waiting", wake_at, cut_off_at: cutOff ? draft.now : run.cut_off_at });
    if (wake_at !== null && wake_at <= draft.now) draft.effects.woken.push(run.id);
    return;
  }
  const key = run.status === "interrupted" ? null : run.turn;
  // A run that was cut off after its verdict may still owe notifications.
  const mayOwe = run.status !== "cancelled" || run.cleanup !== null;
  draft.updateRun(run, { owner: null, wake_at: cutOff && mayOwe ? wakeAt : null });
  if (wasStopping && mayOwe) makeDue(draft, run);
  if (key === null) return;
  draft.updateRun(run, { turn: null });
  const next = keyHolder(draft, key);
  if (next?.status === "queued" && next.wake_at === null) makeDue(draft, next);
}

/** The oldest run with a concurrency key holds it. */
export function keyHolder(draft: Draft, key: string | null): RunState | undefined {
  return key === null ? undefined : draft.runsWith("turn", key)[0];
}

/** Wakes each run of the tree that no process has, with leave to run cut-off steps again. */
export function resume(draft: Draft, run: RunState, attendant: string | null): void {
  const isInterrupted = run.status === "interrupted";
  // A live attendant would not hear of runs taken from it, so it keeps them.
  if (run.owner === null && (!run.is_attended || isInterrupted) && run.attendant !== attendant)
    draft.updateRun(run, { attendant, is_attended: Number(attendant !== null) });
  if (isInterrupted) draft.updateRun(run, { reason: null, status: run.owner === null ? "waiting" : "running" });
  if (
    isInterrupted ||
    (run.owner === null && (run.status === "running" || run.status === "waiting" || run.wake_at !== null))
  ) {
    draft.updateRun(run, { resumed: 1 });
    makeDue(draft, run);
  }
  for (const child of draft.runsWith("parent_run_id", run.id)) resume(draft, child, attendant);
}

/** Takes a run from an owner that is gone. */
export function cutOff(draft: Draft, run: RunState, lastAlive: number | null): void {
  draft.updateRun(run, { owner: null, epoch: run.epoch + 1, wake_at: 0, cut_off_at: lastAlive ?? run.cut_off_at });
  if (run.stopping && isFinal(run.status)) release(draft, run, null, false);
}

export function removeOwner(draft: Draft, owner: string, lastAlive: number): void {
  for (const run of draft.runs.values()) if (run.owner === owner) cutOff(draft, run, lastAlive);
  draft.put(STATEMENTS.deleteLocks, owner, [owner]);
  draft.put(STATEMENTS.deleteOwner, owner, [owner]);
}
