// Page's CUSUM, which notices when the audits' error rate rises.

/** The error rate that counts as normal, as a share of the bound. One that is much nearer the bound is rarely earned. */
const NORMAL_SHARE = 0.8;
/** The rise that it is quickest to notice, as a factor on the odds of a rejection. */
const ODDS_RATIO = 3;

/** While the error rate is normal, a false alarm takes more than 100 audits on average. */
export const ALARM_LEVEL: number = Math.log(100);

export function nextCusum(sum: number, isRejected: boolean, maxError: number): number {
  const normal = NORMAL_SHARE * maxError;
  const logRatio = (isRejected ? Math.log(ODDS_RATIO) : 0) - Math.log(1 + (ODDS_RATIO - 1) * normal);
  return Math.max(0, sum + logRatio);
}
