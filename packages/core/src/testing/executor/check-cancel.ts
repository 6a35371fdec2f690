import { setImmediate as nextTurn } from "node:timers/promises";
import type { BaseExecutor, StepConfig } from "../../contract/base-executor.js";
import { StepgateError } from "../../contract/errors.js";
import { BrokenRule, messageOf } from "../findings.js";
import { outcomeWithin } from "../patience.js";
import type { Bench } from "./bench.js";
import { readOutput, type StepRun } from "./step-run.js";

/** Long enough for most work to be under way. If it is not, the abort must work all the same. */
const UNDER_WAY_SECONDS = 0.3;

export async function checkCancel(bench: Bench, executor: BaseExecutor, step: StepConfig): Promise<void> {
  const early = bench.newRun(executor, step);
  cancel(early);
  // A step with nothing to wait for may just as well finish.
  await expectEnd(bench, executor, early, early.enter(executor), "step, aborted beforehand,");
  if (!bench.subject.slowStep) return;

  const slowStep = await bench.prepare(executor, "slowStep", bench.subject.slowStep);
  const abortSlowStep = async (when: string, pause?: (work: Promise<unknown>) => Promise<void>): Promise<void> => {
    const run = bench.newRun(executor, slowStep, "silent");
    if (!pause) cancel(run);
    const work = run.enter(executor);
    work.catch(() => {});
    try {
      await pause?.(work);
    } finally {
      cancel(run);
    }
    const what = `slowStep, aborted ${when},`;
    if ((await expectEnd(bench, executor, run, work, what)) === "fulfilled") {
      throw new BrokenRule("cancel", `${what} returned an output instead of rejecting.`);
    }
  };
  const runBeside = async (what: string): Promise<void> => {
    const run = bench.newRun(executor, step);
    readOutput(await bench.finishRun("concurrency", what, run, () => run.enter(executor)));
  };

  let beside: Promise<unknown> | undefined;
  try {
    await abortSlowStep("while it ran", async (work) => {
      await expectStillRunning(work);
      beside = bench.findings.under("concurrency", () => runBeside("step, beside a call that was aborted,"));
    });
  } finally {
    await beside;
  }
  await abortSlowStep("as it began", () => nextTurn());
  await abortSlowStep("beforehand");
  await runBeside("step, after a call that was aborted,");
}

export function cancel(run: StepRun): void {
  run.controller.abort(new StepgateError("The step was cancelled.", { code: "cancelled" }));
}

async function expectStillRunning(work: Promise<unknown>): Promise<void> {
  const outcome = await outcomeWithin(UNDER_WAY_SECONDS, work);
  if (outcome.status === "pending") return;
  const how = outcome.status === "rejected" ? `failed: ${messageOf(outcome.reason)}` : "ended by itself.";
  throw new BrokenRule("samples", `slowStep must run until it is aborted, but it ${how}`);
}

async function expectEnd(
  bench: Bench,
  executor: BaseExecutor,
  run: StepRun,
  work: Promise<unknown>,
  what: string,
): Promise<"fulfilled" | "rejected"> {
  const { status } = await outcomeWithin(bench.patienceSeconds, work);
  await bench.finish("waits", "onWaitClosed", () => run.journal.cancelWaits(executor));
  if (status !== "pending") return status;
  throw new BrokenRule("cancel", `${what} was still running ${bench.patienceSeconds} s later.`);
}
