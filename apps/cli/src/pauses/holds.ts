import type { Engine, Pause, RunRecord } from "@stepgate/engine";
import { readFamily } from "../runs/read-tree.js";

/** The most waiting runs that are looked through, the newest first. */
const MAX_RUNS = 200;

/** The pauses that hold the run, or one below it. */
export async function findHolds(engine: Engine, id: string): Promise<Pause[]> {
  const pauses = await engine.listPauses();
  if (pauses.length === 0) return [];
  const { pausesHolding } = await import("@stepgate/server/internal");
  const holds = new Set<Pause>();
  for (const run of await readFamily(engine, id, "waiting"))
    for (const pause of await pausesHolding(engine, run, pauses)) holds.add(pause);
  return [...holds];
}

/** The runs that wait for nothing but the pause of this pipeline, or of all. */
export async function findHeldRuns(engine: Engine, pipeline: string | null): Promise<RunRecord[]> {
  const pauses = await engine.listPauses();
  if (!pauses.some((pause) => pause.pipeline === pipeline)) return [];
  const { pausesHolding } = await import("@stepgate/server/internal");
  const held: RunRecord[] = [];
  for (const { id } of await engine.listRuns({ status: "waiting", limit: MAX_RUNS })) {
    const run = await engine.getRun(id);
    const holds = run ? await pausesHolding(engine, run, pauses) : [];
    if (run && holds.length === 1 && holds[0]?.pipeline === pipeline) held.push(run);
  }
  return held;
}
