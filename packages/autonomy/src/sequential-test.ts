import { THRESHOLDS } from "./terms.js";

// A test that stays valid although it is looked at after every answer. Its evidence is a likelihood ratio, averaged over
// error rates below the bound. If the true rate is above the bound, Ville's inequality says that the evidence ever
// reaches 1/risk with a probability of at most risk.

export type Counts = { readonly answers: number; readonly rejections: number };

/** The error rates that are weighed against the bound, as shares of it. */
const RIVALS = [0, 0.2, 0.4, 0.6, 0.8];
const MOST_ANSWERS = 1_000_000;

/** The logarithm of the evidence that the error rate is below `maxError`. */
export function logEvidence({ answers, rejections }: Counts, maxError: number): number {
  const logs = RIVALS.map(
    (share) =>
      (rejections > 0 ? rejections * Math.log(share) : 0) +
      (answers - rejections) * Math.log((1 - share * maxError) / (1 - maxError)),
  );
  const largest = Math.max(...logs);
  return largest + Math.log(logs.reduce((sum, log) => sum + Math.exp(log - largest), 0) / logs.length);
}

/**
 * The logarithm of the evidence that earns a threshold. The thresholds share the risk. So do the attempts between
 * withdrawals, which get 1/2, 1/6, 1/12 and so on, and together never more than all of it.
 */
export function logEvidenceNeeded(certainty: number, withdrawals: number): number {
  return Math.log((THRESHOLDS.length * (withdrawals + 1) * (withdrawals + 2)) / (1 - certainty));
}

/** Whether the counts show that the error rate is below `maxError`. Those whose own rate is not below it never do. */
export function isEnough(counts: Counts, maxError: number, needed: number): boolean {
  return counts.rejections < maxError * counts.answers && logEvidence(counts, maxError) >= needed;
}

/** The lowest `max_error` for which these counts are enough, or null. The evidence rises with it, so bisection finds it. */
export function errorBound(counts: Counts, needed: number): number | null {
  let [low, high] = [0, 0.999];
  if (!isEnough(counts, high, needed)) return null;
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (isEnough(counts, middle, needed)) high = middle;
    else low = middle;
  }
  return high;
}

/** How many more answers it takes if this share of them are rejections. Null if a million would not do. */
export function answersToGo(counts: Counts, rate: number, maxError: number, needed: number): number | null {
  // The logarithm of the evidence is convex in `more`, so from below the bar it crosses it once at most.
  const suffices = (more: number): boolean =>
    isEnough({ answers: counts.answers + more, rejections: counts.rejections + more * rate }, maxError, needed);
  if (suffices(0)) return 0;
  if (!suffices(MOST_ANSWERS)) return null;
  let [low, high] = [0, MOST_ANSWERS];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (suffices(middle)) high = middle;
    else low = middle;
  }
  return high;
}
