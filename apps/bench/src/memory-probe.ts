// Runs in a process of its own, with --expose-gc, and prints what it measured as JSON.
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "@stepgate/engine";
import { cpuMsOf, inScratchDirectory, median, timeJobs } from "./measure.js";
import { EVENT, openEngine, runToCompletion } from "./workload.js";

export interface Sample {
  readonly heapMb: number;
  readonly rssMb: number;
  readonly idleCpuMsPerSecond?: number;
}

const IDLE_SECONDS = 10;

async function sample(): Promise<Sample> {
  for (let round = 0; round < 3; round++) {
    globalThis.gc?.();
    await sleep(200);
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heapMb: (heapUsed + external) / 2 ** 20, rssMb: rss / 2 ** 20 };
}

async function idleSample(): Promise<Sample> {
  const memory = await sample();
  await sleep(IDLE_SECONDS * 1000);
  // V8 shrinks its heap once, some time after the load has ended. A median leaves that out.
  const seconds: number[] = [];
  while (seconds.length < 3 * IDLE_SECONDS) seconds.push(await cpuMsOf(() => sleep(1000)));
  return { ...memory, idleCpuMsPerSecond: median(seconds) };
}

async function finishedRuns(engine: Engine): Promise<Sample[]> {
  await timeJobs(10_000, 50, () => runToCompletion(engine));
  const first = await sample();
  await timeJobs(90_000, 50, () => runToCompletion(engine));
  return [first, await sample()];
}

async function waitingRuns(engine: Engine): Promise<Sample[]> {
  const park = async (): Promise<string> =>
    (await engine.waitForRun((await engine.start("wait", EVENT)).id, { until: "waiting" })).id;
  // The same code runs before both samples, so that neither pays for compiling it or for growing the heap.
  await timeJobs(3000, 50, async () => engine.cancel(await park()));
  await park();
  const one = await idleSample();
  await timeJobs(9999, 50, park);
  const { waiting } = await engine.workload();
  if (waiting !== 10_000) throw new Error(`${waiting} runs wait, and not 10,000.`);
  return [one, await idleSample()];
}

await inScratchDirectory(async (directory) => {
  const waits = process.argv[2] === "waiting";
  const engine = await openEngine(
    directory,
    waits ? ["{name: wait, steps: [{name: ask, executor: waiting}]}"] : undefined,
  );
  console.log(JSON.stringify(await (waits ? waitingRuns(engine) : finishedRuns(engine))));
  await engine.close();
});
