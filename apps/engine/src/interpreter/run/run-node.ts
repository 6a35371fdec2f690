import type { Span } from "../../api/tracer.js";
import type { NodeDefinition } from "../../definition/definition.js";
import { isFinal, type StepRow } from "../../journal/rows.js";
import { ActiveStep } from "../session/active-step.js";
import type { Session } from "../session/session.js";
import { runGroup } from "../step/run-group.js";
import { runStep } from "../step/run-step.js";

/** Runs the next top-level step or group, and makes it readable. */
export async function runNode(session: Session, node: NodeDefinition, span: Span | undefined): Promise<void> {
  const { scope, history } = session;
  const executor = node.kind === "step" ? node.executor : node.kind;
  const step = new ActiveStep(session, { name: node.name, position: scope.size, branch: null, executor }, span);
  const row: StepRow = await (node.kind === "step" ? runStep(step, node) : runGroup(step, node));
  scope.add(node, row, history.branches.of(row));
}

/** Children that a finished step gave up may still be cleaning up. Nothing else begins until they have ended. */
export async function waitForChildren({ history, tasks }: Session): Promise<void> {
  for (const id of history.openIds) {
    const step = history.children.byId.get(id)?.origin.step;
    if (step === undefined || !isFinal(history.steps.get(step)?.status ?? "running")) continue;
    const hasEnded = (): boolean => !history.isOpen(id);
    if (!hasEnded()) await tasks.park(step, hasEnded, undefined);
  }
}
