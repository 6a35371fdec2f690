import type { RunStatus } from "@stepgate/core";
import { isoTime } from "../clock.js";
import { plainText } from "../columns.js";
import type { Claimant, Lease, Ownership } from "../commands.js";
import type { Draft, RunState } from "../draft.js";
import { isFinal } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { closeWaits, expireWaits } from "./waits.js";

// A run's life cycle. Like all rules, these only read and change the draft, so they can be run again after a conflict.

export function holdsLease(run: RunState | undefined, { epoch }: Lease, allowedAfterCancel: boolean): boolean {
  return run?.epoch === epoch && run.owner !== null && (run.status !== "cancelled" || allowedAfterCancel);
}

/** Takes a run that is due, or one that the same owner had before. `me` is the process that asks. */
export function claim(draft: Draft, run: RunState, me: string, claimant: Claimant): Ownership | undefined {
  const { owner = me, attendedOnly, lastAlive } = claimant;
  // A queued run has no deadline to wait for, so a clock that is set back cannot hold it up.
  const isDue = run.wake_at !== null && (run.wake_at <= draft.now || run.status === "queued");
  const isFree = run.attendant === me || (!attendedOnly && !run.is_attended);
  if (run.owner === null ? !(isDue && isFree) : run.owner !== owner) return undefined;
  const [isFirst, resumed] = [run.status === "queued", run.resumed === 1];
  draft.updateRun(run, {
    status: isFirst || run.status === "waiting" ? "running" : run.status,
    owner,
    epoch: run.epoch + 1,
    wake_at: null,
    resumed: 0,
    cut_off_at: (run.owner === null ? undefined : lastAlive) ?? run.cut_off_at,
  });
  expireWaits(draft, run.id);
  return { lease: { runId: run.id, epoch: run.epoch }, cutOffAt: run.cut_off_at, resumed, isFirst };
}

/** Tells a run that has begun that a wait or a child of its has changed. */
export function wake(draft: Draft, runId: string | null): void {
  const run = draft.runs.get(runId ?? "");
  if (run?.status === "running" || run?.status === "waiting") makeDue(draft, run);
}

function makeDue(draft: Draft, run: RunState): void {
  if (run.wake_at !== 0) draft.updateRun(run, { wake_at: 0 });
  draft.effects[run.owner === null ? "woken" : "signalled"].push(run.id);
}

export function end(draft: Draft, run: RunState, status: RunStatus, reason: string, final_step: string | null): void {
  const completed_at = isFinal(status) ? isoTime(draft.now) : null;
  draft.updateRun(run, { status, reason: plainText(reason), final_step, completed_at, wake_at: null });
  wake(draft, run.parent_run_id);
  if (run.parent_run_id !== null) draft.noteChange(run.parent_run_id, run.id);
  if (!endsWhatIsOpen(status)) return;
  draft.put(STATEMENTS.cancelSteps, run.id, [run.id]);
  closeWaits(draft, draft.waitsOf(run.id), "cancelled");
  for (const child of draft.runsWith("parent_run_id", run.id))
    cancel(draft, child, `The parent run ${run.id} ended as ${status}.`);
}

/** A run that reached its end by itself has nothing open, and an interrupted one keeps what it has. */
export function endsWhatIsOpen(status: RunStatus): boolean {
  return status !== "completed" && status !== "interrupted";
}

export function cancel(draft: Draft, run: RunState | undefined, reason: string): void {
  if (!run || isFinal(run.status)) return;
  end(draft, run, "cancelled", reason, null);
  draft.effects.cancelled.push(run.id);
  // An owner keeps the concurrency key until it has stopped its step.
  if (run.owner === null) release(draft, run, null, false);
}

export function withdraw(draft: Draft, runId: string, step: string, as: "expired" | "cancelled", reason: string): void {
  const waits = draft.waitsOf(runId).filter((wait) => wait.step === step);
  closeWaits(draft, waits, as);
  for (const child of draft.runsWith("parent_run_id", runId))
    if (child.parent_step === step) cancel(draft, child, reason);
}

export function release(draft: Draft, run: RunState, wakeAt: number | null, cutOff: boolean): void {
  if (run.status === "running") {
    const wake_at = run.wake_at ?? wakeAt;
    draft.updateRun(run, { owner: null, status: "waiting", wake_at, cut_off_at: cutOff ? draft.now : run.cut_off_at });
    if (wake_at !== null && wake_at <= draft.now) draft.effects.woken.push(run.id);
    return;
  }
  const key = run.status === "interrupted" ? null : run.turn;
  // A run that was cut off after its verdict may still owe notifications.
  draft.updateRun(run, { owner: null, wake_at: cutOff && run.status !== "cancelled" ? wakeAt : null });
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
  if (run.status === "cancelled") release(draft, run, null, false);
}

export function removeOwner(draft: Draft, owner: string, lastAlive: number): void {
  for (const run of draft.runs.values()) if (run.owner === owner) cutOff(draft, run, lastAlive);
  draft.put(STATEMENTS.deleteLocks, owner, [owner]);
  draft.put(STATEMENTS.deleteOwner, owner, [owner]);
}
