import { type DailyTotals, type Histogram, sumTotals, type Totals } from "@stepgate/engine";

/** Of some runs, or of some steps. */
export interface Figures {
  /** How many ended. Replays are left out of all but the tokens and the cost. */
  readonly count: number;
  /** By status. */
  readonly outcomes: Totals["outcomes"];
  readonly duration: Times | null;
  readonly tokens: number;
  /** Null if models were used and none had a price. With `unpriced_steps` above 0, the true cost is higher. */
  readonly cost_usd: number | null;
  readonly unpriced_steps: number;
  /** People gave the first two. `automatic` ones were approved by autonomy, and `expired` ones timed out. */
  readonly approvals: Required<Totals["approvals"]>;
  /** Of the approvals that people answered, whichever way. */
  readonly time_to_approve: Times | null;
}

/** The median and the 95th percentile are estimates, within 20%. */
export interface Times {
  readonly median_ms: number;
  readonly p95_ms: number;
  readonly mean_ms: number;
  readonly max_ms: number;
}

export function figuresOf(rows: readonly DailyTotals[]): Figures {
  const { outcomes, durations, tokens, cost_usd, priced, unpriced, approvals, answer_times } = sumTotals(
    rows.map(({ totals }) => totals),
  );
  const byCount = Object.entries(outcomes).sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b));
  return {
    count: sumOf(Object.values(outcomes)),
    outcomes: Object.fromEntries(byCount),
    duration: timesOf(durations),
    tokens,
    cost_usd: unpriced > 0 && priced === 0 ? null : Number(cost_usd.toFixed(9)),
    unpriced_steps: unpriced,
    approvals: { approved: 0, rejected: 0, automatic: 0, expired: 0, ...approvals },
    time_to_approve: timesOf(answer_times),
  };
}

function timesOf(histogram: Histogram | undefined): Times | null {
  if (!histogram) return null;
  const count = sumOf(histogram.counts);
  return {
    median_ms: timeAtRank(histogram, Math.ceil(count * 0.5), count),
    p95_ms: timeAtRank(histogram, Math.ceil(count * 0.95), count),
    mean_ms: Math.round(histogram.sum / count),
    max_ms: histogram.max,
  };
}

/** The shortest has the rank 1. The times in a bucket are taken to be spread evenly over it. */
function timeAtRank({ min, max, first, counts }: Histogram, rank: number, count: number): number {
  if (rank === 1) return min;
  if (rank === count) return max;
  let left = rank;
  for (const [index, inBucket] of counts.entries()) {
    if (left <= inBucket) {
      const estimate = 2 ** ((first + index + (left - 0.5) / inBucket) / 4) - 1;
      return Math.min(max, Math.max(min, Math.round(estimate)));
    }
    left -= inBucket;
  }
  return max;
}

function sumOf(counts: readonly number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}
