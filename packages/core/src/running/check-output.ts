import { StepgateError } from "../contract/errors.js";
import type { LLMOutput } from "../contract/output.js";
import { type DataLimits, isRecord, readBoolean, readNumber, showValue, toPlainData } from "./plain-data.js";

/** An output that passed its checks. */
export interface CheckedOutput extends LLMOutput {
  next_step_context: string;
  fields: Record<string, unknown>;
}

/** Checks what an executor returned, and gives it as plain data. Keys that the contract lacks move into `fields`. */
export function checkOutput(returned: unknown, limits: DataLimits): CheckedOutput {
  if (!isRecord(returned)) {
    const message = `The executor returned ${showValue(returned)}. It must return an object with confidence and summary.`;
    throw new StepgateError(message, { code: "bad_output" });
  }
  const data = toPlainData(returned, "The step's output", limits) as Record<string, unknown>;
  const {
    confidence: _,
    summary,
    next_step_context,
    proceed,
    proceed_reason,
    reasoning,
    artifacts,
    raw_response,
    fields,
    ...rest
  } = data;
  const refuse = (key: string, expected: string): StepgateError =>
    // A model may well answer properly when it is asked again.
    new StepgateError(`The output's ${key} must be ${expected}, but it is ${showValue(returned[key])}.`, {
      code: "bad_output",
      kind: "retryable",
      rawResponse: raw_response ?? data,
    });

  // Read from the original, because JSON turns NaN into null.
  const confidence = typeof returned.confidence === "string" ? readNumber(returned.confidence) : returned.confidence;
  if (typeof confidence !== "number" || !(confidence >= 0 && confidence <= 1)) {
    throw refuse("confidence", "a number from 0 to 1");
  }
  if (typeof summary !== "string") throw refuse("summary", "text");
  if (fields != null && !isRecord(fields)) throw refuse("fields", "an object");

  const output: CheckedOutput = {
    confidence,
    summary,
    next_step_context: asText(next_step_context ?? ""),
    fields: { ...rest, ...fields },
  };
  if (returned.proceed != null) {
    const flag = typeof proceed === "string" ? readBoolean(proceed) : proceed;
    if (typeof flag !== "boolean") throw refuse("proceed", "true or false");
    output.proceed = flag;
  }
  if (proceed_reason != null) output.proceed_reason = asText(proceed_reason);
  if (reasoning != null) output.reasoning = reasoning;
  if (artifacts != null) {
    if (!isRecord(artifacts)) throw refuse("artifacts", "an object of texts by name");
    output.artifacts = Object.fromEntries(Object.entries(artifacts).map(([name, text]) => [name, asText(text)]));
  }
  if (raw_response !== undefined) output.raw_response = raw_response;
  return output;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
