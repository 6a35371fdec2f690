import { isDeepStrictEqual } from "node:util";
import { type Execution, type NodeDefinition, type StepDefinition, varsReadBy } from "@stepgate/engine";
import { stepsOf } from "../written-steps.js";

type Vars = Execution["vars"];

export interface CurrentConfig {
  /** Whether it is of the step as the file now has it, and of the agent version and the model of the latest call. */
  isCurrent(execution: Execution): boolean;
  /** Of the step, or of each branch. */
  readonly latestCalls: readonly Execution[];
}

/** Only a call tells an agent's version and its model, so they are taken from `executions`, the newest first. */
export function findCurrentConfig(node: NodeDefinition, vars: Vars, executions: readonly Execution[]): CurrentConfig {
  const isAsWritten = writtenTest(node, vars);
  const versions = new Map<string | null, string | null>();
  const latest = new Map<string, Execution>();
  for (const one of executions.filter(isAsWritten)) {
    const { agent, agent_version, model, bucket, definition } = one;
    if (definition.kind !== "step") continue;
    // A call that failed early names neither.
    if ((agent_version ?? bucket) !== null && !versions.has(agent)) versions.set(agent, agent_version);
    if ((model ?? bucket) !== null && !latest.has(callerOf(one))) latest.set(callerOf(one), one);
  }
  const answered = new Set(executions.flatMap((one) => (one.bucket !== null && modelOf(one)) || []));
  const isCurrent = (one: Execution): boolean => {
    if (!isAsWritten(one)) return false;
    if (one.definition.kind !== "step") return true;
    if ((one.agent_version ?? one.bucket) !== null && versions.get(one.agent) !== one.agent_version) return false;
    const model = modelOf(one);
    if (model === modelOf(latest.get(callerOf(one)) ?? one)) return true;
    // A failed call may know the present model by another name, so it counts unless it names one that has answered.
    return one.bucket === null && !answered.has(model ?? "");
  };
  return { isCurrent, latestCalls: [...latest.values()] };
}

export function modelOf({ provider, model }: Execution): string | null {
  return model !== null && provider !== null ? `${provider}/${model}` : model;
}

function callerOf({ definition, agent }: Execution): string {
  return `${definition.name}/${agent}`;
}

function writtenTest(node: NodeDefinition, vars: Vars): (execution: Execution) => boolean {
  const now = stepsOf(node).map((step) => configOf(step, vars));
  const verdicts = new Map<NodeDefinition, boolean>();
  return ({ definition: then, vars: varsThen }) => {
    if (!verdicts.has(then)) {
      const configs = stepsOf(then).map((step) => configOf(step, varsThen));
      const areKept = configs.every((config) => now.some((other) => isDeepStrictEqual(config, other)));
      verdicts.set(then, areKept && (then.kind === "step" || configs.length === now.length));
    }
    return verdicts.get(then) === true;
  };
}

/** Thresholds and checks are left out, so that tuning them costs no evidence. */
function configOf(step: StepDefinition, vars: Vars): unknown[] {
  const { name, executor, executor_config, prompt_template, prompt_hash } = step;
  return [name, executor, executor_config, prompt_hash, varsReadBy([prompt_template, executor_config], vars)];
}
