import type { PipelineDefinition } from "@stepgate/engine";

/** As much of a pipeline as it takes to explain a run's record. A whole definition is one too. */
export interface PipelineOutline {
  readonly steps: readonly OutlinedStep[];
  readonly finally?: readonly OutlinedStep[] | null;
}

interface OutlinedStep {
  readonly name: string;
  readonly kind: string;
  readonly on_failure?: { readonly policy: string };
}

export function outlineOf(definition: PipelineDefinition): PipelineOutline {
  const outline = (node: PipelineDefinition["steps"][number]): OutlinedStep => ({
    name: node.name,
    kind: node.kind,
    ...(node.kind === "step" && { on_failure: { policy: node.on_failure.policy } }),
  });
  return { steps: definition.steps.map(outline), finally: definition.finally?.map(outline) ?? null };
}
