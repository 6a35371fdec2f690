import { inScratchDirectory, judge, median, scaled } from "./measure.js";
import { compareStarts, judgeSpeed, resultOf, speedsOf } from "./peers/compare.js";
import { installPeers } from "./peers/install.js";
import { withPostgres } from "./peers/postgres.js";
import { type Entrant, type Result, race } from "./peers/race.js";
import { printResults } from "./peers/report.js";

const ROUNDS = scaled(5);
const TARGETS: Readonly<Record<string, number>> = { "W1 at 1": 1.5, "W1 at 50": 7, "W2 at 1": 1.5, "W2 at 50": 3 };
const DBOS_TARGET = 2.5;

const ON_SQLITE: readonly Entrant[] = [
  { name: "Stepgate, SQLite", engine: "stepgate" },
  { name: "LangGraph.js", engine: "langgraph" },
  { name: "OpenWorkflow", engine: "openworkflow" },
];

/** Stepgate beside the other durable engines for Node, in one run. */
export async function benchmarkPeers(): Promise<void> {
  const results = await raceWithDbos(ON_SQLITE);
  if (!results) return;
  const ours = resultOf(results, "Stepgate, SQLite");
  const peers = results.filter(({ engine }) => engine !== "stepgate");
  for (const [label, target] of Object.entries(TARGETS)) {
    const speed = (result: Result): number => median(speedsOf(result, label));
    const fastest = peers.reduce((best, peer) => (speed(peer) > speed(best) ? peer : best));
    judgeSpeed(`${label} against the fastest peer, ${fastest.name}`, label, [ours, fastest], target);
  }
  judgeAgainstDbos(results);
  const { ratio, figure } = compareStarts([ours, resultOf(results, "LangGraph.js")]);
  judge("Process start to first finished run against LangGraph.js", figure, "at most 0.5x", ratio <= 0.5);
}

/** The PostgreSQL part of `peers` alone. */
export async function benchmarkDbos(): Promise<void> {
  const results = await raceWithDbos([]);
  if (results) judgeAgainstDbos(results);
}

/** Gives nothing if it is skipped. */
async function raceWithDbos(others: readonly Entrant[]): Promise<Result[] | undefined> {
  if (process.env.CI) {
    console.log("Skipping the peers: they are never installed when CI is set.");
    return undefined;
  }
  const results = await withPostgres(async (postgresUrl) => {
    const peers = await installPeers();
    const entrants: Entrant[] = [
      ...others,
      { name: "Stepgate, PostgreSQL", engine: "stepgate", postgresUrl },
      { name: "DBOS", engine: "dbos", postgresUrl },
    ];
    return inScratchDirectory((scratch) => race(entrants, peers, scratch, ROUNDS));
  });
  printResults(results);
  return results;
}

function judgeAgainstDbos(results: readonly Result[]): void {
  const match = [resultOf(results, "Stepgate, PostgreSQL"), resultOf(results, "DBOS")] as const;
  judgeSpeed("W1 at 50 on PostgreSQL against DBOS", "W1 at 50", match, DBOS_TARGET);
}
