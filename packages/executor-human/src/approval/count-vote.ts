import type { Wait, WaitAnswer, WaitDecision } from "@stepgate/core";
import { z } from "zod";
import type { Member } from "../settings.js";
import { type ApprovalData, dataOf, describeVerdict, type Verdict, type Vote } from "./approval-data.js";

const MAX_COMMENT_LENGTH = 4000;

const answerSchema = z.strictObject({ decision: z.enum(["approve", "reject"]), comment: z.string().nullish() });

/** What an answer does to an open approval, whichever route it came by. */
export function countVote(wait: Wait, answer: WaitAnswer, users: readonly Member[]): WaitDecision {
  const read = answerSchema.safeParse(answer.value);
  if (!read.success)
    return refuse('An answer must be {"decision": "approve" or "reject"}, with an optional "comment".');
  const { decision } = read.data;
  const comment = read.data.comment?.trim() ?? "";
  if (comment.length > MAX_COMMENT_LENGTH)
    return refuse(`The comment has ${comment.length} characters. Shorten it to ${MAX_COMMENT_LENGTH}.`);
  const before = dataOf(wait);
  const refusal = whyNotAllowed(before, answer, users);
  if (refusal) return refuse(refusal);

  const by = answer.user || answer.guest || "anonymous";
  const others = before.votes.filter((vote) => vote.by !== by);
  // Someone who has approved may still say no.
  if (decision === "approve" && others.length < before.votes.length)
    return refuse(`${by} has already approved. ${progress(before)}`);
  const at = new Date().toISOString();
  const vote: Vote = { by, decision, comment, via: answer.via, at, ...(!answer.user && { guest: true }) };
  const data = { ...before, votes: [...others, vote] };
  if (decision === "approve" && data.votes.length < data.required_approvals)
    return { action: "keep", data, message: `Your approval is recorded. ${progress(data)}` };
  const value = toVerdict(data.votes, vote);
  return { action: "settle", value, data, message: describeVerdict(value) };
}

function whyNotAllowed(
  data: ApprovalData,
  { user, guest, via }: WaitAnswer,
  users: readonly Member[],
): string | undefined {
  if (!user) return data.needs_user ? `Only a known user can decide this. ${howToBeKnown(via, guest)}` : undefined;
  if (users.some(({ name, role }) => name === user && role === "viewer"))
    return `${user} is a viewer, and cannot decide. That takes the role approver or admin in auth.users.`;
  if (data.approvers && !data.approvers.includes(user))
    return `${user} is not one of the approvers: ${data.approvers.join(", ")}.`;
  return undefined;
}

function howToBeKnown(via: string, guest: string | undefined): string {
  if (via === "cli") return "Set STEPGATE_TOKEN to your token from auth.users.";
  // A channel gives a name to everyone whom it does not know.
  if (guest === undefined) return "Sign in with your token from auth.users.";
  return `Ask an operator to add your ${via} id to your ids in auth.users.`;
}

function toVerdict(votes: Vote[], last: Vote): Verdict {
  const deciding = last.decision === "reject" ? [last] : votes;
  return {
    decision: last.decision === "reject" ? "rejected" : "approved",
    decided_by: deciding.map(({ by }) => by).join(", "),
    comment: deciding.flatMap(({ comment }) => comment || []).join("\n"),
    votes,
  };
}

function progress({ votes, required_approvals }: ApprovalData): string {
  return `It has ${votes.length} of ${required_approvals} approvals.`;
}

function refuse(message: string): WaitDecision {
  return { action: "refuse", message };
}
