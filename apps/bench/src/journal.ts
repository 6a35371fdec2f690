import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { inScratchDirectory, judge, median, timeJobs } from "./measure.js";
import { openEngine, runToCompletion, STEPS } from "./workload.js";

const PAIRS = 11;
const CASES = [
  { concurrency: 1, runs: 200, target: 0.4 },
  { concurrency: 50, runs: 1000, target: 2 },
];

/** The engine against raw SQLite with one commit a step. Disk speed drifts, so each sample has a baseline of its own. */
export function benchmarkJournal(): Promise<void> {
  return inScratchDirectory(async (directory) => {
    const engine = await openEngine(directory);
    const raw = new DatabaseSync(join(directory, "raw.db"));
    raw.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (run INTEGER, step INTEGER, output TEXT)",
    );
    const insert = raw.prepare("INSERT INTO steps VALUES (?, ?, ?)");
    let rawRuns = 0;
    const rawRun = async (): Promise<void> => {
      const run = rawRuns++;
      for (let step = 0; step < STEPS; step++)
        insert.run(run, step, JSON.stringify(await Promise.resolve({ confidence: 0.9, summary: "db after 0.9" })));
    };
    await timeJobs(1000, 50, () => runToCompletion(engine));
    await timeJobs(200, 1, rawRun);

    for (const { concurrency, runs, target } of CASES) {
      const pairs: { ours: number; baseline: number }[] = [];
      for (let pair = 0; pair < PAIRS; pair++) {
        const baseline = (200 * STEPS) / (await timeJobs(200, concurrency, rawRun));
        pairs.push({
          baseline,
          ours: (runs * STEPS) / (await timeJobs(runs, concurrency, () => runToCompletion(engine))),
        });
      }
      const ratio = median(pairs.map(({ ours, baseline }) => ours / baseline));
      const speeds = `${median(pairs.map(({ ours }) => ours)).toFixed(0)} against ${median(pairs.map(({ baseline }) => baseline)).toFixed(0)} steps/s`;
      judge(
        `Against raw SQLite at concurrency ${concurrency}`,
        `${ratio.toFixed(2)}x, ${speeds}`,
        `${target}x`,
        ratio >= target,
      );
    }
    raw.close();
    await engine.close();
  });
}
