import { z } from "zod";
import type { ApprovalRequest, ApprovalTerms, ApprovalVerdict, ApprovalVote } from "../../contract/approval.js";
import { StepgateError } from "../../contract/errors.js";
import type { Wait, WaitRequest } from "../../contract/wait.js";

/** The kit stands in for the executor that provides approvals, under this name. */
export const APPROVAL_PROVIDER = "conformance-approvals";

// Strict, as the real provider is: a misspelt `approvers` would let anyone decide.
const requestSchema = z.strictObject({
  message: z.string().trim().min(1),
  approvers: z.array(z.string().min(1)).min(1).optional(),
  requiredApprovals: z.number().int().min(1).optional(),
  timeoutSeconds: z.number().positive().default(300),
});

export function toApprovalWait(request: ApprovalRequest): WaitRequest {
  const { data, error } = requestSchema.safeParse(request);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => [...path, message].join(": "));
    throw new StepgateError(`askApproval was given a bad request. ${faults.join(". ")}.`, { code: "bad_executor" });
  }
  const { message, approvers, requiredApprovals, timeoutSeconds } = data;
  const terms: ApprovalTerms = {
    ...(approvers && { approvers }),
    required_approvals: requiredApprovals ?? 1,
    needs_user: approvers !== undefined || requiredApprovals !== undefined,
    votes: [],
  };
  return { kind: "approval", message, data: terms, timeoutSeconds };
}

/** The wait with as many votes as the decision takes, and their verdict. */
export function decideApproval(
  wait: Wait,
  decision: ApprovalVote["decision"],
): { wait: Wait; verdict: ApprovalVerdict } {
  const terms = wait.data as ApprovalTerms;
  const votes = Array.from({ length: decision === "approve" ? terms.required_approvals : 1 }, (_, index) => {
    const by = terms.approvers?.[index] ?? `approver-${index + 1}`;
    return { by, decision, comment: "", via: "test", at: wait.created_at };
  });
  const decided_by = votes.map(({ by }) => by).join(", ");
  return {
    wait: { ...wait, data: { ...terms, votes } },
    verdict: { decision: decision === "approve" ? "approved" : "rejected", decided_by, comment: "", votes },
  };
}
