import type { PipelineEvent, RunStatus, Stage, Wait } from "@stepgate/core";
import { explainVerdict, type TrustReport } from "@stepgate/trust";
import type { NotificationRow, RunRow, StepRow, StepStatus, WaitRow } from "../backend/rows.js";
import { flatten, readableOutput } from "../interpreter/scope.js";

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
  readonly triggered_at: string;
  readonly completed_at: string | null;
  /** With its child runs. The cost is null if nothing had a price. */
  readonly total_tokens: number;
  readonly total_cost_usd: number | null;
  readonly normalised_context: PipelineEvent;
}

export interface RunRecord extends RunSummary {
  readonly steps: readonly StepRecord[];
  readonly notifications: readonly NotificationRecord[];
}

export interface StepRecord {
  /** `group/branch` or `group/0` for a branch. */
  readonly name: string;
  /** The place in the pipeline times 1000, plus the branch's number. */
  readonly index: number;
  /** The group that it is a branch of. */
  readonly group: string | null;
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
  readonly attempts: number;
  readonly rounds: number | null;
  /** Whether a rerun took it over from an earlier run. */
  readonly copied: boolean;
  readonly executed_at: string;
  readonly duration_ms: number | null;
}

export type NotificationRecord = Pick<NotificationRow, "key" | "channel" | "step" | "status" | "attempts" | "error">;

export function toRunSummary(run: RunRow): RunSummary {
  return {
    id: run.id,
    pipeline_name: run.pipeline_name,
    source: run.source,
    status: run.status,
    reason: run.reason,
    team: run.team,
    stage: run.stage,
    parent_run_id: run.parent_run_id,
    parent_step: run.origin?.step ?? null,
    root_run_id: run.ancestors.at(-1)?.runId ?? run.id,
    rerun_of: run.rerun_of,
    triggered_at: run.triggered_at,
    completed_at: run.completed_at,
    total_tokens: run.total_tokens,
    total_cost_usd: run.total_cost_usd,
    normalised_context: run.normalised_context,
  };
}

export function toRunRecord(
  run: RunRow,
  steps: readonly StepRow[],
  notifications: readonly NotificationRow[],
): RunRecord {
  return {
    ...toRunSummary(run),
    steps: steps.map(toStepRecord),
    notifications: notifications.map(({ key, channel, step, status, attempts, error }) => ({
      key,
      channel,
      step,
      status,
      attempts,
      error,
    })),
  };
}

export function toStepRecord(step: StepRow): StepRecord {
  const report = step.trust_report;
  const output = step.output ?? (step.status === "failed" ? readableOutput(step) : undefined);
  return {
    name: step.name,
    index: step.position * 1000 + (step.branch ?? 0),
    group: step.branch === null ? null : step.name.slice(0, step.name.indexOf("/")),
    executor: step.executor,
    status: step.status,
    reason: step.reason ?? null,
    primary_confidence: report?.confidence ?? null,
    effective_confidence: report?.effective ?? null,
    verifier_confidence: report?.verifier?.confidence ?? null,
    verifier_mode: report?.verifier?.mode ?? null,
    verifier_agent: report?.verifier?.agent ?? null,
    verifier_model: report?.verifier?.model ?? null,
    grounding_score: report?.grounding?.score ?? null,
    deterministic_passed: report?.checks?.every(({ passed }) => passed) ?? null,
    trust_report: report ?? null,
    explanation: report ? explainVerdict(report) : [],
    prompt: step.prompt ?? null,
    prompt_hash: step.prompt_hash ?? null,
    parsed_output: output ? flatten(output) : null,
    raw_response: step.output?.raw_response ?? step.raw_response ?? null,
    artifacts: step.artifacts ?? [],
    error: step.error ?? null,
    error_code: step.error_code ?? null,
    agent: step.agent === undefined ? null : `${step.executor}:${step.agent}`,
    agent_version: step.agent_version ?? null,
    model: step.model ?? null,
    provider: step.provider ?? null,
    input_tokens: step.input_tokens ?? null,
    output_tokens: step.output_tokens ?? null,
    cost_usd: step.cost_usd ?? null,
    attempts: step.attempts ?? 0,
    rounds: step.rounds ?? null,
    copied: step.copied ?? false,
    executed_at: step.started_at,
    duration_ms: step.duration_ms ?? null,
  };
}

export function toWait({ origin: _origin, announced: _announced, ...wait }: WaitRow): Wait {
  return structuredClone(wait);
}
