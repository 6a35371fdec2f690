import { createHash } from "node:crypto";

export type Outcome = "correct" | "partial" | "incorrect";

export const OUTCOME_LABELS: Readonly<Record<Outcome, number>> = { correct: 1, partial: 0.5, incorrect: 0 };

/** What must stay the same for past results to say anything about the next one. */
export interface Bucket {
  readonly step: string;
  readonly agent: string | null;
  readonly model: string | null;
  readonly provider: string | null;
  readonly prompt_hash: string | null;
  readonly agent_version: string | null;
}

export interface LabelledExecution {
  readonly confidence: number;
  readonly label: number;
}

export interface CalibrationBin {
  readonly from: number;
  readonly to: number;
  readonly count: number;
  /** The means of what was stated and of what was observed. */
  readonly confidence: number;
  readonly accuracy: number;
}

export function bucketKey({ step, agent, model, provider, prompt_hash, agent_version }: Bucket): string {
  const parts = JSON.stringify([step, agent, model, provider, prompt_hash, agent_version]);
  return createHash("sha256").update(parts).digest("hex").slice(0, 32);
}

/** The bins that hold at least one execution, in order. */
export function binExecutions(executions: readonly LabelledExecution[], width: number): CalibrationBin[] {
  const groups = new Map<number, LabelledExecution[]>();
  for (const execution of executions) {
    const index = binIndex(execution.confidence, width);
    const group = groups.get(index) ?? [];
    group.push(execution);
    groups.set(index, group);
  }
  return [...groups]
    .sort(([a], [b]) => a - b)
    .map(([index, group]) => ({
      from: tidy(index * width),
      to: Math.min(1, tidy((index + 1) * width)),
      count: group.length,
      confidence: tidy(group.reduce((sum, { confidence }) => sum + confidence, 0) / group.length),
      accuracy: tidy(group.reduce((sum, { label }) => sum + label, 0) / group.length),
    }));
}

/** The bin that a confidence falls in, if it holds any execution. */
export function binOf(
  confidence: number,
  executions: readonly LabelledExecution[],
  width: number,
): CalibrationBin | undefined {
  const index = binIndex(confidence, width);
  return binExecutions(
    executions.filter((execution) => binIndex(execution.confidence, width) === index),
    width,
  )[0];
}

/** A confidence of 1 belongs to the top bin. */
function binIndex(confidence: number, width: number): number {
  return Math.min(Math.floor(tidy(confidence / width)), Math.ceil(tidy(1 / width)) - 1);
}

/** Takes off binary rounding, by which 0.7 / 0.1 is just under 7. */
function tidy(value: number): number {
  return Number(value.toFixed(10));
}
