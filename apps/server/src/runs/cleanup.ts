import type { PipelineDefinition, RunRecord, StepRecord } from "@stepgate/engine";
import type { PipelineOutline } from "./outline.js";

export function isInFinally(definition: PipelineDefinition, { name, group }: StepRecord): boolean {
  return definition.finally?.some((node) => node.name === (group ?? name)) === true;
}

/** For each step that made the cleanup fail, a sentence that names it. */
export function cleanupFailures(run: RunRecord, definition: PipelineOutline): string[] {
  return (definition.finally ?? []).flatMap((node) => {
    const step = run.steps.find(({ name }) => name === node.name);
    if (!step) return `Step "${node.name}" did not run.`;
    const isExcused = step.status === "failed" && node.kind === "step" && node.on_failure?.policy === "continue";
    if (isExcused || ["completed", "skipped", "stopped"].includes(step.status)) return [];
    return (step.status !== "cancelled" && step.reason) || `Step "${step.name}" was cut off, and then cancelled.`;
  });
}
