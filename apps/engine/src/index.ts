export type {
  Engine,
  ExecutorInfo,
  FeedbackInput,
  FileInfo,
  PipelineInfo,
  StartedRun,
  StepCalibration,
  Submission,
} from "./api/engine.js";
export type { EngineEvent } from "./api/events.js";
export type {
  EngineOptions,
  EventOptions,
  GenericEvent,
  StartOptions,
  SubmitOptions,
  ValidateOptions,
} from "./api/options.js";
export type { NotificationRecord, RunRecord, RunSummary, StepRecord } from "./api/records.js";
export type { Span, SpanInfo, SpanResult, Tracer } from "./api/tracer.js";
export type { RunFilter, WaitFilter, Workload } from "./backend/journal.js";
export type { FeedbackRow as Feedback, StepStatus, StoredLogEntry as RunLogEntry } from "./backend/rows.js";
export type { Settings } from "./config/schema.js";
export { createEngine } from "./create-engine.js";
export type { NodeDefinition, PipelineDefinition, StepDefinition } from "./loading/definition.js";
