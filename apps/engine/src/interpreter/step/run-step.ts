import type { JsonObject, StepgateError } from "@stepgate/core";
import { takesDecision, toStepgateError } from "@stepgate/core/host";
import type { Variables } from "@stepgate/core/template";
import { decideVerdict } from "@stepgate/trust";
import { DEFAULT_ABORT_KEY, type NodeDefinition, type StepDefinition } from "../../definition/definition.js";
import type { Write } from "../../journal/commands.js";
import type { StepRow } from "../../journal/rows.js";
import { MASKED_VALUE } from "../../masking/withheld.js";
import { REFUSED } from "../call/close-call.js";
import { GUARDED } from "../call/guards.js";
import { queueFailureNotifications } from "../notifications/queue.js";
import { type ActiveStep, HALTED } from "../session/active-step.js";
import { OVER_BUDGET } from "../session/budget.js";
import { loadArtifacts } from "../session/load-artifacts.js";
import { stepLogger } from "../session/run-context.js";
import { type Assessment, assess } from "../trust/assess.js";
import { LABEL_RANKS, labelFor } from "../trust/calibration.js";
import { applyGate, applyProceed, type Verdict } from "../trust/gate.js";
import { evaluateWhen } from "./condition.js";

/** Takes a step or a branch from its `when` to its stored verdict. `item` has a fan-out's variables. */
export async function runStep(step: ActiveStep, definition: StepDefinition, item?: JsonObject): Promise<StepRow> {
  const locals = definition.reads_artifacts
    ? { ...item, ...(await loadArtifacts(step.session, definition.reads_artifacts)) }
    : item;
  let assessment: Assessment;
  try {
    const skipped = skipUnlessWanted(step, definition, locals);
    if (skipped) return skipped;
    step.note({ prompt_hash: definition.prompt_hash });
    assessment = await assess(step, definition, locals);
  } catch (thrown) {
    return failStep(step, definition, toStepgateError(thrown), item);
  }
  return passToGate(step, definition, assessment);
}

/** Finishes the step as skipped if its `when` is false. Throws if the condition cannot be evaluated. */
export function skipUnlessWanted(
  step: ActiveStep,
  { when }: NodeDefinition,
  locals: Variables | undefined,
): StepRow | undefined {
  // A step that has begun was wanted, and may have an answer waiting for it.
  if (when === undefined || step.session.history.steps.has(step.name)) return undefined;
  const { scope, services } = step.session;
  const result = evaluateWhen(when, step, scope.variablesFor(step.name, locals));
  if ("error" in result) throw result.error;
  if (result.holds) return undefined;
  services.logger.info(`Step "${step.name}" is skipped. ${result.reason}`, {
    run_id: step.session.run.id,
    step: step.name,
  });
  return step.finish({ status: "skipped", reason: result.reason });
}

function passToGate(
  step: ActiveStep,
  definition: StepDefinition,
  { output: whole, masks, signals }: Assessment,
): StepRow {
  const { artifacts = {} } = whole;
  const output = whole.artifacts ? { ...whole, artifacts: undefined } : whole;
  const trust_report = decideVerdict(signals, definition.gate?.confidence_threshold ?? null);
  const gated = applyGate(step.name, definition.gate, trust_report);
  const verdict = step.row.branch === null ? applyProceed(step.name, gated, output) : gated;
  if (!trust_report.passed && gated.status === "completed") {
    stepLogger(step.session, step.name).info("The gate tripped, and on_low_confidence is proceed.");
  }

  const writes: Write[] = Object.entries(artifacts).map(([name, text]) => ({
    kind: "artifact",
    artifact: { step: step.name, name, text },
  }));
  step.note({
    output,
    masks,
    ceiling: undefined,
    review: undefined,
    trust_report,
    error: undefined,
    artifacts: writes.length > 0 ? Object.keys(artifacts) : undefined,
  });
  const failedCheck = signals.checks?.find(({ passed }) => !passed);
  if (failedCheck) step.noteRefusal(`The check "${failedCheck.name}" failed.`);
  const label = failedCheck && labelFor(step.session.run, definition, step.row, 0, LABEL_RANKS.check);
  if (label) writes.push({ kind: "label", label });
  return step.finish(verdict, ...writes);
}

/** `definition` is undefined for a parallel group, which has no `on_failure`. */
export function failStep(
  step: ActiveStep,
  definition: StepDefinition | undefined,
  thrown: StepgateError,
  item?: JsonObject,
): StepRow {
  const veto = step.row.call?.veto ?? step.row.ceiling?.veto;
  if (veto !== undefined) step.note({ ceiling: { trust: 0, veto } });
  if (thrown.code === HALTED) return step.finish({ status: "cancelled", reason: thrown.message });
  const { secrets, masker } = step.session.services.variables;
  const error = secrets.maskError(thrown);
  const { masks } = masker.maskFields({ summary: thrown.message }, ["summary"]);
  step.note({ error: error.message, masks, error_code: error.code, raw_response: error.rawResponse });
  if (step.session.history.waits.ofStep(step.name).some((wait) => wait.status === "expired" && takesDecision(wait)))
    step.noteRefusal("An approval timed out.");
  const verdict = judgeFailure(step, definition, error, veto);
  // The group's gate finds a branch's veto in its report.
  if (veto !== undefined && step.row.branch !== null && verdict.status === "failed")
    step.note({ trust_report: decideVerdict({ confidence: 0, veto }, null) });
  return step.finish(verdict, ...(definition ? queueFailureNotifications(step, definition, verdict.status, item) : []));
}

function judgeFailure(
  { name, row }: ActiveStep,
  definition: StepDefinition | undefined,
  error: StepgateError,
  veto: string | undefined,
): Verdict {
  const gate = definition?.gate;
  // Unmasked, the step might have said no, so neither on_failure nor a join may carry the run on without it.
  const mayBeExcused = definition?.on_failure.policy === "continue" || row.branch !== null;
  if (error.kind === "fatal" || (error.code === MASKED_VALUE && mayBeExcused)) {
    const on_abort = gate && error.code !== OVER_BUDGET ? gate.on_abort : DEFAULT_ABORT_KEY;
    return { status: "aborted", reason: `Step "${name}" aborted the run: ${error.message}`, on_abort };
  }
  // Failing must be no way round a branch's own gate, which holds whatever the join, nor round a veto.
  const couldGetRound = definition?.on_failure.policy === "continue" ? veto !== undefined : row.branch !== null;
  const isGuarded = error.code === GUARDED;
  if (gate && (couldGetRound || isGuarded || error.code === REFUSED)) {
    const verdict = applyGate(
      name,
      gate,
      decideVerdict({ confidence: 0, veto }, gate.confidence_threshold),
      isGuarded ? "" : ` It failed: ${error.message}`,
    );
    if (verdict.status !== "completed") return verdict;
  }
  return { status: "failed", reason: `Step "${name}" failed: ${error.message}` };
}
