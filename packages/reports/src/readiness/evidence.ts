import type { Engine, Execution, PipelineDefinition } from "@stepgate/engine";
import { findCurrentConfig } from "./current-config.js";
import type { Subject } from "./subjects.js";
import { count } from "./words.js";

// These keep a pipeline's page as quick with a long history as with a short one.
export const RUN_LIMIT = 1000;
const EXECUTION_LIMIT = 5000;

export interface Seen extends Execution {
  readonly isCurrent: boolean;
}

export interface Result extends Seen {
  /** The same for all branches that have their label from one mark. */
  readonly judgement: string;
}

/** Each list has the newest first. */
export interface Evidence {
  /** One for each run in which it ended. */
  readonly runs: readonly Seen[];
  /** How many runs those leave out, because the group had no branch to run. */
  readonly idle: number;
  /** What can have a label: the same for a step, and its branches' for a group. */
  readonly results: readonly Result[];
  readonly latestCalls: readonly Execution[];
  /** The most of each that the limits on reading allow. */
  readonly reach: { readonly runs: number; readonly results: number };
}

export async function readEvidence(
  engine: Engine,
  { name: pipeline, stage, vars }: PipelineDefinition,
  { name, node }: Subject,
): Promise<Evidence> {
  const all = await engine.listExecutions({ pipeline, stage, step: name, runs: RUN_LIMIT, limit: EXECUTION_LIMIT });
  const { isCurrent, latestCalls } = findCurrentConfig(node, vars, all);
  const own = all.filter((one) => one.name === name);
  if (node.kind === "step") {
    const runs = own.map((one) => resultOf(one, isCurrent(one)));
    return { runs, idle: 0, results: runs, latestCalls, reach: { runs: RUN_LIMIT, results: RUN_LIMIT } };
  }

  const groups = new Map(own.map((one) => [one.run_id, one]));
  const branches = all
    .filter((one) => one.name !== name)
    .map((one) => resultOf(one, isCurrent(one), groups.get(one.run_id)));
  const runsWith = (test: (one: Result) => unknown): Set<string> =>
    new Set(branches.filter(test).map(({ run_id }) => run_id));
  const [busy, labelled] = [runsWith(() => true), runsWith(({ label }) => label)];
  const outdated = runsWith((one) => !one.isCurrent);
  const ended = own.map((one) => ({
    ...one,
    // A fan-out over nothing has a confidence of 1, which no agent gave.
    effective_confidence: busy.has(one.run_id) ? one.effective_confidence : null,
    isCurrent: isCurrent(one) && !outdated.has(one.run_id),
  }));
  const runs = ended.filter(({ run_id, status }) => busy.has(run_id) || status === "failed");
  // A mark against a group must count even if it has no branch to pass the mark to.
  const whole = ended
    .filter(({ run_id, definition }) => definition.kind !== "step" && !labelled.has(run_id))
    .map((one) => resultOf({ ...one, effective_confidence: null }, one.isCurrent))
    .filter(({ label, status }) => label?.source === "step" || (label && status === "failed"));
  const reach =
    all.length < EXECUTION_LIMIT
      ? { runs: RUN_LIMIT, results: EXECUTION_LIMIT }
      : { runs: runs.length, results: branches.length };
  return { runs, idle: ended.length - runs.length, results: [...branches, ...whole], latestCalls, reach };
}

function resultOf(one: Execution, isCurrent: boolean, group?: Execution): Result {
  const isOwn = one.label !== null && one.label.source !== "run";
  // A mark on a group is nearer to its branches than one on the run.
  const from = !isOwn && group?.label?.source === "step" ? group : one;
  const { label } = from;
  // What gave no result cannot have been right, and is not to blame for its run if it was cancelled.
  const counts = one.effective_confidence !== null || (label?.value !== 1 && (isOwn || one.status !== "cancelled"));
  const judgement = label?.source === "run" ? one.run_id : `${one.run_id} ${from.name}`;
  return { ...one, isCurrent, label: counts ? label : null, judgement };
}

/** What a tier may count, and a sentence on what it leaves out. */
export function select<One extends Seen>(
  seen: readonly One[],
  { require_current_config }: { readonly require_current_config: boolean },
): { readonly counted: readonly One[]; readonly note: string } {
  const counted = require_current_config ? seen.filter(({ isCurrent }) => isCurrent) : seen;
  const left = seen.length - counted.length;
  const verb = left === 1 ? "is" : "are";
  return { counted, note: left > 0 ? ` ${count(left)} from another prompt, agent or model ${verb} left out.` : "" };
}
