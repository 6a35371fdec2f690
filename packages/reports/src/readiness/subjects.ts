import type { NodeDefinition, PipelineDefinition, ReadinessCriteria, WrittenReadiness } from "@stepgate/engine";
import { nodesOf } from "../written-steps.js";
import type { Tiers } from "./report.js";

/** What is judged: a step, a group as a whole, or a branch that has a `readiness` of its own. */
export interface Subject {
  /** That of its record. */
  readonly name: string;
  readonly node: NodeDefinition;
  readonly tiers: Tiers;
}

export function subjectsOf(definition: PipelineDefinition, written: WrittenReadiness["criteria"]): Subject[] {
  const ofPipeline = inherit({}, written.get(""));
  return nodesOf(definition).flatMap((node) => {
    const tiers = inherit(ofPipeline, written.get(node.name));
    const branches = (node.kind === "parallel" ? node.branches : []).flatMap((branch) => {
      const name = `${node.name}/${branch.name}`;
      const own = written.get(name);
      return own ? { name, node: branch, tiers: inherit(tiers, own) } : [];
    });
    return [{ name: node.name, node, tiers }, ...branches];
  });
}

/** A tier is replaced whole, and null removes one or all. */
function inherit(outer: Tiers, own: ReadinessCriteria | undefined): Tiers {
  return own === null ? {} : { ...outer, ...own };
}
