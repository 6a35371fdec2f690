import type { ApprovalChoice, Wait } from "@stepgate/core";
import type { Engine, Feedback, FeedbackInput, Pause, PauseRequest, RunRecord, StartedRun } from "@stepgate/engine";
import type {
  AutonomyReport,
  AutonomyRevocation,
  Insights,
  InsightsFilter,
  Readiness,
  ReplayReport,
  ReplayRequest,
  ReplaySummary,
  RevokeAutonomyOptions,
} from "@stepgate/reports";
import type { PipelineOutline } from "@stepgate/server/internal";

/**
 * What the commands need of an engine, whether it is in this process or behind a server's API. Each act is recorded
 * under the name of whoever runs the command.
 */
export interface Client
  extends Pick<Engine, "getRun" | "listRuns" | "getRunLog" | "getFeedback" | "listPauses" | "listAudit"> {
  /** Undefined for a server, which takes its runs up by itself. */
  readonly engine?: Engine;
  getRunPipeline(id: string): Promise<PipelineOutline | undefined>;
  /** The open ones of the run and all below it. */
  listWaits(runId: string): Promise<OpenWait[]>;
  listApprovals(): Promise<OpenWait[]>;
  getAutonomy(pipeline: string): Promise<AutonomyReport>;
  getReadiness(pipeline: string): Promise<Readiness>;
  getInsights(filter: InsightsFilter): Promise<Insights>;

  /** Throws if it is plain already that this person's answer would be refused. */
  checkMayAnswer(): void;
  answer(token: string, decision: Decision, details: Details): Promise<Answered>;
  /** With a `refusal` if nothing was changed. */
  cancel(id: string, reason: string, force: boolean): Promise<{ readonly run: RunRecord; readonly refusal?: string }>;
  resume(id: string): Promise<RunRecord>;
  rerun(id: string, fromStep: string): Promise<Begun>;
  startReplay(request: Pick<ReplayRequest, "pipeline" | "step" | "last" | "model">): Promise<ReplayReport>;
  getReplay(id: string): Promise<ReplayReport>;
  listReplays(pipeline: string): Promise<ReplaySummary[]>;
  pause(request: Pick<PauseRequest, "pipeline" | "reason" | "seconds">): Promise<Pause>;
  unpause(pipeline: string | undefined): Promise<Pause | undefined>;
  revokeAutonomy(
    pipeline: string,
    options: Pick<RevokeAutonomyOptions, "step" | "reason">,
  ): Promise<AutonomyRevocation>;
  giveFeedback(id: string, feedback: Pick<FeedbackInput, "step" | "outcome" | "notes">): Promise<Feedback>;
  /** Gives whether this person had a mark there. */
  removeFeedback(id: string, step: string | undefined): Promise<boolean>;
}

/** Of a run that it has just started, a server tells little more than the id. */
export type Begun = (RunRecord | Pick<RunRecord, "id" | "pipeline_name">) &
  Partial<Pick<StartedRun, "duplicate" | "queued_behind">>;

export interface OpenWait
  extends Pick<Wait, "kind" | "callback" | "run_id" | "pipeline_name" | "stage" | "step" | "message" | "data">,
    Pick<Wait, "created_at" | "expires_at"> {
  readonly id: string;
  /** A server gives it only to those who may answer. */
  readonly token?: string;
}

export type Decision = "approve" | "reject";

/** What goes with a decision. */
export type Details = ApprovalChoice & { readonly comment?: string };

export type Answered =
  | { readonly outcome: "unknown"; readonly message: string }
  | {
      readonly outcome: "settled" | "kept" | "refused" | "closed";
      readonly message: string;
      readonly wait: Pick<Wait, "run_id" | "pipeline_name" | "step"> & Partial<Pick<Wait, "closed_at">>;
    };
