import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { getInsights } from "@stepgate/reports";
import { createServer } from "@stepgate/server";
import { withDatabase } from "./growth/database.js";
import { writeSteps } from "./insights/history.js";
import { inScratchDirectory, judge, median, scaled } from "./measure.js";
import { withPostgres } from "./peers/postgres.js";

const SMALL = Math.ceil(scaled(100_000) / 1000) * 1000;
const TURNS = 21;
const MOST_GROWTH = 2;
/** `pipeline-0` has no AI step, and so nothing for the queue to find. */
const PATHS = [
  "/ui/insights",
  "/ui/insights?team=payments",
  "/ui/insights?pipeline=pipeline-3&team=payments",
  "/ui/insights?pipeline=pipeline-0",
  "/insights",
];

/** Gives the milliseconds that a request took. */
type Timer = (path: string) => Promise<number>;
type Place = Parameters<typeof withDatabase>[0];

/** What the Insights page costs when its period holds ten times the steps. */
export async function benchmarkInsights(): Promise<void> {
  await inScratchDirectory(async (directory) => {
    await compare("SQLite", { directory });
    await withPostgres((postgresUrl) => compare("PostgreSQL", { directory, postgresUrl }));
  });
}

function compare(backend: string, place: Place): Promise<void> {
  console.log(`${backend}, ${SMALL} steps and then ${SMALL * 10}`);
  return withHistory(place, SMALL, (small) =>
    withHistory(place, SMALL * 10, async (large) => {
      for (const path of PATHS) {
        const pairs: [number, number][] = [];
        while (pairs.length < TURNS) pairs.push([await small(path), await large(path)]);
        const [before, after] = [median(pairs.map(([ms]) => ms)), median(pairs.map(([, ms]) => ms))];
        const figure = `${before.toFixed(1)} ms to ${after.toFixed(1)} ms, ${(after / before).toFixed(2)}x`;
        judge(`GET ${path}`, figure, `at most ${MOST_GROWTH}x`, after / before <= MOST_GROWTH);
      }
    }),
  );
}

function withHistory(place: Place, steps: number, use: (time: Timer) => Promise<void>): Promise<void> {
  return withDatabase(place, async ({ url }) => {
    await writeSteps(url, steps);
    const engine = await createEngine({
      config: { database: { url }, pipeline_config_dir: place.directory },
      packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
      executors: [],
      runs: "own",
    });
    const server = await createServer(engine);
    try {
      const began = performance.now();
      const insights = await getInsights(engine);
      const ms = performance.now() - began;
      const shown = insights.steps.reduce((sum, { count }) => sum + count, 0);
      if (shown !== steps) throw new Error(`The period should hold all ${steps} steps, and holds ${shown}.`);
      console.log(
        `        Counting ${steps} steps, once: ${(ms / 1000).toFixed(1)} s, ${((ms * 1000) / steps).toFixed(0)} µs a step`,
      );
      await use(async (path) => {
        const asked = performance.now();
        const reply = await server.fetch(new Request(`http://localhost${path}`));
        const text = await reply.text();
        if (reply.status !== 200 || !text.includes("step-9")) throw new Error(`${path} gave: ${text.slice(0, 200)}`);
        return performance.now() - asked;
      });
    } finally {
      await server.close();
      await engine.close();
    }
  });
}
