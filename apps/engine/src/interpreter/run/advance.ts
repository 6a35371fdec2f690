import type { RunStatus } from "@stepgate/core";
import type { Span } from "../../api/tracer.js";
import { earliest } from "../../journal/clock.js";
import type { Write } from "../../journal/journal.js";
import { hasEnded, isFinal, type StepRow } from "../../journal/rows.js";
import { deliverBeforeRelease, deliverPending, nextDeliveryAt } from "../notifications/deliver.js";
import { type Ending, queueNotifications } from "../notifications/queue.js";
import { ActiveStep } from "../session/active-step.js";
import { findOverspend, hasBudget } from "../session/budget.js";
import type { Pause, Session } from "../session/session.js";
import { branchRows } from "../step/branches.js";
import { runGroup } from "../step/run-group.js";
import { runStep } from "../step/run-step.js";
import { letsRunGoOn } from "../trust/gate.js";
import { followInterruptedChild, recoverCutOffSteps } from "./recovery.js";

export interface Advanced {
  /** The verdict, if this session gave the run one. */
  readonly ending?: Ending;
  /** Set if the run was stopped from outside or the journal failed. It is then not yet released. */
  readonly failure?: Pause;
  /** When it is next due, for a step or for a notification. */
  readonly wakeAt?: number;
}

/** Advances a claimed run as far as it can go, and releases it. Whatever is finished in its journal is only read. */
export async function advance(session: Session, hasSlot: () => boolean): Promise<Advanced> {
  const unlessPaused = <Result>(work: Promise<Result>): Promise<Result | Pause> =>
    Promise.race([work.catch((error: unknown): Pause => ({ kind: "broken", error })), session.paused]);

  let ending: Ending | undefined;
  let wakeAt: number | undefined;
  if (hasEnded(session.run.status)) {
    readFinishedSteps(session);
  } else {
    const span = session.startSpan({ kind: "run", name: session.run.pipeline_name }, undefined);
    const result = await unlessPaused(runSteps(session, span, hasSlot));
    if (!("kind" in result)) ending = result;
    else if (result.kind !== "idle") session.pause(result);
    else [ending, wakeAt] = [await followInterruptedChild(session), result.wakeAt];
  }

  session.endSteps();
  if (ending) session.write(...endWrites(session, ending));
  session.endSpans({
    status: ending?.status ?? (session.failure ? "cancelled" : "waiting"),
    error: ending?.status === "failed" ? ending.reason : undefined,
  });
  if (!session.failure && session.history.notifications.some(({ status }) => status === "pending"))
    await deliverUnlessStopped(session);
  const deliverAt = nextDeliveryAt(session);
  if (ending || hasEnded(session.run.status)) {
    // The journal wakes a run that has ended only if it was cut off.
    wakeAt = deliverAt;
    session.write({ kind: "release", wakeAt: wakeAt ?? null, cutOff: wakeAt !== undefined });
  } else {
    wakeAt = earliest([wakeAt, deliverAt]);
    // A draining run no longer follows its waits, so its next owner must look at once.
    session.write({ kind: "release", wakeAt: session.draining ? session.now() : (wakeAt ?? null) });
  }
  session.leaving = true;
  await session.flushed();
  return { ending, failure: session.failure, wakeAt };
}

async function runSteps(session: Session, span: Span | undefined, hasSlot: () => boolean): Promise<Ending> {
  const { definition, history, scope } = session;
  let position = readFinishedSteps(session);
  const recovered = recoverCutOffSteps(session);
  if (recovered) return recovered;
  if (history.notifications.length > 0) await deliverPending(session);

  let last = [...history.steps.values()].findLast(
    (row) => row.branch === null && row.position < position && row.status !== "skipped",
  );
  for (; ; position += 1) {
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
    // A step that has begun looks at the budget itself, before each of its calls.
    const overspend =
      previous && hasBudget(session) && !(node && history.steps.has(node.name))
        ? await findOverspend(session)
        : undefined;
    if (overspend) return { status: "aborted", reason: overspend, row: last };
    if (!node) return { status: "completed", reason: "The run reached its end.", row: last };

    const step = new ActiveStep(
      session,
      { name: node.name, position, branch: null, executor: node.kind === "step" ? node.executor : node.kind },
      span,
    );
    const row = await (node.kind === "step" ? runStep(step, node) : runGroup(step, node));
    scope.add(node, row, branchRows(session, node));
    if (row.status !== "skipped") last = row;
    // It queues for a slot again before its next call.
    if (!hasSlot()) session.draining = true;
  }
}

/** Makes the finished steps readable, up to the first that is unfinished or ends the run. Gives how many there are. */
function readFinishedSteps(session: Session): number {
  const { definition, history, scope } = session;
  for (const [position, node] of definition.steps.entries()) {
    const row = history.steps.get(node.name);
    if (!row || !isFinal(row.status)) return position;
    scope.add(node, row, branchRows(session, node));
    if (!letsRunGoOn(node, row)) return position + 1;
  }
  return definition.steps.length;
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
    const forget = session.onStop(() => resolve());
    deliverBeforeRelease(session)
      .catch((error: unknown) => session.fail(error))
      .finally(() => {
        forget();
        resolve();
      });
  });
}
