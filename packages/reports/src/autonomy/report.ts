/** What a pipeline's approvals have earned. The texts are plain sentences, and each repeats what the numbers say. */
export interface AutonomyReport {
  readonly pipeline: string;
  /** One for each step that has `autonomy`. */
  readonly approvals: readonly ApprovalAutonomy[];
}

export interface ApprovalAutonomy {
  readonly step: string;
  readonly trust_of: string;
  readonly max_error: number;
  readonly certainty: number;
  readonly audit: number;
  /** The operator's switch. */
  readonly allowed: boolean;
  /** That of the first of `evidence`, unless there is none or the pipeline is in testing. */
  readonly state: AutonomyState;
  readonly headline: string;
  /** What happens to a case now, and what is still needed. */
  readonly summary: readonly string[];
  /** What else a reader should know, such as that the operator's switch is off. */
  readonly notes: readonly string[];
  readonly promise: string;
  readonly assumption: string;
  /** For the steps as they are now written, one for each agent and model. Earned ones first, then the latest used. */
  readonly evidence: readonly AutonomyEvidence[];
  /** Whether there are answers to set aside, those about earlier versions included. */
  readonly can_revoke: boolean;
  readonly withdrawals: number;
  readonly last_withdrawal: AutonomyWithdrawal | null;
}

export type EvidenceState = "learning" | "out_of_reach" | "earned" | "not_allowed";
export type AutonomyState = EvidenceState | "testing" | "no_answers" | "changed" | "withdrawn";

export interface AnswerCounts {
  readonly answers: number;
  readonly rejections: number;
}

export interface EvidenceFigures extends AnswerCounts {
  /** The agents and models that answered. Empty if the step names none. */
  readonly label: string;
  readonly since: string;
  readonly state: EvidenceState;
  /** The trust from which a case needs no person. Null until one is earned. */
  readonly threshold: number | null;
  readonly earned_at: string | null;
  /** About how many more answers like those so far earn it. Null if they never will. */
  readonly answers_needed: number | null;
  /** The same, if all of them are approvals. */
  readonly answers_needed_at_best: number | null;
  /** If it is out of reach, the lowest `max_error` that the answers earn today. */
  readonly supported_max_error: number | null;
  readonly approved_alone: number;
  /** Whether the latest audits have gone more than half of the way to a withdrawal. */
  readonly is_slipping: boolean;
  /** `unanswered` leaves out any that may still be open, so that it gives no audit away. */
  readonly audits: AnswerCounts & { readonly unanswered: number };
  /** The cases that went to a person only because the operator's switch was off. */
  readonly would_have_approved: AnswerCounts;
  /** Leaves out a threshold that has no answers below the next. */
  readonly thresholds: readonly ThresholdFigures[];
}

export interface AutonomyEvidence extends EvidenceFigures {
  readonly headline: string;
  readonly summary: readonly string[];
  /** What people have answered, and what has come of it. */
  readonly findings: readonly string[];
}

/** The answers at or above a trust. */
export interface ThresholdFigures extends AnswerCounts {
  readonly threshold: number;
  /** Their share of all the answers. */
  readonly coverage: number;
  /** The most that the error rate can be, at the approval's certainty. Null if they are too few to say. */
  readonly error_bound: number | null;
}

export interface AutonomyWithdrawal {
  readonly at: string;
  readonly cause: "audits" | "feedback" | "revoked";
  readonly reason: string;
  readonly by: string | null;
  readonly run_id: string | null;
  /** The reason, and whose doing it was. */
  readonly explanation: string;
}

export interface AutonomyRevocation {
  readonly pipeline: string;
  /** Empty if there was nothing to revoke. */
  readonly revoked: readonly { readonly step: string; readonly was_in_use: boolean; readonly answers: number }[];
  readonly message: string;
}
