import type { Wait } from "@stepgate/core";
import type {
  Engine,
  NodeDefinition,
  PipelineDefinition,
  RunRecord,
  StepDefinition,
  StepRecord,
} from "@stepgate/engine";
import { nodesOf, stepsOf } from "@stepgate/engine/internal";

export interface RunWithPipeline {
  readonly run: RunRecord;
  readonly definition: PipelineDefinition;
}

/** A run, and what the approval holds up in it. */
export interface Level extends RunWithPipeline {
  /** Of the top-level step or group. Those of `finally` follow the others. */
  readonly position: number;
  readonly node: NodeDefinition | undefined;
  /** The node itself, or its branch. */
  readonly step: StepDefinition | undefined;
  readonly record: StepRecord | undefined;
}

/** The approval's own run first, and then those above it. `known` saves reading one of them again. */
export async function levelsOf(engine: Engine, wait: Wait, known?: RunWithPipeline): Promise<Level[]> {
  const levels: Level[] = [];
  let id: string | null = wait.run_id;
  let name: string | null = wait.step;
  while (id !== null) {
    const run: RunRecord | undefined = id === known?.run.id ? known.run : await engine.getRun(id);
    const definition = id === known?.run.id ? known.definition : await engine.getRunPipeline(id);
    if (!run || !definition) break;
    levels.push(levelAt({ run, definition }, name ?? ""));
    [id, name] = [run.parent_run_id, run.parent_step];
  }
  return levels;
}

function levelAt({ run, definition }: RunWithPipeline, name: string): Level {
  const nodes = nodesOf(definition);
  const position = nodes.findIndex((node) => node.name === name.split("/")[0]);
  const node = nodes[position];
  const step = node && stepsOf(node).find((step) => node.kind !== "parallel" || `${node.name}/${step.name}` === name);
  return { run, definition, position, node, step, record: run.steps.find((record) => record.name === name) };
}
