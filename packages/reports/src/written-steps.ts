import type { NodeDefinition, PipelineDefinition, StepDefinition } from "@stepgate/engine";

/** Its steps and groups, those of `finally` last. */
export function nodesOf({ steps, finally: cleanup = [] }: PipelineDefinition): NodeDefinition[] {
  return [...steps, ...cleanup];
}

export function stepsOf(node: NodeDefinition): readonly StepDefinition[] {
  if (node.kind === "step") return [node];
  return node.kind === "parallel" ? node.branches : [node.branch];
}
