import type { JsonValue, PipelineEvent, RunStatus, Stage } from "@stepgate/core";
import type { Outcome, TrustReport } from "@stepgate/trust";

export interface RunSummary {
  readonly id: string;
  readonly pipeline_name: string;
  readonly source: string;
  readonly status: RunStatus;
  /** Why it ended as it did. */
  readonly reason: string | null;
  readonly team: string | null;
  readonly stage: Stage;
  readonly parent_run_id: string | null;
  readonly parent_step: string | null;
  /** The top of its tree of runs, which may be itself. */
  readonly root_run_id: string;
  readonly rerun_of: string | null;
  /** For a replay, the run whose context it borrows. It is a testing run of one step, and no evidence. */
  readonly replay_of: string | null;
  /** As an audit entry's `actor`. A child has its parent's. */
  readonly started_by: string | null;
  readonly triggered_at: string;
  readonly completed_at: string | null;
  /** With its child runs. The cost is null if nothing had a price. */
  readonly total_tokens: number;
  readonly total_cost_usd: number | null;
  readonly normalised_context: PipelineEvent;
  /** Set once its `finally`, or a child's, has begun or was skipped. */
  readonly cleanup?: "running" | "completed" | "failed" | "skipped";
  /** While the cleanup runs: the status and the reason that the run will end with. */
  readonly verdict?: { readonly status: RunStatus; readonly reason: string };
}

export interface Pause {
  /** Null for all pipelines. */
  readonly pipeline: string | null;
  readonly reason: string;
  readonly paused_by: string | null;
  readonly paused_at: string;
  /** Null if it lasts until it is lifted. */
  readonly until: string | null;
}

export interface RunRecord extends RunSummary {
  readonly steps: readonly StepRecord[];
  readonly notifications: readonly NotificationRecord[];
}

export type StepStatus = Exclude<RunStatus, "queued"> | "skipped";

export interface StepRecord {
  /** `group/branch` or `group/0` for a branch. */
  readonly name: string;
  /** The place in the pipeline times 1000, plus the branch's number. Steps after a wider group move up by thousands. */
  readonly index: number;
  /** The group that it is a branch of. */
  readonly group: string | null;
  /** For a fan-out's branch: the first 200 characters of its item, in JSON unless it is a text. */
  readonly item?: string;
  /** `parallel` or `fan_out` for a group's own record. */
  readonly executor: string;
  readonly status: StepStatus;
  /** Why it was skipped, or why it ended the run. */
  readonly reason: string | null;
  readonly primary_confidence: number | null;
  /** After a veto and the verifier. What the gate compared is `trust_report.trust`. */
  readonly effective_confidence: number | null;
  readonly verifier_confidence: number | null;
  readonly verifier_mode: string | null;
  readonly verifier_agent: string | null;
  readonly verifier_model: string | null;
  readonly grounding_score: number | null;
  readonly deterministic_passed: boolean | null;
  readonly trust_report: TrustReport | null;
  /** The verdict in words, a sentence for each signal. */
  readonly explanation: readonly string[];
  readonly prompt: string | null;
  readonly prompt_hash: string | null;
  readonly parsed_output: Readonly<Record<string, unknown>> | null;
  /** Until the step has a verdict: who is reviewing its result, and that result. A check has its `name`. */
  readonly review?: {
    readonly by: "verifier" | "grounding" | "check";
    readonly name?: string;
    readonly output: Readonly<Record<string, unknown>>;
  };
  readonly raw_response: unknown;
  /** The names; `getArtifact` gives a text. */
  readonly artifacts: readonly string[];
  readonly error: string | null;
  readonly error_code: string | null;
  /** `executor:name` */
  readonly agent: string | null;
  readonly agent_version: string | null;
  readonly model: string | null;
  readonly provider: string | null;
  /** Over all attempts, rounds and reviewers. */
  readonly input_tokens: number | null;
  readonly output_tokens: number | null;
  readonly cost_usd: number | null;
  /** Set if `cost_usd` leaves out a call that had no price or no token count. */
  readonly is_cost_partial?: true;
  readonly attempts: number;
  /** Of `loop_until`, or the tries of `poll`. */
  readonly rounds: number | null;
  /** Whether a rerun took it over from an earlier run. */
  readonly copied: boolean;
  readonly executed_at: string;
  readonly duration_ms: number | null;
}

export interface NotificationRecord {
  /** A key of the pipeline's `notifications`, or `on_failure`. */
  readonly key: string;
  readonly channel: string;
  readonly step: string | null;
  readonly status: "pending" | "sent" | "muted" | "failed";
  readonly attempts: number;
  readonly error: string | null;
}

/** Something that happened in a run besides a change of status. */
export interface RunLogEntry {
  readonly type: "trace" | "log" | "answer";
  readonly step: string | null;
  readonly at: string;
  readonly data: JsonValue;
  /** Rises within a run. */
  readonly sequence: number;
}

export interface Feedback {
  /** Null for the run as a whole. */
  readonly step: string | null;
  readonly outcome: Outcome;
  readonly notes: string | null;
  readonly user: string | null;
  readonly at: string;
  /** Other people's earlier feedback on the same, the latest first. Calibration does not use it. */
  readonly others?: readonly Feedback[];
}
