import { StepgateError } from "@stepgate/core";
import type { RunRow } from "../../journal/rows.js";

/** A replay calls its one step and nothing else. `wish` follows "the step", as in "asked for an approval". */
export function refuseInReplay({ replay_of }: RunRow, wish: string): void {
  if (!replay_of) return;
  throw new StepgateError(`The step ${wish}, which a replay may not do. Try it in a run of the whole pipeline.`, {
    code: "replay",
  });
}
