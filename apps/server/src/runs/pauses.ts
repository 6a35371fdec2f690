import type { Engine, Pause, RunRecord, RunSummary, StepRecord } from "@stepgate/engine";

/** Those of the pauses that keep the run from beginning a step. None holds a cleanup, or what that has started. */
export async function pausesOver(
  engine: Pick<Engine, "getRun">,
  run: RunSummary,
  pauses: readonly Pause[],
): Promise<Pause[]> {
  if (pauses.length === 0 || run.completed_at !== null) return [];
  const names = new Set<string | null>([null]);
  for (let level: RunSummary | undefined = run; level; ) {
    if (level.cleanup === "running") return [];
    names.add(level.pipeline_name);
    level = level.parent_run_id === null ? undefined : await engine.getRun(level.parent_run_id);
  }
  return pauses.filter(({ pipeline }) => names.has(pipeline));
}

/** The pauses that are all that the run waits for. The step that they hold has no record, so none is in progress. */
export async function pausesHolding(
  engine: Pick<Engine, "getRun">,
  run: RunRecord,
  pauses: readonly Pause[],
): Promise<Pause[]> {
  return run.status !== "waiting" || run.steps.some(isAtWork) ? [] : pausesOver(engine, run, pauses);
}

/** A group is in progress also while all of its remaining branches are held. */
function isAtWork({ status, executor }: StepRecord): boolean {
  return (status === "running" || status === "waiting") && executor !== "parallel" && executor !== "fan_out";
}
