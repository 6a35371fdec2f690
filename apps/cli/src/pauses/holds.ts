import type { Pause, RunRecord } from "@stepgate/engine";
import type { Client } from "../client/client.js";
import { readFamily } from "../runs/read-tree.js";

/** The most waiting runs that are looked through, the newest first. */
const MAX_RUNS = 200;

/** The pauses that hold the run, or one below it. */
export async function findHolds(client: Client, id: string): Promise<Pause[]> {
  const pauses = await client.listPauses();
  if (pauses.length === 0) return [];
  const { pausesHolding } = await import("@stepgate/server/internal");
  const holds = new Set<Pause>();
  for (const run of await readFamily(client, id, "waiting"))
    for (const pause of await pausesHolding(client, run, pauses)) holds.add(pause);
  return [...holds];
}

/** The runs that wait for nothing but the pause of this pipeline, or of all. */
export async function findHeldRuns(client: Client, pipeline: string | null): Promise<RunRecord[]> {
  const pauses = await client.listPauses();
  if (!pauses.some((pause) => pause.pipeline === pipeline)) return [];
  const { pausesHolding } = await import("@stepgate/server/internal");
  const held: RunRecord[] = [];
  for (const { id } of await client.listRuns({ status: "waiting", limit: MAX_RUNS })) {
    const run = await client.getRun(id);
    const holds = run ? await pausesHolding(client, run, pauses) : [];
    if (run && holds.length === 1 && holds[0]?.pipeline === pipeline) held.push(run);
  }
  return held;
}
