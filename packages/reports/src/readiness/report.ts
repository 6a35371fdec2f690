import type { Stage } from "@stepgate/core";
import type { CalibrationBin, ReadinessCriteria } from "@stepgate/engine";

export type Tiers = NonNullable<ReadinessCriteria>;
export type TierName = keyof Tiers;
export type Criteria<Name extends TierName> = NonNullable<Tiers[Name]>;

export type TierVerdict = "pass" | "fail" | "insufficient_data";

export interface Readiness {
  readonly pipeline: string;
  /** The stage whose runs are the evidence. */
  readonly stage: Stage;
  /** The worst of its steps', if there are criteria and they could be read. Only `pass` means ready. */
  readonly verdict: TierVerdict | "no_criteria" | "invalid_criteria";
  readonly summary: string;
  /** What is wrong with the criteria, or the errors of a file whose last good version is in force. */
  readonly mistakes: readonly { readonly file: string; readonly line: number; readonly message: string }[];
  /** How many of the pipeline's latest runs are looked through. */
  readonly run_limit: number;
  readonly steps: readonly StepReadiness[];
  /** The steps and groups that have no criteria. */
  readonly unjudged: readonly string[];
}

export interface StepReadiness {
  /** A step, a group, or `group/branch`. */
  readonly step: string;
  readonly verdict: TierVerdict;
  readonly tiers: readonly TierReadiness[];
  /** The runs that were read, whatever their config, and those of them in which it or one of its branches failed. */
  readonly runs: number;
  readonly failed: number;
  /** That of its latest call, or of each branch's. */
  readonly models: readonly string[];
  /** The failures and the models in words, which no verdict shows. */
  readonly notes: readonly string[];
}

interface Judged<Name extends TierName, Evidence> {
  readonly tier: Name;
  readonly verdict: TierVerdict;
  readonly criteria: Criteria<Name>;
  readonly evidence: Evidence;
  /** What the evidence shows, in words. */
  readonly finding: string;
  /** What it would take to pass. Null if it does. */
  readonly needed: string | null;
}

export interface Band extends CalibrationBin {
  /** The step or the branch whose labels these are. */
  readonly step: string;
  readonly verdict: TierVerdict;
}

export type TierReadiness =
  | Judged<"operational", { readonly runs: number; readonly acceptable: number }>
  | Judged<"confidence", { readonly runs: number; readonly mean: number | null }>
  | Judged<"accuracy", { readonly marked: number; readonly human_marked: number; readonly mean: number | null }>
  | Judged<"calibration", { readonly bands: readonly Band[]; readonly shared: number }>;

/** A failure outweighs a lack of evidence. */
export function worstOf(parts: readonly { readonly verdict: TierVerdict }[]): TierVerdict {
  const has = (wanted: TierVerdict): boolean => parts.some(({ verdict }) => verdict === wanted);
  return has("fail") ? "fail" : has("insufficient_data") || parts.length === 0 ? "insufficient_data" : "pass";
}
