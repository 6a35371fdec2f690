import type { Pause } from "../../api/records.js";
import { earliest } from "../../journal/clock.js";
import type { RunRow } from "../../journal/rows.js";
import type { ActiveStep } from "./active-step.js";
import { stepLogger } from "./run-context.js";

/** The pipelines whose pause holds a new step of this run back. None holds a cleanup, or what that has started. */
export function pausedBy({ pipeline_name, ancestors, verdict }: RunRow): string[] | undefined {
  if (verdict || ancestors.some(({ isCleaningUp }) => isCleaningUp)) return undefined;
  return [pipeline_name, ...ancestors.flatMap((ancestor) => ancestor.pipeline_name ?? [])];
}

/** Resolves when it is worth asking again whether the step may begin. */
export async function waitOutPause(step: ActiveStep, pause: Pause): Promise<void> {
  const { session, name, group } = step;
  const { pipeline, paused_by, reason, until } = pause;
  if (!session.tasks.hasHeld) {
    const what = pipeline === null ? "all pipelines were" : `"${pipeline}" was`;
    const how = `${paused_by ? ` by ${paused_by}` : ""}${until ? ` until ${until}` : ""}`;
    stepLogger(session, name).warn(`Step "${name}" waits, because ${what} paused${how}: ${reason}`);
  }
  await session.tasks.hold(name, earliest([until === null ? undefined : Date.parse(until), group?.deadline]));
  if (!session.history.steps.has(name)) step.restartClock();
}
