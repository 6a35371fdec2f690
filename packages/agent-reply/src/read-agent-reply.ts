import { type LLMOutput, StepgateError } from "@stepgate/core";
import { findConflict, findRepeatedKey } from "./find-conflict.js";
import { type Finding, findReply } from "./find-reply.js";
import { withoutReasoning } from "./without-reasoning.js";

const EXCERPT_CHARS = 120;

/**
 * Turns what an agent wrote into a step's output. Several texts are searched from the last. The whole text is kept as
 * `raw_response.text` beside `details`, also when this throws. The values are checked later, as every output's are.
 */
export function readAgentReply(
  written: string | readonly string[],
  details: Readonly<Record<string, unknown>> = {},
): LLMOutput {
  const texts = typeof written === "string" ? [written] : written;
  const rawResponse = { ...details, text: texts.join("\n\n") };
  const refuse = (code: string, message: string): StepgateError =>
    // A model may well answer properly when it is asked again.
    new StepgateError(message, { code, kind: "retryable", rawResponse });

  const answers = withoutReasoning(texts);
  if (!answers) {
    throw refuse(
      "reply_cut_off",
      "The agent's reasoning has an opening tag and no closing one, so none of it counts as the reply. Raise the agent's token limit, or ask for a shorter reply.",
    );
  }
  for (const text of answers.toReversed()) {
    const found = findReply(text);
    if (found.kind === "none") continue;
    if (found.kind !== "reply") throw refuse(`reply_${found.kind}`, explainBreak(found, text));
    const repeated = findRepeatedKey(found.json)?.slice(0, EXCERPT_CHARS);
    const conflict =
      repeated === undefined ? findConflict(answers, found.value) : `two values for ${JSON.stringify(repeated)}`;
    if (conflict === undefined) return toOutput(found.value, rawResponse);
    throw refuse(
      "reply_ambiguous",
      `The agent's reply gives ${conflict}. Ask in the prompt for exactly one JSON object, with each key once.`,
    );
  }
  const start = answers.join("\n\n").trim().slice(0, EXCERPT_CHARS);
  const outside = answers.join("") === texts.join("") ? "" : " outside its reasoning";
  throw refuse(
    "reply_missing",
    `The agent's reply ${start ? `has no JSON object with a confidence${outside}. It begins: ${oneLine(start)}` : `is empty${outside}`}. ` +
      'Ask in the prompt for JSON such as {"confidence": 0.8, "summary": "..."}.',
  );
}

function toOutput(reply: Record<string, unknown>, rawResponse: unknown): LLMOutput {
  // Only these keys mean anything. A reply's own `fields`, `raw_response`, `model` or `veto` is data like the rest.
  const { confidence, summary, next_step_context, proceed, proceed_reason, reasoning, artifacts, ...fields } = reply;
  const known = { confidence, summary, next_step_context, proceed, proceed_reason, reasoning, artifacts };
  const given = Object.fromEntries(Object.entries(known).filter(([, value]) => value !== undefined));
  return { ...given, fields, raw_response: rawResponse } as LLMOutput;
}

function explainBreak({ kind, at }: Extract<Finding, { at: number }>, text: string): string {
  const near = oneLine(text.slice(Math.max(0, at - EXCERPT_CHARS / 2), at + EXCERPT_CHARS / 2));
  return kind === "cut_off"
    ? `The agent's JSON reply is cut off near: ${near}. Raise the agent's token limit, or ask for a shorter reply.`
    : `The agent's reply is not valid JSON near: ${near}. Ask in the prompt for strict JSON.`;
}

function oneLine(text: string): string {
  return `\`${text.replace(/\s+/g, " ").trim()}\``;
}
