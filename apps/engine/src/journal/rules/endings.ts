import type { RunStatus } from "@stepgate/core";
import { isoTime } from "../clock.js";
import { plainText } from "../columns.js";
import type { CancelRequest } from "../commands.js";
import type { Draft, RunState } from "../draft.js";
import { isFinal, type RunVerdict } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { makeDue, release, verdictOf, wake } from "./runs.js";
import { closeWaits } from "./waits.js";

// How a run ends. One with a cleanup keeps its verdict aside and stays unfinished, so it holds its concurrency key, and
// its parent and its callers go on waiting.

interface Manner extends Pick<CancelRequest, "force"> {
  /** Whether a `finally` above must not begin while this run's owner is still stopping a step. */
  readonly isAwaited?: boolean;
}

export function end(draft: Draft, run: RunState, given: RunVerdict, { force, isAwaited }: Manner = {}): void {
  const { status: was, cleanup } = run;
  draft.updateRun(run, { status: given.status });
  const hasChildrenLeft = endsWhatIsOpen(given.status) && closeWhatIsOpen(draft, run, { force, isAwaited });
  if (given.status === "interrupted") finish(draft, run, given);
  else if (cleanup === "running") {
    draft.updateRun(run, { cleanup: force ? "skipped" : given.status === "completed" ? "completed" : "failed" });
    finish(draft, run, verdictOf(run) as RunVerdict);
  } else if (!force && (cleanup === "pending" || hasChildrenLeft || (isAwaited && run.owner !== null))) {
    draft.updateRun(run, { cleanup: "running", verdict: JSON.stringify(given) });
    goOn(draft, run, was);
  } else {
    if (cleanup === "pending") draft.updateRun(run, { cleanup: "skipped" });
    finish(draft, run, given);
  }
}

/** A run that reached its end by itself has nothing open, and an interrupted one keeps what it has. */
export function endsWhatIsOpen(status: RunStatus): boolean {
  return status !== "completed" && status !== "interrupted";
}

export function cancel(draft: Draft, run: RunState | undefined, request: CancelRequest & Manner): void {
  if (!run || isFinal(run.status) || hasReached(draft, run, request.before)) return;
  // Another run holds its key, and may be using what its `finally` would undo.
  const force = request.force || (run.status === "queued" && run.wake_at === null);
  if (run.cleanup !== "running" || force)
    end(draft, run, { status: "cancelled", reason: request.reason, final_step: null }, { ...request, force });
  else if (run.status === "interrupted") {
    // Only the step that was cut off is given up.
    closeWhatIsOpen(draft, run, request);
    goOn(draft, run, run.status);
  } else return;
  draft.effects.cancelled.push(run.id);
  // An owner keeps the concurrency key until it has stopped its step.
  if (run.owner !== null || isFinal(run.status)) draft.updateRun(run, { stopping: 1 });
  if (run.owner === null && isFinal(run.status)) release(draft, run, null, false);
}

export function withdraw(draft: Draft, runId: string, step: string, as: "expired" | "cancelled", reason: string): void {
  const waits = draft.waitsOf(runId).filter((wait) => wait.step === step);
  closeWaits(draft, waits, as);
  const cleanup = draft.runs.get(runId)?.cleanup;
  const isAwaited = cleanup === "pending" || cleanup === "running";
  for (const child of draft.runsWith("parent_run_id", runId))
    if (child.parent_step === step) cancel(draft, child, { reason, isAwaited });
}

/** Gives whether any child is still cleaning up. */
function closeWhatIsOpen(draft: Draft, run: RunState, { force, isAwaited }: Manner): boolean {
  draft.put(STATEMENTS.cancelSteps, run.id, [run.id]);
  closeWaits(draft, draft.waitsOf(run.id), "cancelled");
  const children = draft.runsWith("parent_run_id", run.id);
  const reason = `The parent run ${run.id} ended as ${verdictOf(run)?.status ?? run.status}.`;
  for (const child of children)
    cancel(draft, child, { reason, force, isAwaited: isAwaited || run.cleanup === "pending" });
  return children.some(({ status }) => !isFinal(status));
}

function goOn(draft: Draft, run: RunState, was: RunStatus): void {
  const status = run.owner !== null ? "running" : was === "queued" ? was : "waiting";
  draft.updateRun(run, { status, reason: null });
  makeDue(draft, run);
}

function finish(draft: Draft, run: RunState, { status, reason, final_step }: RunVerdict): void {
  const completed_at = isFinal(status) ? isoTime(draft.now) : null;
  draft.updateRun(run, { status, reason: plainText(reason), final_step, completed_at, wake_at: null });
  wake(draft, run.parent_run_id);
  if (run.parent_run_id !== null) draft.noteChange(run.parent_run_id, run.id);
}

function hasReached(draft: Draft, { id }: RunState, step: string | undefined): boolean {
  const key = `${id} ${step}`;
  return step !== undefined && (draft.begunSteps.has(key) || draft.get(STATEMENTS.saveStep, key) !== undefined);
}
