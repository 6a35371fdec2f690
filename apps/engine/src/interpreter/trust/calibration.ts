import { binOf, bucketKey, type CalibrationSignal } from "@stepgate/trust";
import type { StepDefinition } from "../../definition/definition.js";
import type { LabelRow, RunRow, StepRow } from "../../journal/rows.js";
import type { ActiveStep } from "../session/active-step.js";

export async function calibrate(
  step: ActiveStep,
  definition: StepDefinition,
  effective: number,
): Promise<CalibrationSignal> {
  const { session } = step;
  const { journal, calibration } = session.services;
  const labels = await session.consult(journal.getLabels({ bucket: bucketOf(definition, step.row) }));
  const bin = binOf(effective, labels, calibration.bin_width);
  const { enforce = false, on_uncalibrated = "proceed" } = definition.calibration ?? {};
  return {
    enforce,
    on_uncalibrated,
    n_min: calibration.n_min,
    count: bin?.count ?? 0,
    accuracy: bin?.accuracy ?? null,
  };
}

/** Which kind of label wins when an execution has several. */
export const LABEL_RANKS = { run: 1, check: 2, step: 3 } as const;

/** Undefined for an execution that says nothing about production, or that this run did not make. */
export function labelFor(
  run: RunRow,
  definition: StepDefinition,
  row: StepRow,
  label: number,
  rank: number,
): LabelRow | undefined {
  if (run.stage !== "production" || !row.trust_report || !row.output || row.copied) return undefined;
  const { id: run_id, pipeline_name } = run;
  return {
    run_id,
    step: row.name,
    pipeline_name,
    subject: definition.name,
    bucket: bucketOf(definition, row),
    confidence: row.trust_report.effective,
    label,
    rank,
  };
}

export function bucketOf({ name, prompt_hash, executor }: StepDefinition, row: StepRow): string {
  const { agent = "", model = null, provider = null, agent_version = null } = row;
  return bucketKey({ step: name, agent: `${executor}:${agent}`, model, provider, prompt_hash, agent_version });
}
