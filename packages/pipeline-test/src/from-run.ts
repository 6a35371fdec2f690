import { resolve } from "node:path";
import { StepgateError } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import { parseYaml } from "@stepgate/yaml-file";
import { stringify } from "yaml";
import { recordedCase } from "./recorded-case.js";
import type { FileResult, TestOptions } from "./results.js";
import { runTestFile } from "./run-tests.js";

const REPLAYABLE: readonly string[] = ["completed", "stopped", "escalated", "aborted", "failed"];

/**
 * Gives the text of a test file that replays a run, and the result of running that text as if it stood at `file`. It
 * fails if the pipeline has changed since.
 */
export async function writeCaseFromRun(
  engine: Engine,
  runId: string,
  file: string,
  options: TestOptions = {},
): Promise<{ text: string; result: FileResult }> {
  const run = await engine.getRun(runId);
  if (!run)
    throw new StepgateError(`There is no run ${JSON.stringify(runId)}. List them with: stepgate runs list`, {
      code: "not_found",
    });
  if (!REPLAYABLE.includes(run.status)) {
    const message = `Run ${runId} is ${run.status}. A case can replay only a run that reached its own end: ${REPLAYABLE.join(", ")}.`;
    throw new StepgateError(message, { code: "bad_run" });
  }
  // Outputs were masked when they were stored, but the event was not.
  const mask = (_: unknown, value: unknown): unknown => (typeof value === "string" ? engine.mask(value) : value);
  const testFile = { pipeline: run.pipeline_name, cases: [await recordedCase(engine, run)] };
  const text = stringify(testFile, mask, { aliasDuplicateObjects: false, lineWidth: 0 });
  return { text, result: await runTestFile(parseYaml(text, resolve(file)), options) };
}
