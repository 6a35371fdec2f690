import type { Wait } from "@stepgate/core";
import type { Feedback, Pause, PipelineDefinition, RunLogEntry, RunRecord, StepRecord } from "@stepgate/engine";
import { pausesHolding } from "../../runs/pauses.js";
import { describeStake } from "../autonomy/stake.js";
import type { Progress } from "../parts/graph.js";
import { notFound, type Visit } from "../visit.js";

/** A run, arranged for drawing. */
export interface RunView extends Progress {
  readonly visit: Visit;
  readonly run: RunRecord;
  readonly definition: PipelineDefinition;
  readonly feedback: readonly Feedback[];
  /** The open ones, its children's too. */
  readonly waits: readonly Wait[];
  /** The pauses that it waits for, if it waits for nothing else. */
  readonly heldBy: readonly Pause[];
  /** What marking it incorrect does to autonomy, if that approved a part of it. */
  readonly stake: string | undefined;
}

export async function loadRun(visit: Visit, id: string): Promise<RunView> {
  const { engine } = visit;
  const [run, definition, feedback] = await Promise.all([
    engine.getRun(id),
    engine.getRunPipeline(id),
    engine.getFeedback(id),
  ]);
  if (!run || !definition) return notFound(`There is no run ${id}. Old runs may have been deleted.`);
  const waits = await engine.listWaits({ run_id: id, limit: engine.settings.limits.max_items });
  const steps = new Map(run.steps.map((step): [string, StepRecord] => [step.name, step]));
  const heldBy = await pausesHolding(engine, run, await engine.listPauses());
  const stake = await describeStake(engine, run);
  return {
    visit,
    run,
    definition,
    feedback,
    waits,
    heldBy,
    stake,
    steps,
    branches: groupBy(run.steps, ({ group }) => group),
  };
}

export function logByStep(entries: readonly RunLogEntry[]): ReadonlyMap<string, readonly RunLogEntry[]> {
  return groupBy(entries, ({ step }) => step);
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string | null): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === null) continue;
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}
