import type { ReplayResult, ReplaySample, ReplayTotals, SideTotals } from "./report.js";

type Pair = Readonly<Record<"old" | "new", ReplayResult>>;

export function totalsOf(samples: readonly ReplaySample[]): ReplayTotals {
  const pairs = samples.flatMap((sample): Pair[] =>
    sample.changed !== null && sample.old && sample.new ? [{ old: sample.old, new: sample.new }] : [],
  );
  const unfinished = samples.filter(({ new: result }) => result?.verdict === null && result.status !== "cancelled");
  return {
    samples: samples.length,
    compared: pairs.length,
    changed: samples.filter(({ changed }) => changed).length,
    unfinished: unfinished.length,
    not_replayed: samples.filter(({ new: result }) => result === null || result.status === "cancelled").length,
    old: sideTotals(pairs, "old"),
    new: sideTotals(pairs, "new"),
  };
}

function sideTotals(pairs: readonly Pair[], side: keyof Pair): SideTotals {
  const results = pairs.map((pair) => pair[side]);
  // A side that failed on the hard cases must not get the better mean for it.
  const answered = pairs.filter((pair) => pair.old.trust !== null && pair.new.trust !== null).map((pair) => pair[side]);
  const mean = (key: "confidence" | "trust"): number | null =>
    answered.length === 0 ? null : round(sum(answered.map((result) => result[key] ?? 0)) / answered.length);
  const count = (key: "verdict" | "label", value: string): number =>
    results.filter((result) => result[key] === value).length;
  const costs = results.flatMap(({ cost_usd }) => cost_usd ?? []);
  return {
    passed: count("verdict", "passed"),
    tripped: count("verdict", "tripped"),
    stopped: count("verdict", "stopped"),
    failed: count("verdict", "failed"),
    skipped: count("verdict", "skipped"),
    mean_confidence: mean("confidence"),
    mean_trust: mean("trust"),
    labels: {
      correct: count("label", "correct"),
      partial: count("label", "partial"),
      incorrect: count("label", "incorrect"),
    },
    cost_usd: costs.length === 0 ? null : round(sum(costs)),
    unpriced_steps: sum(results.map(({ unpriced_steps }) => unpriced_steps)),
    tokens: sum(results.map(({ tokens }) => tokens)),
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function round(value: number): number {
  return Number(value.toFixed(9));
}
