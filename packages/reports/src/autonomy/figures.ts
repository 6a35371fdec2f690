import { ALARM_LEVEL, type Counts, type Evidence, progressOf, type Terms, withThreshold } from "@stepgate/autonomy";
import type { Approval } from "./approvals.js";
import type { EvidenceFigures, ThresholdFigures } from "./report.js";

/** The highest `max_error` that a pipeline may have. */
const MOST_ERROR = 0.5;

export function totalOf(versions: readonly Evidence[]): Counts {
  const all = versions.flatMap(({ bands, below }) => [...bands, below]);
  const sum = (key: keyof Counts): number => all.reduce((total, counts) => total + counts[key], 0);
  return { answers: sum("answers"), rejections: sum("rejections") };
}

/** `open` is how many of the approval's cases are waiting for a person. */
export function figuresOf(
  evidence: Evidence,
  { terms, allowed }: Approval,
  withdrawals: number,
  open: number,
): EvidenceFigures {
  const { version, since, earned, approved_alone, would_have_approved } = evidence;
  const { drawn, ...audits } = evidence.audits;
  const progress = progressOf(evidence, terms, withdrawals);
  const thresholds = progress.thresholds.filter((_, band) => evidence.bands[band]?.answers);
  const isOutOfReach = !earned && progress.answers_needed === null;
  return {
    label: version.label,
    since,
    state: earned ? (allowed ? "earned" : "not_allowed") : isOutOfReach ? "out_of_reach" : "learning",
    ...totalOf([evidence]),
    threshold: earned?.threshold ?? null,
    earned_at: earned?.at ?? null,
    answers_needed: earned ? 0 : progress.answers_needed,
    answers_needed_at_best: earned ? 0 : progress.answers_needed_at_best,
    supported_max_error: isOutOfReach ? supportedError(evidence, thresholds, terms, withdrawals) : null,
    approved_alone,
    is_slipping: earned !== null && evidence.cusum > ALARM_LEVEL / 2,
    audits: { ...audits, unanswered: Math.max(0, drawn - audits.answers - open) },
    would_have_approved,
    thresholds,
  };
}

/** A bound alone does not earn a threshold, so each is tried as the terms. */
function supportedError(
  evidence: Evidence,
  thresholds: readonly ThresholdFigures[],
  terms: Terms,
  withdrawals: number,
): number | null {
  const bounds = thresholds.map(({ error_bound }) => Math.ceil((error_bound ?? 1) * 100) / 100).sort((a, b) => a - b);
  const isEarned = (max_error: number): boolean =>
    max_error <= MOST_ERROR &&
    withThreshold({ ...evidence, open: [] }, { ...terms, max_error }, withdrawals, "").earned !== null;
  return bounds.find(isEarned) ?? null;
}
