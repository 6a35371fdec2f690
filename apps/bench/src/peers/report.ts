import { judge, median, SCALE } from "../measure.js";
import { STEPS } from "../workload.js";
import { CASES, type Result, ROUNDS, STARTS } from "./race.js";

const TARGETS: Readonly<Record<string, number>> = { "W1 at 1": 1.5, "W1 at 50": 7, "W2 at 1": 1.5, "W2 at 50": 3 };
const LABELS = CASES.map(({ workload, concurrency }) => `${workload} at ${concurrency}`);

export function printResults(results: readonly Result[]): void {
  console.log(
    `\nSteps a second by concurrency, in runs of ${STEPS} steps. Medians of ${ROUNDS} rounds and ${STARTS} starts.`,
  );
  if (SCALE < 1) console.log("BENCH_SCALE is below 1, so these figures only show that the benchmark works.");
  console.log();
  printTable([
    ["Engine", ...LABELS, "Start to first finished run"],
    ...results.map(({ name, speeds, startSeconds }) => [
      name,
      ...speeds.map((samples) => median(samples).toFixed(0)),
      `${median(startSeconds).toFixed(2)} s`,
    ]),
  ]);
  printTable([
    ["Engine", "Version", "Durability", "Finished runs in its database"],
    ...results.map(({ name, version, durability, finishedRuns }) => [name, version, durability, String(finishedRuns)]),
  ]);
}

export function judgeResults(results: readonly Result[]): void {
  const find = (engine: Result["engine"], onPostgres: boolean): Result => {
    const found = results.find((result) => result.engine === engine && Boolean(result.postgresUrl) === onPostgres);
    if (!found) throw new Error(`There is no result for ${engine}.`);
    return found;
  };
  const ours = find("stepgate", false);
  const peers = results.filter(({ engine }) => engine !== "stepgate");
  for (const [label, target] of Object.entries(TARGETS)) {
    const speed = (result: Result): number => median(speedsOf(result, label));
    const fastest = peers.reduce((best, peer) => (speed(peer) > speed(best) ? peer : best));
    judgeSpeed(`${label} against the fastest peer, ${fastest.name}`, label, [ours, fastest], target);
  }
  judgeSpeed("W1 at 50 on PostgreSQL against DBOS", "W1 at 50", [find("stepgate", true), find("dbos", true)], 2);
  const { ratio, figure } = compare(ours.startSeconds, find("langgraph", false).startSeconds);
  judge("Process start to first finished run against LangGraph.js", figure, "at most 0.5x", ratio <= 0.5);
}

function speedsOf({ speeds }: Result, label: string): readonly number[] {
  return speeds[LABELS.indexOf(label)] ?? [];
}

function judgeSpeed(measure: string, label: string, [ours, peer]: [Result, Result], target: number): void {
  const { ratio, figure } = compare(speedsOf(ours, label), speedsOf(peer, label));
  judge(measure, figure, `${target}x`, ratio >= target);
}

/** Each sample is set against the peer's from the same round. */
function compare(ours: readonly number[], theirs: readonly number[]): { ratio: number; figure: string } {
  const ratios = ours.map((sample, round) => sample / (theirs[round] ?? Number.NaN));
  const ratio = median(ratios);
  const [least, most] = [Math.min(...ratios).toFixed(2), Math.max(...ratios).toFixed(2)];
  return { ratio, figure: `${ratio.toFixed(2)}x, from ${least} to ${most}` };
}

/** In Markdown, to be pasted into the docs. */
function printTable([header = [], ...rows]: readonly (readonly string[])[]): void {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |\n`;
  console.log([header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join(""));
}
