export type { CalibrationBin, TrustReport } from "@stepgate/trust";
export type { Actor, AuditEntry } from "./api/audit.js";
export type {
  Engine,
  ExecutorInfo,
  FeedbackInput,
  FileInfo,
  PauseRequest,
  PipelineInfo,
  Schedules,
  SourceInfo,
  StartedRun,
  Submission,
} from "./api/engine.js";
export type { EngineEvent } from "./api/events.js";
export type { Execution, ExecutionFilter, Label, LabelFilter, StepCalibration } from "./api/history.js";
export type { Ledger } from "./api/ledger.js";
export type {
  EngineOptions,
  EventOptions,
  GenericEvent,
  Payload,
  RawRequest,
  StartOptions,
  SubmitOptions,
  TypedPipeline,
  ValidateOptions,
} from "./api/options.js";
export type { AuditFilter, RunFilter, WaitFilter, Workload } from "./api/queries.js";
export type { ReadinessCriteria, WrittenReadiness } from "./api/readiness.js";
export type {
  Feedback,
  NotificationRecord,
  Pause,
  RunLogEntry,
  RunRecord,
  RunSummary,
  StepRecord,
  StepStatus,
} from "./api/records.js";
export type { ConfigCheck, Reload } from "./api/reload.js";
export type { ReplayOptions } from "./api/replay.js";
export type { DailyTotals, Histogram, PeriodTotals, Totals, TotalsFilter, UnmarkedStep } from "./api/totals.js";
export type { Span, SpanInfo, SpanResult, Tracer } from "./api/tracer.js";
export type { Settings } from "./config/schema.js";
export { createEngine } from "./create-engine.js";
export { definePipeline } from "./define-pipeline.js";
export type { NodeDefinition, PipelineDefinition, StepDefinition } from "./definition/definition.js";
export { stepVersions, varsReadBy } from "./definition/versions.js";
export { sumTotals } from "./journal/totals/sum-totals.js";
