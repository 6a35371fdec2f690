import { approvalTerms, valueAt } from "@stepgate/core/host";
import { toWait } from "../../journal/masked-wait.js";
import type { StepRow, WaitRow } from "../../journal/rows.js";
import type { ActiveStep } from "../session/active-step.js";

/** Why no person's approval stands before this step, in its run or in a run above it. Undefined if one does. */
export async function findMissingApproval({ session, row }: ActiveStep): Promise<string | undefined> {
  const { history, services } = session;
  let latest = latestDecisions([...history.steps.values()], [...history.waits.byId.values()], row.position);
  let { run } = session;
  while (latest.length === 0 && run.parent_run_id !== null) {
    const parent = await session.consult(services.journal.readHistory(run.parent_run_id));
    const caller = parent?.steps.find(({ name }) => name === run.origin?.step);
    if (!parent || !caller) break;
    latest = latestDecisions(parent.steps, parent.waits, caller.position);
    run = parent.run;
  }
  const refused = latest.find((wait) => !isApprovedByPerson(wait));
  if (refused) return `No person approved the step "${refused.step}".`;
  if (latest.length > 0) return undefined;
  const fix = run.rerun_of === null ? "" : " An approval holds for one run, so rerun from the step that asks.";
  return `No person has approved an earlier step of this run.${fix}`;
}

/** The decided approvals of the last step or group before that position that has any, so that a later "no" wins. */
function latestDecisions(steps: readonly StepRow[], waits: readonly WaitRow[], before: number): WaitRow[] {
  const positions = new Map(steps.map(({ name, position }) => [name, position]));
  const positionOf = ({ step }: WaitRow): number => positions.get(step) ?? before;
  const decided = waits.filter(
    (wait) => wait.status === "settled" && positionOf(wait) < before && approvalTerms(toWait(wait)),
  );
  const last = decided.reduce((most, wait) => Math.max(most, positionOf(wait)), 0);
  return decided.filter((wait) => positionOf(wait) === last);
}

function isApprovedByPerson(row: WaitRow): boolean {
  const { value } = toWait(row);
  return valueAt(value, ["decision"]) === "approved" && valueAt(value, ["votes", 0, "decision"]) === "approve";
}
