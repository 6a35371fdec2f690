import { type HealthFinding, StepgateError, type StepReport } from "@stepgate/core";

const CANNOT_SUCCEED = /thinking level|rejected the request schema|unknown (model|provider)/i;

/** A run that failed on the server. Only prose says why, so a retry is ruled out only where the prose is plain. */
export function agentError(agent: string, reason: string, rawResponse: unknown): StepgateError {
  // The second form is that of the Anthropic and OpenAI libraries for Python.
  const statuses = Array.from(reason.matchAll(/\b(?:HTTP|Error code:) (\d{3})\b/g), ([, status]) => Number(status));
  const refused = statuses.length > 0 && statuses.every((n) => n >= 400 && n < 500 && n !== 408 && n !== 429);
  return new StepgateError(`The agent "${agent}" failed: ${reason.slice(0, 1000)}`, {
    code: "agent_failed",
    kind: refused || CANNOT_SUCCEED.test(reason) ? "permanent" : "retryable",
    rawResponse,
  });
}

/** `provider/name` in the two parts that the servers report. */
export function splitModel(model: string): Pick<StepReport, "provider" | "model"> {
  const slash = model.indexOf("/");
  return slash === -1 ? { model } : { provider: model.slice(0, slash), model: model.slice(slash + 1) };
}

/** Runs a check that gives its good news as text, and its bad news by throwing. */
export async function healthOf(
  check: () => Promise<string>,
  onFailure: HealthFinding["status"] = "error",
): Promise<HealthFinding> {
  try {
    return { status: "ok", message: await check() };
  } catch (error) {
    return { status: onFailure, message: error instanceof Error ? error.message : String(error) };
  }
}
