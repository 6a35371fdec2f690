import type { Engine, NotificationRecord, RunRecord } from "@stepgate/engine";
import type { Recorder, Rendered } from "./recorder.js";
import type { Script } from "./script.js";
import { fullName, recordNamesOf } from "./step-names.js";

/** What came of a case, with the keys that `expect` has. */
export interface Outcome {
  readonly status: string;
  readonly reason: string | null;
  readonly ran: readonly string[];
  readonly steps: readonly StepOutcome[];
  readonly notifications: readonly (NotificationRecord & Rendered)[];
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
  const steps: StepOutcome[] = [];
  for (const { name, status, reason, error, trust_report, parsed_output: output, prompt } of run.steps) {
    const path = await script.pathOf(run.id, name);
    const { calls = 0, config } = recorder.steps.get(fullName(path)) ?? {};
    // A weighted average is seldom the very number that a person would write.
    const trust = trust_report && Number(trust_report.trust.toFixed(6));
    steps.push({ names: recordNamesOf(path), status, reason, error, trust, calls, output, prompt, config });
  }

  const order = (child: RunRecord): number => run.steps.findIndex(({ name }) => name === child.parent_step);
  const children: Outcome[] = [];
  for (const child of (await childRunsOf(engine, run.id)).sort((a, b) => order(a) - order(b)))
    children.push(await readOutcome(child, engine, script, recorder));

  const rendered = [...(recorder.notifications.get(run.id) ?? [])];
  const own = run.notifications.map((record) => ({ ...record, ...(record.error === null && rendered.shift()) }));
  return {
    status: run.status,
    reason: run.reason,
    ran: stepsThatRan(run),
    steps: [...steps, ...children.flatMap((child) => child.steps)],
    notifications: [...children.flatMap((child) => child.notifications), ...own],
  };
}
