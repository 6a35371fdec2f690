import { StepgateError } from "@stepgate/core";
import type { RunRecord } from "../api/records.js";
import { owedBy } from "../interpreter/notifications/queue.js";
import type { CancelRequest, RunActivity } from "../journal/commands.js";
import { type Author, hasEnded, isFinal, type RunRow } from "../journal/rows.js";
import { describeMissingPart } from "../worker/missing-part.js";
import { noSuchRun, type Runtime } from "../worker/runtime.js";

const DAY_MS = 86_400_000;

/** Gives whether that changed anything. */
export async function cancelRun(
  runtime: Runtime,
  { id: runId, pipeline_name: pipeline }: Pick<RunRow, "id" | "pipeline_name">,
  { reason: given, ...manner }: CancelRequest,
  author: Author,
): Promise<boolean> {
  const { journal, services } = runtime;
  const reason = services.variables.secrets.maskText(given);
  const detail = { reason, ...(manner.force && { force: true }) };
  const audit = { ...author, action: "cancel", run_id: runId, pipeline, detail };
  const effects = await journal.cancel(runId, reason, services.clock.now(), { ...manner, audit });
  services.act(effects);
  return effects.cancelled.includes(runId);
}

export async function resumeRun(runtime: Runtime, runId: string, author: Author): Promise<void> {
  const { journal, services, loaded } = runtime;
  const run = (await journal.getRun(runId)) ?? noSuchRun(runId);
  const { definition } = await runtime.definitions.get(run.definition_hash);
  const resumed: RunRow = isFinal(run.status) ? run : { ...run, status: "waiting" };
  const missing = describeMissingPart(loaded.registry, resumed, definition, await journal.getNotifications(runId));
  if (missing)
    throw new StepgateError(`${missing} Install it${isFinal(run.status) ? "" : ", or cancel the run"}.`, {
      code: "conflict",
    });
  // A run that has ended may still owe notifications, but must not set its parent going.
  const root = isFinal(run.status) ? runId : (run.ancestors.at(-1)?.runId ?? runId);
  const audit = { ...author, action: "resume", run_id: runId, pipeline: run.pipeline_name };
  services.act(await journal.resume(root, runtime.ownRunsOnly, audit, services.clock.now()));
}

export async function waitForRun(
  runtime: Runtime,
  runId: string,
  untilWaiting: boolean,
  isKnownUnfinished = false,
): Promise<RunRecord> {
  const { waiters, scheduler, journal } = runtime;
  if (!isKnownUnfinished) {
    const state = (await journal.runStates([runId]))[0] ?? noSuchRun(runId);
    if (await isOutOfReach(runtime, state)) return runtime.requireRecord(runId);
  }
  const waiting = waiters.add(runId, untilWaiting);
  scheduler.holdProcess();
  if (!isKnownUnfinished) waiters.check([runId]).catch((error: unknown) => waiters.reject([runId], error));
  const record = (await waiting) ?? (await runtime.requireRecord(runId));
  // A deadline, an answer or a resume can set it going again before it is read.
  return record.status === "running" ? waitForRun(runtime, runId, untilWaiting) : record;
}

/** An engine that advances only its own runs would wait for ever for what someone else's ended run still owes. */
async function isOutOfReach({ journal, ownRunsOnly, services }: Runtime, state: RunActivity): Promise<boolean> {
  if (!ownRunsOnly || !hasEnded(state.status) || state.epoch !== null) return false;
  if (!state.busy && owedBy(state, await journal.getNotifications(state.id)).length === 0) return false;
  const { runs, owned } = await journal.due({ attendedOnly: true, skipDefinitions: [] }, services.clock.now() + DAY_MS);
  return !runs.some(({ id }) => id === state.id) && !owned.includes(state.id);
}
