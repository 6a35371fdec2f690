import type { Engine, PipelineDefinition } from "@stepgate/engine";

/**
 * What a run of this pipeline would follow if it started now: the pipeline, and those that it may call. Only an executor
 * knows which of its values name a pipeline, so any value that is a pipeline's name counts. That errs towards asking again.
 */
export function pipelinesInForce(engine: Engine, name: string): PipelineDefinition[] {
  const loaded = new Map(
    engine.listPipelines().flatMap(({ definition }) => (definition ? [[definition.name, definition]] : [])),
  );
  const names = new Set([name]);
  const collect = (value: unknown): void => {
    if (typeof value === "string" && loaded.has(value)) names.add(value);
    else if (typeof value === "object" && value !== null) Object.values(value).forEach(collect);
  };
  // The loop also visits the names that it adds.
  for (const reached of names) collect([loaded.get(reached)?.steps, loaded.get(reached)?.finally]);
  return [...names].flatMap((reached) => loaded.get(reached) ?? []);
}
