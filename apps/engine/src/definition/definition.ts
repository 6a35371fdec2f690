import { createHash } from "node:crypto";
import type { EventMatcher, FieldSchema, FieldValue, JsonObject, Stage } from "@stepgate/core";

// A checked pipeline as plain data, with library steps and defaults filled in. It is stored with its runs, so a later
// release must still read it: add optional fields only.

type Config = Readonly<Record<string, unknown>>;
type OnError = "fail" | "ignore";

/** The keys of `notifications` that a run's ending fires. A step's `on_abort` can name others. */
export const ENDING_KEYS = [
  "escalate",
  "notify",
  "stopped",
  "completed",
  "failed",
  "interrupted",
  "cancelled",
  "cleanup_failed",
] as const;
export const DEFAULT_ABORT_KEY: (typeof ENDING_KEYS)[number] = "notify";

export interface Gate {
  readonly confidence_threshold: number;
  readonly on_low_confidence: "escalate" | "abort" | "proceed";
  readonly on_abort: string;
}

export interface ExecutorUse {
  readonly executor: string;
  readonly executor_config: Config;
  readonly timeout_seconds?: number;
}

export interface Retry {
  readonly attempts: number;
  readonly backoff: "exponential" | "fixed";
  readonly delay_seconds: number;
}

export interface Poll {
  readonly until: string;
  readonly every_seconds: number;
  readonly for_seconds: number;
}

export interface Verifier extends ExecutorUse {
  readonly mode: "critic" | "independent";
  readonly combination_strategy: "minimum" | "veto";
  readonly veto_floor: number;
  readonly trigger?: {
    readonly always?: boolean;
    readonly confidence_above?: number;
    readonly confidence_below?: number;
  };
  readonly max_trace_chars: number;
  readonly on_error: OnError;
}

export interface Grounding extends ExecutorUse {
  readonly enforce: boolean;
  readonly max_trace_chars: number;
  readonly on_error: OnError;
}

export interface CheckDefinition {
  readonly type: string;
  readonly name: string;
  readonly expect?: string;
  readonly timeout_seconds: number;
  readonly config: Config;
}

/** The step and the name of an artifact that a template reads. A part that is left out stands for all. */
export type ArtifactRead = readonly [step?: string, name?: string];

export interface StepDefinition extends ExecutorUse {
  readonly kind: "step";
  readonly name: string;
  readonly description?: string;
  readonly prompt_template: string;
  readonly prompt_hash: string;
  readonly when?: string;
  /** Null for a branch that leaves gating to its group. */
  readonly gate: Gate | null;
  readonly weight: number;
  readonly retry?: Retry;
  readonly poll?: Poll;
  /** Those that the pipeline lists. Its executor can add others. */
  readonly guards?: readonly string[];
  /** Its other keys are the channels that hear of a failure, each with its config. */
  readonly on_failure: { readonly policy: "abort" | "continue"; readonly template?: string } & {
    readonly [channel: string]: Config | undefined;
  };
  readonly on_interrupted?: "rerun" | "escalate";
  readonly verifier?: Verifier;
  readonly grounding?: Grounding;
  readonly checks: readonly CheckDefinition[];
  readonly calibration?: { readonly enforce: boolean; readonly on_uncalibrated: "proceed" | "escalate" };
  readonly loop_until?: { readonly confidence: number; readonly max_iterations: number };
  readonly reads_artifacts?: readonly ArtifactRead[];
}

export type Join = "all_must_pass" | "any_must_pass" | "weighted_average";

export interface Group {
  readonly name: string;
  readonly description?: string;
  readonly when?: string;
  readonly gate: Gate;
  readonly join: Join;
  readonly max_concurrency: number;
  readonly reads_artifacts?: readonly ArtifactRead[];
}

export interface ParallelDefinition extends Group {
  readonly kind: "parallel";
  readonly timeout_seconds?: number;
  readonly branches: readonly StepDefinition[];
}

export interface FanOutDefinition extends Group {
  readonly kind: "fan_out";
  readonly over: string | readonly unknown[];
  readonly as: string;
  readonly max_items: number;
  readonly on_empty: "complete" | "skip" | "abort";
  readonly branch: StepDefinition;
}

export type GroupDefinition = ParallelDefinition | FanOutDefinition;
export type NodeDefinition = StepDefinition | GroupDefinition;

export interface NotificationDefinition {
  readonly channel: string;
  readonly template: string;
  readonly config: Config;
}

export type Matcher = EventMatcher;

export interface Trigger {
  readonly match: Readonly<Record<string, Matcher>>;
  readonly dedup?: { readonly enabled?: boolean; readonly window_seconds?: number };
  readonly on_resolved: "ignore" | "run" | "cancel";
  /** The top-level step from which a resolution no longer cancels the run. */
  readonly cancel_before?: string;
}

export interface Schedule {
  readonly cron: string;
  readonly timezone: string;
  readonly summary?: string;
  readonly severity?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly team?: string;
  readonly inputs?: Readonly<Record<string, FieldValue>>;
}

export interface Budget {
  readonly max_tokens?: number;
  readonly max_usd?: number;
}

export interface PipelineDefinition {
  readonly name: string;
  readonly description?: string;
  readonly tags?: readonly string[];
  readonly version?: string;
  readonly stage: Stage;
  readonly trigger?: Trigger;
  readonly schedule?: Schedule;
  /** Never empty. */
  readonly inputs?: Readonly<Record<string, FieldSchema>>;
  /** The users, and the teams as `team:NAME`, who may start it by name besides admins. */
  readonly may_start?: readonly string[];
  readonly vars: Config;
  readonly include: readonly string[];
  readonly notifications: Readonly<Record<string, readonly NotificationDefinition[]>>;
  readonly budget?: Budget;
  readonly on_interrupted?: "rerun" | "escalate";
  readonly max_resume_age_seconds: number;
  readonly concurrency_key?: string;
  readonly steps: readonly NodeDefinition[];
  /** Never empty. Their positions follow those of `steps`. */
  readonly finally?: readonly NodeDefinition[];
  /** Set if a step may wait for an incoming event. */
  readonly awaits_events?: true;
  /** Those that the notifications read. */
  readonly reads_artifacts?: readonly ArtifactRead[];
  /** Every executor that a step, a verifier or a judge names. */
  readonly executors: readonly string[];
  /** The `${NAME}` variables that it expands. */
  readonly env_names: readonly string[];
  /** Set on what a replay follows. Only its last step runs. */
  readonly replay?: {
    /** As the run's record names it. */
    readonly step: string;
    readonly model?: string;
    /** Those that it calls, as `executor:agent`. */
    readonly agents: readonly string[];
    /** The step's keys that the replay does without. */
    readonly left_out: readonly string[];
    readonly batch?: JsonObject;
  };
}

/** A definition with the form in which it is stored. */
export interface Pipeline {
  readonly definition: PipelineDefinition;
  readonly json: string;
  readonly hash: string;
}

/** What templates call a step: `steps.a_b` for `a-b`. */
export function variableName(stepName: string): string {
  return stepName.replaceAll("-", "_");
}

export function stepsOf(node: NodeDefinition): readonly StepDefinition[] {
  if (node.kind === "step") return [node];
  return node.kind === "parallel" ? node.branches : [node.branch];
}

export function nodesOf(definition: PipelineDefinition): readonly NodeDefinition[] {
  return definition.finally ? [...definition.steps, ...definition.finally] : definition.steps;
}

export function nodeAt(definition: PipelineDefinition, position: number): NodeDefinition | undefined {
  return definition.steps[position] ?? definition.finally?.[position - definition.steps.length];
}

/** The step that a stored row belongs to. For a fan-out's own row it is the step that each branch runs. */
export function stepAt(
  definition: PipelineDefinition,
  position: number,
  branch: number | null | undefined,
): StepDefinition | undefined {
  const node = nodeAt(definition, position);
  if (node?.kind === "parallel") return node.branches[branch ?? -1];
  return node?.kind === "fan_out" ? node.branch : node;
}

/** What to do with a step that a crash cut off. One that polls is there to be repeated. */
export function interruptionPolicy(
  definition: PipelineDefinition,
  step: StepDefinition | undefined,
): "rerun" | "escalate" | undefined {
  return step?.on_interrupted ?? definition.on_interrupted ?? (step?.poll && "rerun");
}

/** From the stored form also when it is new, so that a run behaves the same after a restart. */
export function toPipeline(json: string): Pipeline {
  return { definition: JSON.parse(json), json, hash: createHash("sha256").update(json).digest("hex").slice(0, 32) };
}

export function failureNotifications({ on_failure }: StepDefinition): NotificationDefinition[] {
  const { policy: _policy, template = "", ...channels } = on_failure;
  return Object.entries(channels).flatMap(([channel, config]) => (config ? { channel, template, config } : []));
}

/** What the notifications of a run's ending can read, besides the run's own variables. */
export const ENDING_VARIABLES = [
  "run_status",
  "run_reason",
  "step_summary",
  "proceed_reason",
  "escalation_reason",
  "confidence",
  "confidence_threshold",
  "combined_trust",
  "grounding_score",
  "failed_checks",
  "gate_policy",
  "contradicts",
] as const;
