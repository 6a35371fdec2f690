/** What an approval's `autonomy` promises. */
export type Terms = {
  /** The greatest share of the cases approved with no person that a person would have rejected. */
  readonly max_error: number;
  /** The least probability that the promise holds. */
  readonly certainty: number;
  /** The share of cases that still go to a person. */
  readonly audit: number;
};

export const DEFAULT_TERMS: Omit<Terms, "max_error"> = { certainty: 0.95, audit: 0.1 };

/** The trust thresholds that can be earned. They are fixed, because one chosen after seeing the answers proves nothing. */
export const THRESHOLDS: readonly number[] = [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99];

/** The index of the highest threshold that this trust reaches, or -1. */
export function bandOf(trust: number): number {
  return THRESHOLDS.findLastIndex((threshold) => trust >= threshold);
}
