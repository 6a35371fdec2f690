import type { Wait } from "@stepgate/core";
import { asText, fieldsOf } from "../parts/format.js";

export interface Vote {
  readonly by: string;
  readonly approves: boolean;
  readonly comment: string;
  readonly via: string;
  readonly at: string;
}

/** Who may decide an approval, and who has. */
export interface Terms {
  readonly approvers: readonly string[] | undefined;
  readonly required: number;
  readonly needsUser: boolean;
  readonly votes: readonly Vote[];
}

/** Any executor can ask for an approval, by giving its wait this data. Other waits are for programs to answer. */
export function isApproval({ data }: Wait): boolean {
  return Array.isArray(fieldsOf(data).votes);
}

export function termsOf({ data }: Wait): Terms {
  const { approvers, required_approvals, needs_user, votes } = fieldsOf(data);
  const required = typeof required_approvals === "number" ? required_approvals : 1;
  return {
    approvers: Array.isArray(approvers) ? approvers.map(asText) : undefined,
    required,
    needsUser: needs_user === true || Array.isArray(approvers) || required > 1,
    votes: Array.isArray(votes) ? votes.map(readVote) : [],
  };
}

function readVote(value: unknown): Vote {
  const { by, decision, comment, via, at } = fieldsOf(value);
  return {
    by: asText(by),
    approves: decision === "approve",
    comment: asText(comment),
    via: asText(via),
    at: asText(at),
  };
}
