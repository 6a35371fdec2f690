import type { Stage } from "@stepgate/core";
import type { TimeFilter } from "./queries.js";
import type { StepStatus } from "./records.js";

/** It covers each UTC day that the times touch. `until` defaults to today, and `since` to 30 days before `until`. */
export interface TotalsFilter extends TimeFilter {
  readonly stage: Stage;
  readonly pipeline?: string;
  readonly team?: string;
  /** How many of the AI steps with no mark to list. Default 0. */
  readonly unmarked?: number;
}

export interface PeriodTotals {
  readonly first_day: string;
  readonly last_day: string;
  /** The oldest day first. */
  readonly rows: readonly DailyTotals[];
  /** The newest first. */
  readonly unmarked: readonly UnmarkedStep[];
  /** False while a long-lived engine is still counting a backlog, as after an upgrade. */
  readonly is_complete: boolean;
}

/** Of the runs that ended on one day, or of one step of theirs. */
export interface DailyTotals {
  readonly day: string;
  readonly pipeline: string;
  readonly team: string | null;
  /** Null for the runs as a whole. The branches of a fan-out share the name `group/*`. */
  readonly step: string | null;
  readonly model: string | null;
  readonly totals: Totals;
}

/** A run's leave out its children, which have their own. Copied steps add nothing, and a replay adds only its usage. */
export interface Totals {
  readonly outcomes: Readonly<Partial<Record<StepStatus, number>>>;
  readonly durations?: Histogram;
  readonly tokens: number;
  /** Of the steps that had a price. */
  readonly cost_usd: number;
  /** How many steps have a cost, and how many used a model that is not in it. A step can be both. */
  readonly priced: number;
  readonly unpriced: number;
  /** An `automatic` one was settled as it was opened, with no votes. */
  readonly approvals: Readonly<Partial<Record<"approved" | "rejected" | "automatic" | "expired", number>>>;
  /** How long the approvals that people answered were open. */
  readonly answer_times?: Histogram;
}

/** Times in whole milliseconds. Bucket `n` holds those with `floor(4 * log2(ms + 1)) = n`. */
export interface Histogram {
  readonly sum: number;
  readonly min: number;
  readonly max: number;
  /** The number of the bucket that `counts` begins with. */
  readonly first: number;
  readonly counts: readonly number[];
}

/** A step that got a result from a model or an agent. Neither it nor its run has feedback. */
export interface UnmarkedStep {
  readonly run_id: string;
  readonly step: string;
  readonly pipeline: string;
  readonly team: string | null;
  readonly status: StepStatus;
  readonly model: string | null;
  readonly effective_confidence: number | null;
  readonly event_summary: string | null;
  /** When its run ended. */
  readonly ended_at: string;
}
