import type { RunStatus } from "@stepgate/core";
import type { Span } from "../../api/tracer.js";
import { earliest } from "../../journal/clock.js";
import type { Write } from "../../journal/commands.js";
import { hasEnded, isFinal, type StepRow } from "../../journal/rows.js";
import { deliverBeforeRelease, deliverPending, nextDeliveryAt } from "../notifications/deliver.js";
import { type Ending, queueCancelNotifications, queueNotifications } from "../notifications/queue.js";
import { findOverspend, hasBudget } from "../session/budget.js";
import type { Session } from "../session/session.js";
import { letsRunGoOn } from "../trust/gate.js";
import { letCallsStop, readForCleanup, runCleanup } from "./cleanup.js";
import { followInterruptedChild, recoverCutOffSteps } from "./recovery.js";
import { runNode, waitForChildren } from "./run-node.js";

export interface Advanced {
  /** The verdict, if this session gave the run one. */
  readonly ending?: Ending;
  /** When it is next due, for a step or for a notification. */
  readonly wakeAt?: number;
}

/**
 * Advances a claimed run as far as it can go, and releases it, unless the session fails. Whatever is finished in its
 * journal is only read.
 */
export async function advance(session: Session, hasSlot: () => boolean): Promise<Advanced> {
  const { run, history, lifecycle } = session;
  let ending: Ending | undefined;
  if (run.verdict) readForCleanup(session, run.verdict);
  else readFinishedSteps(session);
  const cancelled = queueCancelNotifications(session);
  if (cancelled.length > 0) session.write(...cancelled);
  if (!hasEnded(run.status)) {
    const span = session.spans.start({ kind: "run", name: run.pipeline_name }, undefined);
    const running = (run.verdict ? runCleanup : runSteps)(session, span, hasSlot).catch(
      (error: unknown) => void lifecycle.fail(error),
    );
    ending = await Promise.race([running, lifecycle.closed]);
    if (!ending && !lifecycle.failure) ending = await followInterruptedChild(session);
  }

  lifecycle.close();
  // Whoever started the run must hear of that before it can end.
  if (!session.isStored) await session.flushed();
  if (ending) session.write(...endWrites(session, ending));
  session.spans.endAll({
    status: ending?.status ?? (lifecycle.failure ? "cancelled" : "waiting"),
    error: ending?.status === "failed" ? ending.reason : undefined,
  });
  if (session.stopping.size > 0) await letCallsStop(session);
  // A chat that is down must not hold up a roll-back, so the cleanup's session sends them.
  const mayDeliver = !lifecycle.failure && !(ending && beginsCleanup(session, ending));
  if (mayDeliver && nextDeliveryAt(session) !== undefined) await deliverUnlessStopped(session);
  const isOver = ending !== undefined || hasEnded(run.status);
  // A draining run no longer follows its waits, so its next owner must look at once.
  const stepAt = isOver ? undefined : lifecycle.draining ? session.now() : history.agenda.wakeAt;
  const wakeAt = earliest([stepAt, nextDeliveryAt(session)]);
  // The journal wakes a run that has ended only if it was cut off.
  session.write({ kind: "release", wakeAt: wakeAt ?? null, cutOff: isOver && wakeAt !== undefined });
  lifecycle.leave();
  await session.flushed();
  return { ending, wakeAt };
}

export function beginsCleanup({ run }: Session, { status }: Ending): boolean {
  return run.cleanup === "pending" && status !== "interrupted";
}

async function runSteps(session: Session, span: Span | undefined, hasSlot: () => boolean): Promise<Ending> {
  const { definition, history, scope } = session;
  const recovered = recoverCutOffSteps(session);
  if (recovered) return recovered;
  session.tasks.poke(session.now());
  if (history.notifications.size > 0) await deliverPending(session);

  for (let position = scope.size; ; position += 1) {
    const previous = definition.steps[position - 1];
    const previousRow = previous && (history.steps.get(previous.name) as StepRow);
    if (previous && previousRow && !letsRunGoOn(previous, previousRow)) {
      // A child that this run's budget stopped trips a gate here, but the budget is the cause.
      const childAborted = [...history.children.byId.values()].some(({ status }) => status === "aborted");
      const cause = childAborted && hasBudget(session) ? await findOverspend(session) : undefined;
      if (cause) return { status: "aborted", reason: cause, row: previousRow };
      return {
        status: previousRow.status as RunStatus,
        reason: previousRow.reason ?? "",
        row: previousRow,
        on_abort: previousRow.on_abort,
      };
    }
    const node = definition.steps[position];
    if (previousRow?.error !== undefined) await deliverPending(session);
    if (history.children.byId.size > 0) await waitForChildren(session);
    // A step that has begun looks at the budget itself, before each of its calls.
    const overspend =
      previous && hasBudget(session) && !(node && history.steps.has(node.name))
        ? await findOverspend(session)
        : undefined;
    if (overspend) return { status: "aborted", reason: overspend, row: lastRun(session, position) };
    if (!node) return { status: "completed", reason: "The run reached its end.", row: lastRun(session, position) };

    await runNode(session, node, span);
    // It queues for a slot again before its next call.
    if (!hasSlot()) session.lifecycle.draining = true;
  }
}

/** Makes the finished steps readable, up to the first that is unfinished or ends the run. */
function readFinishedSteps({ definition, history, scope }: Session): void {
  for (let node = definition.steps[scope.size]; node; node = definition.steps[scope.size]) {
    const row = history.steps.get(node.name);
    if (!row || !isFinal(row.status)) return;
    scope.add(node, row, history.branches.of(row));
    if (!letsRunGoOn(node, row)) return;
  }
}

function lastRun({ definition, history }: Session, before: number): StepRow | undefined {
  const last = definition.steps.findLast(
    ({ name }, at) => at < before && history.steps.get(name)?.status !== "skipped",
  );
  return last && history.steps.get(last.name);
}

function endWrites(session: Session, ending: Ending): Write[] {
  const { status, reason, row } = ending;
  const changed: Write[] =
    row && session.history.steps.get(row.name) !== row && isFinal(row.status) ? [{ kind: "step", step: row }] : [];
  return [
    ...changed,
    ...queueNotifications(session, ending),
    { kind: "end", status, reason, finalStep: row?.output ? row.name : null },
  ];
}

function deliverUnlessStopped(session: Session): Promise<void> {
  return new Promise((resolve) => {
    const forget = session.lifecycle.onStop(() => resolve());
    deliverBeforeRelease(session)
      .catch((error: unknown) => session.lifecycle.fail(error))
      .finally(() => {
        forget();
        resolve();
      });
  });
}
