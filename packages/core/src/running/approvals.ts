import type { ApprovalTerms, ApprovalVote } from "../contract/approval.js";
import type { Wait } from "../contract/wait.js";
import { isRecord } from "./plain-data.js";

/** Whether people may answer it with approve or reject. A wait with no kind is from before there were kinds. */
export function takesDecision({ kind }: Pick<Wait, "kind">): boolean {
  return kind === undefined || kind === "approval";
}

/** Undefined if the wait is no approval. One with no kind is an approval if it keeps votes. */
export function approvalTerms(wait: Pick<Wait, "kind" | "data">): ApprovalTerms | undefined {
  const { approvers, required_approvals, needs_user, votes } = isRecord(wait.data)
    ? wait.data
    : ({} as Record<string, unknown>);
  if (wait.kind === undefined ? !Array.isArray(votes) : !takesDecision(wait)) return undefined;
  const required = typeof required_approvals === "number" ? required_approvals : 1;
  return {
    ...(Array.isArray(approvers) && { approvers: approvers.map(asText) }),
    required_approvals: required,
    needs_user: needs_user === true || Array.isArray(approvers) || required > 1,
    votes: Array.isArray(votes) ? votes.map(readVote) : [],
  };
}

/** Any executor may have written it, so nothing in it is taken for granted. */
function readVote(vote: unknown): ApprovalVote {
  const { by, decision, comment, via, at, guest } = Object(vote);
  return {
    by: asText(by),
    decision: decision === "approve" ? "approve" : "reject",
    comment: asText(comment),
    via: asText(via),
    at: asText(at),
    ...(guest === true && { guest }),
  };
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
}
