// People may take longer to say no than to say yes. The answers so far would then look better than the cases are, so a
// case that is still open counts as a rejection until it is answered or times out.

/** The open cases of one band that time out at about the same time. */
export type OpenCases = { readonly band: number; readonly deadline: string; readonly count: number };

const LONGEST_MS = 366 * 24 * 3_600_000;

/** It is rounded up to a quarter of the timeout, so that any number of open cases share a few deadlines. */
export function deadlineOf(at: string, timeoutSeconds: number): string {
  const timeout = Math.min(LONGEST_MS, Math.ceil(timeoutSeconds * 1000));
  const unit = Math.ceil(timeout / 4);
  return new Date(Math.ceil((Date.parse(at) + timeout) / unit) * unit).toISOString();
}

/** Adds or takes away one case, and forgets those that have timed out. */
export function withOpenCases(open: readonly OpenCases[], change: OpenCases, at: string): OpenCases[] {
  const same = open.find(({ band, deadline }) => band === change.band && deadline === change.deadline);
  const changed = { ...change, count: (same?.count ?? 0) + change.count };
  return [...open.filter((cases) => cases !== same), changed].filter(
    ({ count, deadline }) => count > 0 && deadline > at,
  );
}

/** Those at or above a threshold, given by its index. */
export function countOpen(open: readonly OpenCases[], from: number, at: string): number {
  return open.reduce((sum, { band, deadline, count }) => sum + (band >= from && deadline > at ? count : 0), 0);
}
