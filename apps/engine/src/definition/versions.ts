import { createHash } from "node:crypto";
import { isRecord } from "@stepgate/core/host";
import {
  type NodeDefinition,
  nodesOf,
  type PipelineDefinition,
  type StepDefinition,
  stepsOf,
  variableName,
} from "./definition.js";

/** Hashes of a step as it is written. Evidence is stored under them, so a later release must give the same. */
export interface StepVersions {
  /** Of all that bears on its result and its trust. */
  readonly whole: string;
  /** Of its `prompt_template` and its `when`. */
  readonly prompt: string;
}

/** For a step, a group or a branch, by a name that templates know. Each hash covers the `vars` that are read too. */
export function stepVersions(definition: PipelineDefinition, name: string): StepVersions | undefined {
  const [head, branchName] = variableName(name).split("/");
  const isCalled = (wanted: string | undefined) => (part: NodeDefinition) => variableName(part.name) === wanted;
  const node = nodesOf(definition).find((candidate) => [candidate, ...stepsOf(candidate)].some(isCalled(head)));
  if (!node) return undefined;
  const branch = stepsOf(node).find(isCalled(branchName ?? head));
  const steps = branch ? [branch] : stepsOf(node);
  const withVars = (parts: unknown): string => hashOf([parts, varsReadBy(parts, definition.vars)]);
  return {
    whole: withVars([node.kind !== "step" && [node.when, node.join, gateOf(node)], ...steps.map(meaningOf)]),
    prompt: withVars([node.when, ...steps.map(({ prompt_template, when }) => [prompt_template, when])]),
  };
}

/** Those of a pipeline's `vars` that the texts in some parts of it name. */
export function varsReadBy(parts: unknown, vars: PipelineDefinition["vars"]): PipelineDefinition["vars"] {
  return Object.fromEntries(Object.entries(vars).filter(([key]) => mentions(parts, key)));
}

function meaningOf(step: StepDefinition): unknown[] {
  const { executor, executor_config, prompt_template, when, weight, verifier, grounding, checks, calibration } = step;
  const signals = [verifier, grounding, checks, calibration, step.loop_until, step.poll?.until];
  return [executor, executor_config, prompt_template, when, weight, gateOf(step), ...signals];
}

/** A gate decides which results get as far as the next step. */
function gateOf({ gate }: NodeDefinition): number {
  return gate && gate.on_low_confidence !== "proceed" ? gate.confidence_threshold : 0;
}

/** Neither a time limit nor the order of keys changes it. */
export function hashOf(value: unknown): string {
  const json = JSON.stringify(value, (_, item: unknown) => {
    if (!isRecord(item)) return item;
    const keys = Object.keys(item).filter((key) => key !== "timeout_seconds");
    return Object.fromEntries(keys.sort().map((key) => [key, item[key]]));
  });
  return createHash("sha256").update(json).digest("hex").slice(0, 16);
}

/** Goes by words, since only an executor knows which of its texts are templates. That errs towards a mention. */
export function mentions(value: unknown, name: string): boolean {
  if (typeof value === "string") return value.split(/[^\p{L}\p{N}_]+/u).includes(name);
  return typeof value === "object" && value !== null && Object.values(value).some((item) => mentions(item, name));
}
