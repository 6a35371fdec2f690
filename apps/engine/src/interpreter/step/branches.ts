import type { JsonObject } from "@stepgate/core";
import type { Variables } from "@stepgate/core/template";
import type { GroupDefinition, StepDefinition } from "../../definition/definition.js";
import type { ActiveStep } from "../session/active-step.js";
import { readItems } from "./fan-out-items.js";
import { JoinOutlook } from "./join-outlook.js";

export interface Branch {
  readonly name: string;
  readonly definition: StepDefinition;
  /** A fan-out's variables. */
  readonly item?: JsonObject;
}

export function listBranches(
  { session, now }: ActiveStep,
  group: GroupDefinition,
  locals: Variables | undefined,
): Branch[] {
  const { name } = group;
  if (group.kind === "parallel")
    return group.branches.map((branch) => ({ name: `${name}/${branch.name}`, definition: branch }));
  const items = readItems(group, session.scope.variablesFor(name, locals), session.services, now);
  return items.map((item, index) => ({
    name: `${name}/${index}`,
    definition: group.branch,
    item: { [group.as]: item, fan_out_index: index, fan_out_total: items.length },
  }));
}

export function outlookOf(group: GroupDefinition, branches: readonly Branch[]): JoinOutlook {
  return new JoinOutlook(
    group,
    branches.reduce((sum, { definition }) => sum + definition.weight, 0),
  );
}
