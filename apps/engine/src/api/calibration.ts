import type { CalibrationBin } from "@stepgate/trust";

export interface StepCalibration {
  readonly step: string;
  /** Of the agent, model and prompt that were labelled last, which are the ones that calibration would use. */
  readonly bins: readonly CalibrationBin[];
  readonly n_min: number;
}
