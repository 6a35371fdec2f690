import type { CheckedOutput, JsonObject } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { Variables } from "@stepgate/core/template";
import { decideVerdict, explainTrip } from "@stepgate/trust";
import { afterSeconds } from "../backend/clock.js";
import { isFinal, type StepRow } from "../backend/rows.js";
import type { GroupDefinition, StepDefinition } from "../loading/definition.js";
import { deliverPending } from "./deliver.js";
import { readItems } from "./fan-out-items.js";
import { applyGate, endsGroup, joinTrust } from "./gate.js";
import { loadArtifacts } from "./load-artifacts.js";
import { flatten, readableOutput } from "./scope.js";
import { failStep, runStep, skipUnlessWanted } from "./step.js";
import { type GroupState, StepRun } from "./step-run.js";

interface Branch {
  readonly name: string;
  readonly definition: StepDefinition;
  readonly item?: JsonObject;
}

const NAMED_IN_REASON = 3;

/** Runs a `parallel` or a `fan_out`. Each branch is an ordinary step. */
export async function runGroup(group: StepRun, definition: GroupDefinition): Promise<StepRow> {
  const { session } = group;
  const locals = definition.reads_artifacts && (await loadArtifacts(session, definition.reads_artifacts));
  let branches: Branch[];
  try {
    const skipped = skipUnlessWanted(group, definition, locals);
    if (skipped) return skipped;
    branches = listBranches(group, definition, locals);
  } catch (thrown) {
    return failStep(group, definition.kind === "fan_out" ? definition.branch : undefined, toStepgateError(thrown));
  }
  if (branches.length === 0 && definition.kind === "fan_out" && definition.on_empty === "skip") {
    return group.finish({ status: "skipped", reason: '"over" gave an empty list.' });
  }
  if (!session.history.steps.has(group.name)) group.save({ status: "running" });
  await runBranches(group, definition, branches);
  return join(group, definition, branches);
}

function listBranches(
  { session, name }: StepRun,
  definition: GroupDefinition,
  locals: Variables | undefined,
): Branch[] {
  if (definition.kind === "parallel")
    return definition.branches.map((branch) => ({ name: `${name}/${branch.name}`, definition: branch }));
  const items = readItems(definition, session.scope.variablesFor(name, locals), session.services);
  return items.map((item, index) => ({
    name: `${name}/${index}`,
    definition: definition.branch,
    item: { [definition.as]: item, fan_out_index: index, fan_out_total: items.length },
  }));
}

async function runBranches(group: StepRun, definition: GroupDefinition, branches: readonly Branch[]): Promise<void> {
  const { session } = group;
  const { steps } = session.history;
  const timeoutSeconds = definition.kind === "parallel" ? definition.timeout_seconds : undefined;
  const state: GroupState = {
    timeoutSeconds,
    deadline: timeoutSeconds === undefined ? undefined : afterSeconds(Date.parse(group.row.started_at), timeoutSeconds),
    halted: branches.some(({ name }) => steps.has(name) && endsGroup(steps.get(name) as StepRow)),
  };
  // The workers share one iterator, so each branch goes to one of them, in order.
  const queue = branches.entries();
  await session.strands.fork(Math.min(definition.max_concurrency, branches.length), async () => {
    for (const [index, branch] of queue) {
      const stored = steps.get(branch.name);
      if (stored ? isFinal(stored.status) : state.halted) continue;
      const place = {
        name: branch.name,
        position: group.row.position,
        branch: index,
        executor: branch.definition.executor,
      };
      const row = await runStep(new StepRun(session, place, group.span, state), branch.definition, branch.item);
      if (endsGroup(row)) {
        state.halted = true;
        session.strands.poke(0);
      }
      if (row.error !== undefined) await deliverPending(session, row.name);
    }
  });
}

function join(group: StepRun, definition: GroupDefinition, branches: readonly Branch[]): StepRow {
  const counted = branches.flatMap(({ name, definition: { weight } }) => {
    const row = group.session.history.steps.get(name);
    return row && row.status !== "skipped" ? [{ row, weight, trust: row.trust_report?.trust ?? 0 }] : [];
  });
  if (counted.length === 0 && branches.length > 0)
    return group.finish({ status: "skipped", reason: "Every branch was skipped." });

  const rows = counted.map(({ row }) => row);
  const confidence = counted.length === 0 ? 1 : joinTrust(definition.join, counted);
  const output: CheckedOutput = {
    confidence,
    summary: `${rows.filter(({ status }) => status === "completed").length} of ${rows.length} branches completed`,
    next_step_context: "",
    fields: { results: rows.map((row) => flatten(readableOutput(row))) },
  };
  const vetoed =
    definition.join === "all_must_pass" ? rows.find((row) => row.trust_report?.veto !== undefined) : undefined;
  const threshold = definition.gate.confidence_threshold;
  const trust_report = decideVerdict({ confidence, veto: vetoed?.trust_report?.veto }, threshold);

  const ender = rows.find(endsGroup);
  if (ender) {
    const { status, reason, on_abort = definition.gate.on_abort } = ender;
    return group.finish({
      status,
      reason,
      on_abort,
      output,
      trust_report: { ...trust_report, threshold: null, passed: false },
    });
  }
  const weak = counted.filter(({ trust, row }) => trust < threshold || row === vetoed).map(({ row }) => row);
  return group.finish({
    ...applyGate(group.name, definition.gate, trust_report, describeWeak(weak)),
    output,
    trust_report,
  });
}

function describeWeak(rows: readonly StepRow[]): string {
  const named = rows.slice(0, NAMED_IN_REASON).map(({ name, trust_report: report, error }) => {
    if (!report) return ` Branch "${name}" failed: ${error?.replace(/\.?$/, ".")}`;
    const lowered = report.veto !== undefined || report.checks?.some(({ passed }) => !passed);
    return ` Branch "${name}" gave ${Number(report.trust.toFixed(3))}${lowered ? `: ${explainTrip(report)}` : ""}.`;
  });
  return named.join("") + (rows.length > named.length ? ` So did ${rows.length - named.length} more.` : "");
}
