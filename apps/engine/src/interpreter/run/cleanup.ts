import { untilAborted } from "@stepgate/core/host";
import type { Span } from "../../api/tracer.js";
import { nodeAt } from "../../definition/definition.js";
import { isFinal, type RunVerdict, type StepRow } from "../../journal/rows.js";
import type { Ending } from "../notifications/queue.js";
import type { Session } from "../session/session.js";
import { letsRunGoOn } from "../trust/gate.js";
import { recoverCutOffSteps } from "./recovery.js";
import { runNode, waitForChildren } from "./run-node.js";

const STOP_PATIENCE_MS = 10_000;

/** Makes all of the main steps readable, however far they got, and then the finished steps of `finally`. */
export function readForCleanup({ definition, history, scope }: Session, verdict: RunVerdict): void {
  scope.showVerdict(verdict);
  for (let node = nodeAt(definition, scope.size); node; node = nodeAt(definition, scope.size)) {
    const row = history.steps.get(node.name);
    if (scope.size >= definition.steps.length && !(row && isFinal(row.status))) return;
    scope.add(node, row, row ? history.branches.of(row) : []);
  }
}

/** Tries each step of `finally`. The ending is the cleanup's own, and the journal keeps the run's verdict. */
export async function runCleanup(session: Session, span: Span | undefined, hasSlot: () => boolean): Promise<Ending> {
  const { definition, history, scope, run } = session;
  const recovered = recoverCutOffSteps(session);
  if (recovered?.status === "interrupted") return recovered;
  if (recovered?.row) {
    const { row, reason } = recovered;
    session.write({ kind: "step", step: row }, { kind: "withdraw", step: row.name, as: "cancelled", reason });
    await session.tasks.sync();
    readForCleanup(session, run.verdict as RunVerdict);
  }
  session.tasks.poke(session.now());
  for (;;) {
    await waitForChildren(session);
    const node = nodeAt(definition, scope.size);
    if (!node) break;
    await runNode(session, node, span);
    if (!hasSlot()) session.lifecycle.draining = true;
  }

  const failed = (definition.finally ?? []).flatMap((node) => {
    const row = history.steps.get(node.name) as StepRow;
    return letsRunGoOn(node, row) || row.status === "stopped" ? [] : row;
  });
  const reasons = failed.map(({ name, reason }) => reason ?? `Step "${name}" was cut off, and then cancelled.`);
  return { status: failed.length > 0 ? "failed" : "completed", reason: reasons.join(" "), row: failed[0] };
}

/** A cleanup must not undo what a step that was told to stop is still doing. One that will not stop is left behind. */
export async function letCallsStop(session: Session): Promise<void> {
  if (session.lifecycle.failure?.kind === "shutdown") return;
  await session.flushed();
  const stored = await session.services.journal.getRunChange(session.run.id).catch(() => undefined);
  if (stored?.cleanup !== "running") return;
  await untilAborted(Promise.allSettled(session.stopping), AbortSignal.timeout(STOP_PATIENCE_MS)).catch(() => {});
}
