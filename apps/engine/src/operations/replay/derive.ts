import type { JsonObject } from "@stepgate/core";
import {
  type NodeDefinition,
  type Pipeline,
  type PipelineDefinition,
  type StepDefinition,
  toPipeline,
} from "../../definition/definition.js";
import { rowNameOf, type Target } from "./target.js";

/**
 * What a replay follows: the old run's earlier steps, whose rows are copied, and then the one step. It names each key
 * that it keeps, so a key that a later release adds stays out.
 */
export function derivePipeline(
  target: Target,
  before: PipelineDefinition,
  position: number,
  inputs: readonly string[],
  batch: JsonObject | undefined,
): Pipeline {
  const { definition: now, step, model, agents } = target;
  const leftOut = [...(step.checks.length > 0 ? ["deterministic_checks"] : []), ...(step.poll ? ["poll"] : [])];
  const definition: PipelineDefinition = {
    name: now.name,
    version: now.version,
    stage: "testing",
    // Today's rules hold for the recorded values, and no default stands in for a value that the run never had.
    inputs: now.inputs && Object.fromEntries(Object.entries(now.inputs).filter(([name]) => inputs.includes(name))),
    vars: now.vars,
    include: now.include,
    notifications: {},
    budget: now.budget,
    on_interrupted: now.on_interrupted,
    max_resume_age_seconds: now.max_resume_age_seconds,
    steps: [...before.steps.slice(0, position), deriveNode(target)],
    executors: [...new Set([step, step.verifier, step.grounding].flatMap((use) => use?.executor ?? []))],
    env_names: [...new Set([...before.env_names, ...now.env_names])],
    replay: { step: rowNameOf(target), model, agents, left_out: leftOut, batch },
  };
  return toPipeline(JSON.stringify(definition));
}

function deriveNode({ step, group }: Target): NodeDefinition {
  const on_failure = { policy: "abort" } as StepDefinition["on_failure"];
  const alone: StepDefinition = { ...step, checks: [], poll: undefined, on_failure };
  return group ? { ...group, join: "all_must_pass", branches: [alone] } : alone;
}
