import { binExecutions } from "@stepgate/trust";
import type { Execution, ExecutionFilter, StepCalibration } from "../api/history.js";
import { nodeAt, stepAt } from "../definition/definition.js";
import { bucketOf } from "../interpreter/trust/calibration.js";
import type { Runtime } from "../worker/runtime.js";
import { standingLabel } from "./feedback.js";

export async function listExecutions({ journal, definitions }: Runtime, filter: ExecutionFilter): Promise<Execution[]> {
  const executions: Execution[] = [];
  for await (const { run_id, definition_hash, row, hasOutput, onStep, onRun } of journal.findExecutions(filter)) {
    const { definition: pipeline } = await definitions.get(definition_hash);
    const definition =
      row.branch === null ? nodeAt(pipeline, row.position) : stepAt(pipeline, row.position, row.branch);
    if (!definition) continue;
    const report = hasOutput ? row.trust_report : undefined;
    executions.push({
      run_id,
      name: row.name,
      status: row.status,
      executed_at: row.started_at,
      definition,
      vars: pipeline.vars,
      agent: row.agent === undefined ? null : `${row.executor}:${row.agent}`,
      agent_version: row.agent_version ?? null,
      model: row.model ?? null,
      provider: row.provider ?? null,
      effective_confidence: report?.effective ?? null,
      bucket: report && definition.kind === "step" ? bucketOf(definition, row) : null,
      label: standingLabel(row, onStep, onRun) ?? null,
    });
  }
  return executions;
}

export async function getCalibration({ journal, services }: Runtime, pipeline: string): Promise<StepCalibration[]> {
  const labels = await journal.getLabels({ pipeline });
  // Run ids rise with time, so the last in this order is of the newest run.
  const latestBuckets = new Map(
    labels.toSorted((a, b) => (a.run_id < b.run_id ? -1 : 1)).map(({ subject, bucket }) => [subject, bucket]),
  );
  const { n_min, bin_width } = services.calibration;
  const steps: StepCalibration[] = [];
  for (const [step, bucket] of latestBuckets)
    steps.push({ step, n_min, bins: binExecutions(await journal.getLabels({ bucket }), bin_width) });
  return steps;
}
