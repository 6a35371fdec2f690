import type { CheckedOutput } from "@stepgate/core";
import { explainTrip, type TrustReport } from "@stepgate/trust";
import type { Gate, Join, NodeDefinition } from "../../definition/definition.js";
import type { StepRow } from "../../journal/rows.js";

// The rules that decide where a run goes. All are pure.

export type Verdict = Pick<StepRow, "status" | "reason" | "on_abort">;

export function applyGate(name: string, gate: Gate | null, report: TrustReport, note = ""): Verdict {
  if (!gate || report.passed || gate.on_low_confidence === "proceed") return { status: "completed" };
  const why = `${explainTrip(report)}.${note}`;
  if (gate.on_low_confidence === "escalate") return { status: "escalated", reason: `Step "${name}" escalated: ${why}` };
  return { status: "aborted", reason: `Step "${name}" aborted the run: ${why}`, on_abort: gate.on_abort };
}

export function applyProceed(name: string, verdict: Verdict, output: CheckedOutput): Verdict {
  if (verdict.status !== "completed" || output.proceed !== false) return verdict;
  return { status: "stopped", reason: `Step "${name}" stopped the run: ${output.proceed_reason ?? output.summary}` };
}

/** Whether the run may go on after this top-level row. It lists what passes, so anything unforeseen stops the run. */
export function letsRunGoOn(node: NodeDefinition, row: StepRow): boolean {
  if (row.status !== "failed") return row.status === "completed" || row.status === "skipped";
  const step = node.kind === "fan_out" ? node.branch : node;
  return step.kind === "step" && step.on_failure.policy === "continue";
}

/** Whether a step or a run ended on a verdict against going on, and not by an error or from outside. */
export function isRefusal(status: string): boolean {
  return status === "escalated" || status === "aborted" || status === "stopped";
}

export function endsGroup(branch: StepRow): boolean {
  return branch.status === "escalated" || branch.status === "aborted";
}

export interface JoinInput {
  readonly trust: number;
  readonly weight: number;
}

export function joinTrust(join: Join, branches: readonly JoinInput[]): number {
  const lowest = branches.reduce((least, { trust }) => Math.min(least, trust), 1);
  const highest = branches.reduce((most, { trust }) => Math.max(most, trust), 0);
  if (join === "all_must_pass") return lowest;
  if (join === "any_must_pass") return highest;
  const total = branches.reduce((sum, { weight }) => sum + weight, 0);
  if (total === 0) return 0;
  const average = branches.reduce((sum, { trust, weight }) => sum + trust * weight, 0) / total;
  // Binary rounding must not take three branches of 0.7 under a threshold of 0.7.
  return Math.min(highest, Math.max(lowest, Number(average.toFixed(12))));
}
