import { StepgateError } from "@stepgate/core";
import type { RunRecord } from "../api/records.js";
import { isFinal } from "../backend/rows.js";
import { noSuchRun, type Runtime } from "./runtime.js";

export async function cancelRun(runtime: Runtime, runId: string, reason: string): Promise<void> {
  const { journal, services } = runtime;
  services.act(await journal.cancel(runId, reason, services.clock.now()));
}

export async function resumeRun(runtime: Runtime, runId: string): Promise<void> {
  const { journal, services, loaded } = runtime;
  const run = (await journal.getRun(runId)) ?? noSuchRun(runId);
  const { definition } = await runtime.definitions.get(run.definition_hash);
  const missing = isFinal(run.status) ? undefined : definition.executors.find((name) => !loaded.registry.has(name));
  if (missing)
    throw new StepgateError(
      `Run ${runId} needs the executor "${missing}", which is not installed here. Install it, or cancel the run.`,
      { code: "conflict" },
    );
  // A run that has ended may still owe notifications, but must not set its parent going.
  const root = isFinal(run.status) ? runId : (run.ancestors.at(-1)?.runId ?? runId);
  services.act(await journal.resume(root, runtime.ownRunsOnly));
}

export async function waitForRun(
  runtime: Runtime,
  runId: string,
  untilWaiting: boolean,
  isKnownUnfinished = false,
): Promise<RunRecord> {
  const { waiters, scheduler, journal } = runtime;
  if (!isKnownUnfinished && (await journal.runStates([runId])).length === 0) noSuchRun(runId);
  const waiting = waiters.add(runId, untilWaiting);
  scheduler.holdProcess();
  if (!isKnownUnfinished) waiters.check([runId]).catch((error: unknown) => waiters.reject([runId], error));
  return (await waiting) ?? runtime.requireRecord(runId);
}
