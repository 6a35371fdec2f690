import { StepgateError } from "@stepgate/core";
import { binExecutions, OUTCOME_LABELS } from "@stepgate/trust";
import type { FeedbackInput, StepCalibration } from "../api/engine.js";
import type { Feedback } from "../api/records.js";
import { nodeAt, stepAt } from "../definition/definition.js";
import { LABEL_RANKS, labelFor } from "../interpreter/trust/calibration.js";
import { isoTime } from "../journal/clock.js";
import { isFinal } from "../journal/rows.js";
import { noSuchRun, type Runtime } from "../worker/runtime.js";

export async function giveFeedback(
  { journal, definitions, services }: Runtime,
  runId: string,
  { step, outcome, notes, user }: FeedbackInput,
): Promise<Feedback> {
  if (!Object.hasOwn(OUTCOME_LABELS, outcome))
    throw new StepgateError('"outcome" must be correct, partial or incorrect.', { code: "bad_event" });
  const run = (await journal.getRun(runId)) ?? noSuchRun(runId);
  const rows = await journal.getSteps(runId, step);
  if (step !== undefined && rows.length === 0)
    throw new StepgateError(`Run ${runId} has no step ${JSON.stringify(step)}.`, { code: "not_found" });
  if (!isFinal(step === undefined ? run.status : (rows[0]?.status ?? "running"))) {
    throw new StepgateError(`The ${step === undefined ? "run" : "step"} has not ended. Give feedback once it has.`, {
      code: "conflict",
    });
  }

  const { definition } = await definitions.get(run.definition_hash);
  const rank = step === undefined ? LABEL_RANKS.run : LABEL_RANKS.step;
  const labels = rows.flatMap((row) => {
    const isGroup = row.branch === null && nodeAt(definition, row.position)?.kind !== "step";
    const written = isGroup ? undefined : stepAt(definition, row.position, row.branch);
    return (written && labelFor(run, written, row, OUTCOME_LABELS[outcome], rank)) ?? [];
  });
  const masked = notes === undefined ? null : services.variables.secrets.maskText(notes);
  const feedback: Feedback = {
    step: step ?? null,
    outcome,
    notes: masked,
    user: user ?? null,
    at: isoTime(services.clock.now()),
  };
  await journal.saveFeedback(runId, feedback, labels);
  return feedback;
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
