import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { createServer } from "@stepgate/server";
import { withDatabase } from "./growth/database.js";
import { inScratchDirectory, judge, median, scaled } from "./measure.js";
import { withPostgres } from "./peers/postgres.js";
import { writeHistory } from "./search/history.js";

const SMALL = Math.max(scaled(100_000), 20_000);
const TURNS = 41;
const MOST_GROWTH = 2;

/** The query, with the number of runs that it must give. `{middle}` and `{nearEnd}` stand for cursors. */
const INDEXED: readonly (readonly [query: string, runs: number])[] = [
  ["label=service=service-7", 50],
  ["label=host=rare", 50],
  ["label=service=unknown", 0],
  ["label=env=prod&label=service=service-7", 50],
  ["label=env=prod&label=service=unknown", 0],
  ["label=service=service-7&until=30d", 50],
  ["label=service=service-7&cursor={middle}", 50],
  ["since=7d", 50],
  ["until=80d", 50],
  ["since=46d&until=45d", 50],
  ["pipeline=pipeline-3&status=failed&until=45d", 50],
  ["", 50],
  ["cursor={middle}", 50],
  ["cursor={nearEnd}", 50],
  ["status=failed&cursor={middle}", 50],
  ["status=waiting", 0],
  ["stage=testing", 0],
];
/** No index holds these: text, and two common values that never meet. They are slow, so they take fewer turns. */
const SCANS: typeof INDEXED = [
  ["q=service-7 is", 50],
  ["q=nowhere", 0],
  ["label=env=prod&label=env=staging", 0],
];

/** Gives the milliseconds that a request took. */
type Timer = (query: string, runs: number) => Promise<number>;
type Place = Parameters<typeof withDatabase>[0];

/** What a request for a page of runs costs when the history is ten times as long. */
export async function benchmarkSearch(): Promise<void> {
  await inScratchDirectory(async (directory) => {
    await compare("SQLite", { directory });
    await withPostgres((postgresUrl) => compare("PostgreSQL", { directory, postgresUrl }));
  });
}

function compare(backend: string, place: Place): Promise<void> {
  return withHistory(place, SMALL, (small) =>
    withHistory(place, SMALL * 10, async (large) => {
      console.log(`${backend}, ${SMALL} runs and then ${SMALL * 10}`);
      for (const one of [...INDEXED, ...SCANS]) {
        const isJudged = !one[0].startsWith("q=");
        const pairs: [number, number][] = [];
        while (pairs.length < (INDEXED.includes(one) ? TURNS : 3))
          pairs.push([await small(...one), await large(...one)]);
        const [before, after] = [median(pairs.map(([ms]) => ms)), median(pairs.map(([, ms]) => ms))];
        const figure = `${before.toFixed(2)} ms to ${after.toFixed(2)} ms, ${(after / before).toFixed(2)}x`;
        if (isJudged) judge(`GET /runs?${one[0]}`, figure, `at most ${MOST_GROWTH}x`, after / before <= MOST_GROWTH);
        else console.log(`        GET /runs?${one[0]}: ${figure}`);
      }
    }),
  );
}

function withHistory(place: Place, size: number, use: (time: Timer) => Promise<void>): Promise<void> {
  return withDatabase(place, async ({ url }) => {
    const { middle, nearEnd } = await writeHistory(url, size);
    const engine = await createEngine({
      config: { database: { url }, pipeline_config_dir: place.directory },
      packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
      executors: [],
      runs: "own",
    });
    const server = await createServer(engine);
    try {
      await use(async (query, expected) => {
        const address = `http://localhost/runs?${query.replace("{middle}", middle).replace("{nearEnd}", nearEnd)}`;
        const began = performance.now();
        const text = await (await server.fetch(new Request(address))).text();
        const ms = performance.now() - began;
        if (JSON.parse(text).runs?.length !== expected)
          throw new Error(`${address} should give ${expected} runs, and gave: ${text.slice(0, 200)}`);
        return ms;
      });
    } finally {
      await server.close();
      await engine.close();
    }
  });
}
