import { isDeepStrictEqual } from "node:util";
import type { Stage } from "@stepgate/core";
import type { Engine, Execution, NodeDefinition, StepDefinition } from "@stepgate/engine";
import { stepsOf } from "../written-steps.js";
import type { Subject } from "./subjects.js";
import { count } from "./words.js";

// These keep a pipeline's page as quick with a long history as with a short one.
export const RUN_LIMIT = 1000;
const EXECUTION_LIMIT = 5000;

export interface Seen extends Execution {
  /** Whether it is of the step as the file now has it, and of the version of its agent that answered last. */
  readonly isCurrent: boolean;
}

/** Each list has the newest first. */
export interface Evidence {
  /** One for each run in which it ended. */
  readonly runs: readonly Seen[];
  /** What can have a label: the same for a step, and its branches' for a group. */
  readonly results: readonly Seen[];
  /** The most of each that the limits on reading allow. */
  readonly reach: { readonly runs: number; readonly results: number };
}

export async function readEvidence(
  engine: Engine,
  pipeline: string,
  stage: Stage,
  { name, node }: Subject,
): Promise<Evidence> {
  const all = await engine.listExecutions({ pipeline, stage, step: name, runs: RUN_LIMIT, limit: EXECUTION_LIMIT });
  const isCurrent = currencyTest(node);
  const own = all.filter((one) => one.name === name);
  if (node.kind === "step") {
    const runs = own.map((one) => ({ ...one, isCurrent: isCurrent(one) }));
    return { runs, results: runs, reach: { runs: RUN_LIMIT, results: RUN_LIMIT } };
  }

  const groups = new Map(own.map((one) => [one.run_id, one]));
  const results = all
    .filter((one) => one.name !== name)
    .map((one) => ({ ...one, label: labelIn(groups.get(one.run_id), one), isCurrent: isCurrent(one) }));
  const withBranches = new Set(results.map(({ run_id }) => run_id));
  const outdated = new Set(results.flatMap((one) => (one.isCurrent ? [] : one.run_id)));
  const runs = own.map((one) => ({
    ...one,
    // A fan-out over nothing has a confidence of 1, which no agent gave.
    effective_confidence: withBranches.has(one.run_id) ? one.effective_confidence : null,
    isCurrent: isCurrent(one) && !outdated.has(one.run_id),
  }));
  const reach =
    all.length < EXECUTION_LIMIT
      ? { runs: RUN_LIMIT, results: EXECUTION_LIMIT }
      : { runs: runs.length, results: results.length };
  return { runs, results, reach };
}

/** A mark on a group is nearer to its branches than one on the run. */
function labelIn(group: Execution | undefined, { label, bucket }: Execution): Execution["label"] {
  const isOpen = bucket !== null && (label === null || label.source === "run");
  return isOpen && group?.label?.source === "step" ? group.label : label;
}

/** To be asked of the newest execution first, since only a call tells an agent's version. */
function currencyTest(node: NodeDefinition): (execution: Execution) => boolean {
  const now = stepsOf(node).map(configOf);
  const verdicts = new Map<NodeDefinition, boolean>();
  const versions = new Map<string | null, string | null>();
  const isAsWritten = (then: NodeDefinition): boolean => {
    const configs = stepsOf(then).map(configOf);
    const areKept = configs.every((config) => now.some((other) => isDeepStrictEqual(config, other)));
    return areKept && (then.kind === "step" || configs.length === now.length);
  };
  return ({ definition, agent, agent_version, bucket }) => {
    if (!verdicts.has(definition)) verdicts.set(definition, isAsWritten(definition));
    if (!verdicts.get(definition)) return false;
    // Neither a group nor a call that failed early names a version.
    if (agent_version === null && bucket === null) return true;
    if (!versions.has(agent)) versions.set(agent, agent_version);
    return versions.get(agent) === agent_version;
  };
}

/** Thresholds and checks are left out, so that tuning them costs no evidence. */
function configOf({ name, executor, executor_config, prompt_hash }: StepDefinition): unknown[] {
  return [name, executor, executor_config, prompt_hash];
}

/** What a tier may count, and a sentence on what it leaves out. */
export function select(
  seen: readonly Seen[],
  { require_current_config }: { readonly require_current_config: boolean },
): { readonly counted: readonly Seen[]; readonly note: string } {
  const counted = require_current_config ? seen.filter(({ isCurrent }) => isCurrent) : seen;
  const left = seen.length - counted.length;
  const verb = left === 1 ? "is" : "are";
  return { counted, note: left > 0 ? ` ${count(left)} from an earlier prompt or agent ${verb} left out.` : "" };
}
