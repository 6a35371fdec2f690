import { describeProblems } from "../../config/check-config.js";
import type { BaseExecutor, StepConfig } from "../../contract/base-executor.js";
import { setLongTimeout } from "../../running/abort.js";
import type { CheckedOutput } from "../../running/check-output.js";
import { isRecord, showValue } from "../../running/plain-data.js";
import type { StepInput } from "../../running/run-step.js";
import { timeoutError } from "../../running/to-error.js";
import { BrokenRule } from "../findings.js";
import { outcomeWithin } from "../patience.js";
import type { Bench } from "./bench.js";
import { checkDeclared, readDescription } from "./check-description.js";
import { readOutput, type StepRun } from "./step-run.js";

const CALLS_AT_ONCE = 4;

/** An undisturbed run of `step`, which the other runs are compared with. */
export interface Baseline {
  readonly run: StepRun;
  readonly output: CheckedOutput;
}

export async function checkSuccess(bench: Bench, executor: BaseExecutor): Promise<Baseline> {
  const { findings } = bench;
  const step = await bench.prepare(executor, "step", bench.subject.step);
  const description = await findings.under("describe", () => readDescription(executor, step, findings));
  const refusal = describeProblems(description?.problems ?? [], ["executor_config"]);
  if (refusal) findings.add("samples", `describe refuses step: ${refusal}`);
  const run = bench.newRun(executor, step);
  const returned = await bench.finishRun("samples", "step", run, () => run.enter(executor));
  if (description) checkDeclared(description, run, findings);
  return { run, output: readOutput(returned) };
}

export async function checkConcurrency(bench: Bench, executor: BaseExecutor, baseline: Baseline): Promise<void> {
  const runs = Array.from({ length: CALLS_AT_ONCE }, () => bench.newRun(executor, baseline.run.step));
  const check = async (run: StepRun): Promise<void> => {
    const what = `One of ${CALLS_AT_ONCE} calls at once`;
    const output = readOutput(await bench.finishRun("concurrency", what, run, () => run.enter(executor)));
    const text = JSON.stringify(output);
    if (runs.some((other) => other !== run && text.includes(other.context.runId))) {
      throw new BrokenRule("concurrency", `${what} returned data of another.`);
    }
    if (baseline.run.rendered.length > 0 && run.rendered.length === 0) {
      throw new BrokenRule("concurrency", `${what} rendered nothing with its own context.`);
    }
  };
  await Promise.all(runs.map((run) => bench.findings.under("concurrency", () => check(run))));
}

export async function checkFailure(bench: Bench, executor: BaseExecutor, input: StepInput): Promise<void> {
  const { findings } = bench;
  const step = await bench.prepare(executor, "failingStep", input);
  const description = await findings.under("describe", () => readDescription(executor, step, findings));
  const run = bench.newRun(executor, step, "failing");
  const disarm = armTimeout(step, run.controller);
  const outcome = await outcomeWithin(bench.stepSeconds, run.enter(executor));
  disarm();
  if (description) checkDeclared(description, run, findings);

  if (outcome.status === "pending") {
    run.controller.abort();
    throw new BrokenRule("samples", `failingStep had not ended after ${bench.stepSeconds} s.`);
  }
  if (outcome.status === "fulfilled") {
    const { confidence } = readOutput(outcome.value);
    if (confidence === 0 || run.vetoed) return;
    throw new BrokenRule("samples", `failingStep succeeded, with confidence ${confidence}.`);
  }
  const { reason } = outcome;
  if (!isError(reason))
    throw new BrokenRule("failure", `failingStep threw ${showValue(reason)}, which is not an Error.`);
  if (reason.message.trim() === "") throw new BrokenRule("failure", "failingStep threw an Error with no message.");
}

function armTimeout({ timeout_seconds: seconds }: StepConfig, controller: AbortController): () => void {
  if (seconds === undefined) return () => {};
  return setLongTimeout(() => controller.abort(timeoutError(seconds)), seconds * 1000);
}

/** Some test frameworks run code in another realm, where `instanceof` fails for Node's own errors. */
function isError(value: unknown): value is Error {
  return value instanceof Error || (isRecord(value) && Object.prototype.toString.call(value) === "[object Error]");
}
