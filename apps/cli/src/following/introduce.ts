import type { RunRecord } from "@stepgate/engine";
import type { Begun } from "../client/client.js";
import { paint } from "../output/line.js";
import { stderr } from "../output/streams.js";

export function introduce({ id, pipeline_name, duplicate }: Begun): void {
  stderr.line(paint("bold", pipeline_name), paint("dim", `  run ${id}`));
  if (duplicate) stderr.line("This event is a duplicate of the one that started this run, so no new run began.");
}

/** For a run that is about to be followed. */
export function describeOutset({ stage, status, queued_behind }: Pick<RunRecord, "stage" | "status"> & Begun): void {
  if (stage === "testing")
    stderr.line(
      paint("yellow", "In testing: "),
      'steps do run and act, but notifications are only logged until "stage: production".',
    );
  if (status === "queued")
    stderr.line(queued_behind ? `Queued behind run ${queued_behind}, which has the same concurrency_key.` : "Queued.");
}
