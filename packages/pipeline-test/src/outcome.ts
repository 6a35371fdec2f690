import type { Engine, NotificationRecord, RunRecord } from "@stepgate/engine";
import type { Recorder, Rendered } from "./recorder.js";
import type { Script } from "./script.js";
import { fullName, recordNamesOf } from "./step-names.js";

/** What came of a case, with the keys that `expect` has. */
export interface Outcome {
  readonly status: string;
  readonly reason: string | null;
  readonly cleanup: string | undefined;
  /** The cleanups that failed, in the run and below it. */
  readonly failedCleanups: readonly FailedCleanup[];
  readonly took_seconds: number;
  readonly ran: readonly string[];
  readonly steps: readonly StepOutcome[];
  readonly notifications: readonly (NotificationRecord & Rendered)[];
}

interface FailedCleanup {
  /** The names of the step that ran the sub-pipeline, the full name first. None for the case's own run. */
  readonly caller: readonly string[];
  readonly reason: string;
}

interface StepOutcome {
  /** The full name first. */
  readonly names: readonly string[];
  readonly [key: string]: unknown;
}

const ALL = 1_000_000;

/** The top-level steps that were not skipped. */
export function stepsThatRan({ steps }: RunRecord): string[] {
  return steps.filter(({ group, status }) => group === null && status !== "skipped").map(({ name }) => name);
}

/** The oldest first. */
export async function childRunsOf(engine: Engine, runId: string): Promise<RunRecord[]> {
  const children = (await engine.listRuns({ parent_run_id: runId, limit: ALL })).reverse();
  return (await Promise.all(children.map(({ id }) => engine.getRun(id)))).filter((run) => run !== undefined);
}

export async function readOutcome(
  run: RunRecord,
  engine: Engine,
  script: Script,
  recorder: Recorder,
): Promise<Outcome> {
  const childRuns = await childRunsOf(engine, run.id);
  const steps: StepOutcome[] = [];
  for (const { name, status, reason, error, trust_report, parsed_output: output, prompt } of run.steps) {
    const path = await script.pathOf(run.id, name);
    const { calls = 0, config } = recorder.steps.get(fullName(path)) ?? {};
    // A weighted average is seldom the very number that a person would write.
    const trust = trust_report && Number(trust_report.trust.toFixed(6));
    const cleanups = childRuns.filter(({ parent_step }) => parent_step === name).map((child) => child.cleanup);
    const cleanup = cleanups.includes("failed") ? "failed" : cleanups.at(-1);
    steps.push({ names: recordNamesOf(path), status, reason, error, trust, calls, output, prompt, config, cleanup });
  }

  const order = (child: RunRecord): number => run.steps.findIndex(({ name }) => name === child.parent_step);
  const children: Outcome[] = [];
  for (const child of childRuns.sort((a, b) => order(a) - order(b)))
    children.push(await readOutcome(child, engine, script, recorder));

  const rendered = [...(recorder.notifications.get(run.id) ?? [])];
  const own = run.notifications.map((record) => ({ ...record, ...(record.error === null && rendered.shift()) }));
  return {
    status: run.status,
    reason: run.reason,
    cleanup: run.cleanup,
    failedCleanups: [
      ...children.flatMap((child) => child.failedCleanups),
      ...(await failedCleanupOf(run, engine, script)),
    ],
    took_seconds: (Date.parse(run.completed_at ?? "") - Date.parse(run.triggered_at)) / 1000,
    ran: stepsThatRan(run),
    steps: [...steps, ...children.flatMap((child) => child.steps)],
    notifications: [...children.flatMap((child) => child.notifications), ...own],
  };
}

async function failedCleanupOf(run: RunRecord, engine: Engine, script: Script): Promise<FailedCleanup[]> {
  if (run.cleanup !== "failed") return [];
  const { id, parent_run_id, parent_step, steps } = run;
  const names = (await engine.getRunPipeline(id))?.finally?.map(({ name }) => name) ?? [];
  const tried = steps.filter(({ name, status }) => names.includes(name) && status !== "skipped");
  const caller = parent_run_id && parent_step ? recordNamesOf(await script.pathOf(parent_run_id, parent_step)) : [];
  return [{ caller, reason: tried.flatMap(({ reason }) => reason ?? []).join(" ") }];
}
