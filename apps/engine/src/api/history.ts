import type { Stage } from "@stepgate/core";
import type { CalibrationBin } from "@stepgate/trust";
import type { NodeDefinition, PipelineDefinition } from "../definition/definition.js";
import type { StepRecord } from "./records.js";

export interface ExecutionFilter {
  readonly pipeline: string;
  /** The name of its record. A group's comes with its branches. */
  readonly step: string;
  readonly stage?: Stage;
  readonly run_id?: string;
  /** How many of the pipeline's latest runs to look through, of either stage. Default 50. */
  readonly runs?: number;
  /** It stops early, after a whole run, once it has this many. Default 10,000. */
  readonly limit?: number;
}

export interface Execution
  extends Pick<StepRecord, "name" | "status" | "executed_at" | "agent" | "agent_version" | "model" | "provider"> {
  readonly run_id: string;
  /** The step, the branch or the group, as that run had it. */
  readonly definition: NodeDefinition;
  /** The pipeline's, as that run had them. */
  readonly vars: PipelineDefinition["vars"];
  /** Null if it gave no result. */
  readonly effective_confidence: number | null;
  /** The same for all results of one step name, agent, model and prompt. Null for a group, or with no result. */
  readonly bucket: string | null;
  /** Correct is 1, partial 0.5, and incorrect or a failed check 0. One that gave no result can be marked too. */
  readonly label: { readonly value: number; readonly source: "step" | "check" | "run" } | null;
}

/** A production result that calibration counts. It outlives its run. */
export interface Label {
  readonly run_id: string;
  readonly step: string;
  readonly pipeline_name: string;
  /** The step's own name, or its fan-out's. */
  readonly subject: string;
  readonly bucket: string;
  readonly confidence: number;
  readonly label: number;
}

export type LabelFilter = { readonly bucket: string } | { readonly pipeline: string } | { readonly subject: string };

export interface StepCalibration {
  readonly step: string;
  /** Of the agent, model and prompt that the pipeline labelled last. */
  readonly bins: readonly CalibrationBin[];
  readonly n_min: number;
}
