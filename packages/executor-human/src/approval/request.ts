import { type ApprovalRequest, StepgateError } from "@stepgate/core";
import { z } from "zod";
import { DEFAULT_TIMEOUT_SECONDS, type Question } from "./ask.js";
import { rulesSchema } from "./rules.js";

// Strict, because a misspelt `approvers` would let anyone decide.
const requestSchema = z.strictObject({
  message: z.string().trim().min(1),
  approvers: rulesSchema.shape.approvers,
  requiredApprovals: rulesSchema.shape.required_approvals,
  timeoutSeconds: z.number().positive().default(DEFAULT_TIMEOUT_SECONDS),
});

/** Another executor's request. Its message is never read as markup. */
export function toQuestion(request: ApprovalRequest): Question {
  const { data, error } = requestSchema.safeParse(request);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => [...path, message].join(": "));
    throw new StepgateError(`askApproval was given a bad request. ${faults.join(". ")}.`, { code: "bad_executor" });
  }
  const { message, approvers, requiredApprovals, timeoutSeconds } = data;
  return { spans: [{ text: message }], rules: { approvers, required_approvals: requiredApprovals }, timeoutSeconds };
}
