import { Bench } from "./bench.js";
import { checkConcurrency, checkFailure, checkSuccess } from "./check-calls.js";
import { checkCancel } from "./check-cancel.js";
import { checkReplay } from "./check-replay.js";
import { checkShape } from "./check-shape.js";
import { HandleWatch } from "./handle-watch.js";
import { pollUntil } from "./patience.js";
import type { ConformanceSubject } from "./subject.js";

/**
 * Checks an executor against the contract, under any test framework. Rejects with a list of the rules that it breaks,
 * and how to mend each.
 */
export async function checkConformance(subject: ConformanceSubject): Promise<void> {
  const bench = new Bench(subject);
  const { findings } = bench;
  const handles = new HandleWatch();
  try {
    await handles.follow(() => findings.under("samples", () => runChecks(bench)));
    await pollUntil(bench.patienceSeconds, () => handles.leaks().length === 0);
    for (const leak of handles.leaks()) findings.add("handles", `${leak} is left after close().`);
  } finally {
    handles.stop();
  }
  findings.throwIfAny();
}

async function runChecks(bench: Bench): Promise<void> {
  const { findings, subject } = bench;
  const unstarted = await bench.create();
  try {
    await checkShape(unstarted, findings);
  } finally {
    await bench.close(unstarted, "close() without start()");
  }
  await bench.withExecutor(async (executor) => {
    const baseline = await findings.under("samples", () => checkSuccess(bench, executor));
    const { failingStep } = subject;
    if (failingStep) await findings.under("failure", () => checkFailure(bench, executor, failingStep));
    // The other checks run the same step, and would only repeat why it fails.
    if (!baseline) return;
    await checkConcurrency(bench, executor, baseline);
    await findings.under("replay", () => checkReplay(bench, executor, baseline));
    await findings.under("cancel", () => checkCancel(bench, executor, baseline.run.step));
  });
}
