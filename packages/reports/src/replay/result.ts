import type { Engine, Feedback, PipelineDefinition, RunRecord, StepRecord } from "@stepgate/engine";
import { decideVerdict } from "@stepgate/trust";
import type { ReplayResult, ReplayVerdict } from "./report.js";

const MAX_SUMMARY_LENGTH = 2000;

/** What a step came to in one run. `name` is its own, since it may have moved into or out of a group. */
export async function readResult(engine: Engine, run: RunRecord, name: string): Promise<ReplayResult | null> {
  const record = run.steps.find((step) => step.name === (step.group === null ? name : `${step.group}/${name}`));
  const [definition, marks] = await Promise.all([engine.getRunPipeline(run.id), engine.getFeedback(run.id)]);
  // A replay that is queued, held or cancelled has no record of its step, nor has a branch whose group never began.
  const own = record ?? (run.replay_of === null ? undefined : run.steps.find((step) => !step.copied && hasEnded(step)));
  if (!own && run.replay_of === null) return null;
  const judged = own && judge(own, definition);
  const failedChecks = own?.trust_report?.checks?.flatMap((check) => (check.passed ? [] : check.name)) ?? [];
  const isHeld = run.status === "interrupted" || run.status === "cancelled";
  const summary =
    own?.error ?? own?.parsed_output?.summary ?? (isHeld ? run.reason : null) ?? own?.reason ?? run.reason;
  return {
    run_id: run.id,
    step: own?.name ?? definition?.replay?.step ?? name,
    status: own?.status ?? run.status,
    verdict: judged?.verdict ?? null,
    confidence: judged?.confidence ?? null,
    trust: judged?.trust ?? null,
    threshold: judged?.threshold ?? null,
    failed_checks: failedChecks,
    ...labelOf(marks, own?.name, failedChecks.length > 0),
    summary: shorten(String(summary ?? "")),
    model: own?.model ?? null,
    tokens: (own?.input_tokens ?? 0) + (own?.output_tokens ?? 0),
    cost_usd: own?.cost_usd ?? null,
    duration_ms: own?.duration_ms ?? null,
  };
}

function hasEnded({ status }: StepRecord): boolean {
  return status !== "running" && status !== "waiting" && status !== "interrupted";
}

interface Judged {
  readonly verdict: ReplayVerdict;
  readonly confidence?: number;
  readonly trust?: number;
  readonly threshold?: number | null;
}

/** A replay runs no checks, so the past verdict is worked out again without them. */
function judge(step: StepRecord, definition: PipelineDefinition | undefined): Judged | undefined {
  if (!hasEnded(step) || step.status === "cancelled") return undefined;
  if (step.status === "skipped") return { verdict: "skipped" };
  if (step.error !== null || !step.trust_report) return { verdict: "failed" };
  const { confidence, veto, verifier, calibration, grounding } = step.trust_report;
  const group = definition?.steps.find(({ name }) => name === step.group);
  const threshold = step.trust_report.threshold ?? group?.gate?.confidence_threshold ?? null;
  const { trust, passed } = decideVerdict({ confidence, veto, verifier, calibration, grounding }, threshold);
  const stops = step.group === null && step.parsed_output?.proceed === false;
  return { verdict: !passed ? "tripped" : stops ? "stopped" : "passed", confidence, trust, threshold };
}

/** In the order that calibration takes them. */
function labelOf(
  marks: readonly Feedback[],
  step: string | undefined,
  hasFailedCheck: boolean,
): Pick<ReplayResult, "label" | "label_from"> {
  const [onStep, onRun] = [step, null].map((subject) => marks.find((mark) => mark.step === subject));
  if (onStep) return { label: onStep.outcome, label_from: "step" };
  if (hasFailedCheck) return { label: "incorrect", label_from: "check" };
  return onRun ? { label: onRun.outcome, label_from: "run" } : { label: null, label_from: null };
}

/** A cut leaves no long run of hex digits behind, since part of an approval's token could not be found and hidden. */
export function shorten(text: string): string {
  if (text.length <= MAX_SUMMARY_LENGTH) return text;
  return `${text.slice(0, MAX_SUMMARY_LENGTH).replace(/[0-9a-f]{8,31}$|[\ud800-\udbff]$/, "")}…`;
}
