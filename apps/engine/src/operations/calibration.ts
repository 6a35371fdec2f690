import { binExecutions } from "@stepgate/trust";
import type { StepCalibration } from "../api/calibration.js";
import type { Runtime } from "../worker/runtime.js";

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
