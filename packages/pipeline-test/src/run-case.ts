import { dirname, resolve } from "node:path";
import { isStepgateError, StepgateError } from "@stepgate/core";
import { createEngine, type Engine } from "@stepgate/engine";
import { type InternalOptions, openSqliteBackend } from "@stepgate/engine/internal";
import { DEFAULT_YAML_LIMITS, formatProblem, readYamlFile } from "@stepgate/yaml-file";
import { CalibrationHistory } from "./calibration-history.js";
import { compare } from "./compare.js";
import type { Mismatch } from "./match.js";
import { readOutcome } from "./outcome.js";
import type { Project } from "./project.js";
import { Recorder } from "./recorder.js";
import { Script } from "./script.js";
import { StandInExecutor } from "./stand-in-executor.js";
import type { TestCase } from "./test-schema.js";
import { VirtualTime } from "./virtual-time.js";

/** Runs a case on an engine of its own. The paths of its mismatches start at the case. */
export async function runCase(
  testCase: TestCase,
  testFile: string,
  project: Project,
): Promise<{ mismatches: Mismatch[]; ending: string }> {
  const clock = new VirtualTime();
  const recorder = new Recorder();
  const history = new CalibrationHistory(project.engine.settings.calibration);
  const script = new Script(testCase, () => engine);
  const stage = { script, clock, recorder, history, executors: project.executors };
  const backend = await openSqliteBackend(":memory:");
  const options: InternalOptions = {
    ...project.options,
    executors: project.executors.map((real) => new StandInExecutor(real, stage)),
    extraExecutors: undefined,
    backend: { ...backend, journal: clock.watch(backend.journal, { getLabels: history.getLabels }) },
    logger: recorder.logger,
    clock,
  };
  const engine: Engine = await createEngine(options);
  try {
    const { source, headers, strategy, team, inputs } = testCase;
    const event = await readEvent(testCase.event, testFile);
    const run = await clock.drive(engine.run(project.pipeline, event, { source, headers, strategy, team, inputs }));
    const ending = `The run ended as ${run.status}. ${run.reason ?? ""}`.trim();
    if (script.gaps.length > 0) return { mismatches: script.gaps.map((gap) => ({ ...gap, difference: [] })), ending };
    return { mismatches: compare(testCase.expect, await readOutcome(run, engine, script, recorder)), ending };
  } catch (error) {
    if (!isStepgateError(error)) throw error;
    const path = error.code === "bad_event" ? ["inputs" in error ? "inputs" : "event"] : [];
    return { mismatches: [{ path, message: error.message, difference: [] }], ending: "The run did not reach an end." };
  } finally {
    await engine.close({ graceSeconds: 0 });
  }
}

async function readEvent(event: TestCase["event"], testFile: string): Promise<object> {
  if (typeof event !== "string") return event;
  const source = await readYamlFile(resolve(dirname(testFile), event), DEFAULT_YAML_LIMITS, { likeJson: true });
  if (source.hasErrors) throw new StepgateError(source.problems.map(formatProblem).join(" "), { code: "bad_event" });
  return source.value as object;
}
