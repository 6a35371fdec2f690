import { StepgateError } from "@stepgate/core";
import type { Budget } from "../../definition/definition.js";
import type { Ancestor, RunRow } from "../../journal/rows.js";
import type { Session } from "./session.js";

/** The code of the error that ends a step from outside, whichever of its calls was in progress. */
export const OVER_BUDGET = "budget";

export function hasBudget({ definition, run }: Session): boolean {
  return definition.budget !== undefined || run.ancestors.some(({ budget }) => budget !== undefined);
}

/** A run that has overspent must still clean up, so no budget reaches into a `finally`. */
function budgetsOver({ definition, run }: Session): Pick<Ancestor, "runId" | "budget">[] {
  if (run.verdict) return [];
  const cleaning = run.ancestors.findIndex(({ isCleaningUp }) => isCleaningUp);
  return [{ runId: run.id, budget: definition.budget }, ...run.ancestors.slice(0, cleaning < 0 ? undefined : cleaning)];
}

/** Why the run may spend no more, if its own budget or that of a run above it is exceeded. */
export async function findOverspend(session: Session): Promise<string | undefined> {
  await session.saved();
  for (const { runId, budget } of budgetsOver(session)) {
    const spender = budget && (await session.consult(session.services.journal.getRun(runId)));
    const excess = budget && spender && describeExcess(budget, spender);
    if (excess) return `The budget of "${spender.pipeline_name}" is exceeded: ${excess}.`;
  }
  return undefined;
}

export async function refuseSpending(session: Session): Promise<StepgateError | undefined> {
  const overspend = await findOverspend(session);
  return overspend === undefined ? undefined : new StepgateError(overspend, { code: OVER_BUDGET, kind: "fatal" });
}

function describeExcess({ max_tokens, max_usd }: Budget, { total_tokens, total_cost_usd }: RunRow): string | undefined {
  if (max_tokens !== undefined && total_tokens > max_tokens)
    return `${total_tokens} tokens were used, and max_tokens is ${max_tokens}`;
  const cost = Number((total_cost_usd ?? 0).toFixed(9));
  return max_usd !== undefined && cost > max_usd ? `$${cost} was spent, and max_usd is ${max_usd}` : undefined;
}
