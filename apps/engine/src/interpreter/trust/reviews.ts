import type { Variables } from "@stepgate/core/template";
import {
  criticPrompt,
  cutTranscript,
  type GroundingSignal,
  judgePrompt,
  readClaims,
  type VerifierSignal,
} from "@stepgate/trust";
import type { Grounding, StepDefinition, Verifier } from "../../definition/definition.js";
import { type Answer, ask, describeBreak } from "../call/ask-executor.js";
import type { ActiveStep } from "../session/active-step.js";
import { flatten } from "../session/scope.js";

/** The prompt goes in as a value, so that nothing in the work under review is read as template syntax. */
const REVIEW_TEMPLATE = "{{ review_prompt }}";

export function isVerified({ trigger }: Verifier, confidence: number): boolean {
  if (!trigger || trigger.always) return true;
  const { confidence_above: above = Number.NEGATIVE_INFINITY, confidence_below: below = Number.POSITIVE_INFINITY } =
    trigger;
  return above < confidence && confidence < below;
}

export async function verify(
  step: ActiveStep,
  id: string,
  definition: StepDefinition,
  verifier: Verifier,
  answer: Answer,
  locals: Variables | undefined,
): Promise<VerifierSignal & { veto?: string }> {
  const { mode, combination_strategy: strategy, veto_floor, on_error } = verifier;
  const question =
    mode === "critic"
      ? {
          promptTemplate: REVIEW_TEMPLATE,
          locals: { ...locals, review_prompt: criticPrompt(underReview(step, answer, verifier.max_trace_chars)) },
        }
      : { promptTemplate: definition.prompt_template, locals };
  try {
    const { output, veto, agent, model } = await ask(step, { id, use: verifier, ...question });
    return {
      mode,
      strategy,
      veto_floor,
      on_error,
      confidence: veto === undefined ? output.confidence : 0,
      detail: output.summary,
      agent,
      model,
      veto,
    };
  } catch (thrown) {
    // `on_error: ignore` excuses a verifier that breaks, but not one that had said no by then.
    const veto = step.vetoOf(id);
    return { mode, strategy, veto_floor, on_error, confidence: null, detail: describeBreak(step, thrown), veto };
  }
}

export async function judge(
  step: ActiveStep,
  grounding: Grounding,
  answer: Answer,
  locals: Variables | undefined,
): Promise<GroundingSignal> {
  const { enforce, on_error } = grounding;
  if (answer.transcript.length === 0)
    return { enforce, on_error, score: null, detail: "The step left no trace to judge." };
  const review_prompt = judgePrompt(underReview(step, answer, grounding.max_trace_chars));
  try {
    const { output, veto } = await ask(step, {
      id: "grounding",
      use: grounding,
      promptTemplate: REVIEW_TEMPLATE,
      locals: { ...locals, review_prompt },
    });
    return {
      enforce,
      on_error,
      score: veto === undefined ? output.confidence : 0,
      detail: output.summary,
      claims: readClaims(output.reasoning),
    };
  } catch (thrown) {
    const score = step.vetoOf("grounding") === undefined ? null : 0;
    return { enforce, on_error, score, detail: describeBreak(step, thrown) };
  }
}

function underReview(
  step: ActiveStep,
  { output, transcript }: Answer,
  maxChars: number,
): Parameters<typeof criticPrompt>[0] {
  return { task: step.row.prompt ?? "", answer: flatten(output), transcript: cutTranscript(transcript, maxChars) };
}
