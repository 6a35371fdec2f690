import type { CalibrationBin } from "@stepgate/trust";

export interface StepCalibration {
  readonly step: string;
  /** Of the agent, model and prompt that the pipeline labelled last. Empty if all the labels are other pipelines'. */
  readonly bins: readonly CalibrationBin[];
  readonly n_min: number;
  /** Whether the step, as it is written now, has its trust capped by these labels. */
  readonly enforce: boolean;
  /** Each that the pipeline has labelled, or that its step would be judged by. Those with the most labels come first. */
  readonly groups: readonly CalibrationGroup[];
}

/** The labels of one agent, model and prompt. The names are null if retention has deleted every run that had them. */
export interface CalibrationGroup {
  /** `executor:name`, or only the executor. */
  readonly agent: string | null;
  readonly agent_version: string | null;
  readonly model: string | null;
  readonly provider: string | null;
  readonly prompt_hash: string | null;
  /** Set if the step is gone, or now has another executor, agent or prompt. */
  readonly outdated: boolean;
  readonly bins: readonly CalibrationBin[];
  /** How many of the labels were given in each other pipeline. */
  readonly shared: readonly { readonly pipeline: string; readonly count: number }[];
}
