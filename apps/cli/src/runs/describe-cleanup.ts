import type { RunRecord, RunSummary } from "@stepgate/engine";
import type { PipelineOutline } from "@stepgate/server/internal";
import { statusWord } from "../output/format.js";
import { type Line, paint } from "../output/line.js";

/** Says that a run's cleanup is under way, has failed or was skipped. `subject` tells a child from the run itself. */
export async function cleanupLines(
  run: RunRecord,
  definition: PipelineOutline | undefined,
  subject = "",
): Promise<Line[]> {
  if (run.verdict && run.status === "interrupted")
    return [
      [subject, paint("yellow", "The cleanup is interrupted. "), `After it the run ends as ${run.verdict.status}.`],
    ];
  if (run.verdict) return [comingVerdict(run.verdict, subject)];
  if (run.cleanup === "skipped" && definition?.finally)
    return [[subject, paint("yellow", "The cleanup was skipped. "), "Not all of the finally steps ran."]];
  if (run.cleanup !== "failed") return [];
  const { cleanupFailures } = await import("@stepgate/server/internal");
  const causes = definition ? cleanupFailures(run, definition) : [];
  return [[subject, FAILED_CLEANUP, "Check what the run has left behind."], ...causes.map((cause) => ["  ", cause])];
}

export const FAILED_CLEANUP: Line[number] = paint("red", "The cleanup failed. ");

export function comingVerdict({ status }: NonNullable<RunSummary["verdict"]>, subject: string): Line {
  return [subject, paint("cyan", "Cleaning up. "), "After that the run ends as ", statusWord(status), "."];
}
