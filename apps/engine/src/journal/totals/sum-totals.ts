import type { Histogram, Totals } from "../../api/totals.js";

export const NO_TOTALS: Totals = { outcomes: {}, tokens: 0, cost_usd: 0, priced: 0, unpriced: 0, approvals: {} };

/** Adds totals up, for example those of several days. */
export function sumTotals(parts: readonly Totals[]): Totals {
  const [outcomes, approvals]: [Record<string, number>, Record<string, number>] = [{}, {}];
  const [durations, answerTimes]: [Histogram[], Histogram[]] = [[], []];
  let [tokens, cost_usd, priced, unpriced] = [0, 0, 0, 0];
  for (const part of parts) {
    addCounts(outcomes, part.outcomes);
    addCounts(approvals, part.approvals);
    if (part.durations) durations.push(part.durations);
    if (part.answer_times) answerTimes.push(part.answer_times);
    tokens += part.tokens;
    cost_usd += part.cost_usd;
    priced += part.priced;
    unpriced += part.unpriced;
  }
  const times = { durations: sumHistograms(durations), answer_times: sumHistograms(answerTimes) };
  return { outcomes, tokens, cost_usd, priced, unpriced, approvals, ...times };
}

/** Of one time. A clock that was set back gives 0. */
export function histogramOf(milliseconds: number | null): Histogram | undefined {
  if (milliseconds === null || !Number.isFinite(milliseconds)) return undefined;
  const time = Math.max(0, Math.round(milliseconds));
  return { sum: time, min: time, max: time, first: Math.floor(4 * Math.log2(time + 1)), counts: [1] };
}

function addCounts(sums: Record<string, number>, counts: Readonly<Record<string, number>>): void {
  for (const key in counts) sums[key] = (sums[key] ?? 0) + (counts[key] ?? 0);
}

function sumHistograms(parts: readonly Histogram[]): Histogram | undefined {
  if (parts.length === 0) return undefined;
  let [sum, min, max, first, end] = [0, Infinity, 0, Infinity, 0];
  for (const part of parts) {
    sum += part.sum;
    min = Math.min(min, part.min);
    max = Math.max(max, part.max);
    first = Math.min(first, part.first);
    end = Math.max(end, part.first + part.counts.length);
  }
  const counts = new Array<number>(end - first).fill(0);
  for (const part of parts)
    for (let from = 0, to = part.first - first; from < part.counts.length; from++, to++)
      counts[to] = (counts[to] ?? 0) + (part.counts[from] ?? 0);
  return { sum, min, max, first, counts };
}
