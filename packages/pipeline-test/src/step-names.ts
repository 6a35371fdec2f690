import type { NodeDefinition, PipelineDefinition, StepDefinition } from "@stepgate/engine";

/** A step, a group or a branch in one pipeline. */
export interface Level {
  /** As in the run's record: `step`, `group/branch` or `group/0`. */
  readonly name: string;
  /** A parallel branch's own name, or the fan-out that a branch belongs to. */
  readonly alias?: string;
  readonly inFanOut?: boolean;
  /** Undefined for a group. */
  readonly step?: StepDefinition;
}

/** Each fan-out is listed with one branch, `group/0`. */
export function levelsOf({ steps, finally: cleanup = [] }: PipelineDefinition): Level[] {
  return [...steps, ...cleanup].flatMap((node: NodeDefinition): Level[] => {
    const { name } = node;
    if (node.kind === "step") return [{ name, step: node }];
    if (node.kind === "fan_out")
      return [{ name }, { name: `${name}/0`, alias: name, inFanOut: true, step: node.branch }];
    return [{ name }, ...node.branches.map((step) => ({ name: `${name}/${step.name}`, alias: step.name, step }))];
  });
}

export function findLevel(definition: PipelineDefinition, name: string): Level {
  const levels = levelsOf(definition);
  const found =
    levels.find((level) => level.name === name) ?? levels.find((level) => level.name === asFirstBranch(name));
  return { ...found, name };
}

export function asFirstBranch(name: string): string {
  return name.replace(/\/\d+(?=\/|$)/g, "/0");
}

/** The names that a case may use for a step, the most exact first. `path` starts with the steps that ran its pipeline. */
export function namesOf(path: readonly Level[]): string[] {
  const spell = ([level, ...below]: readonly Level[]): string[] => {
    const own = [level?.name, level?.alias].filter((name) => name !== undefined);
    return below.length === 0 ? own : own.flatMap((name) => spell(below).map((rest) => `${name}/${rest}`));
  };
  return path.flatMap((_, start) => spell(path.slice(start)));
}

/** In `expect`, a fan-out's name means the group and not its branches. */
export function recordNamesOf(path: readonly Level[]): string[] {
  const last = path.at(-1);
  return namesOf(last?.inFanOut ? [...path.slice(0, -1), { name: last.name }] : path);
}

export function fullName(path: readonly Level[]): string {
  return path.map(({ name }) => name).join("/");
}
