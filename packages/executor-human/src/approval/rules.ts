import type { StepProblem } from "@stepgate/core";
import { z } from "zod";
import type { Member } from "../settings.js";

export const rulesSchema = z.object({
  approvers: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("The names, from auth.users, of the only people who may decide"),
  required_approvals: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe("How many different users must approve. Default 1. One rejection decides."),
});

/** Who decides an approval. */
export type Rules = z.output<typeof rulesSchema>;

/** `users` is undefined when they cannot be known yet. */
export function checkRules(rules: Rules, users: readonly Member[] | undefined): StepProblem[] {
  const { approvers, required_approvals: required } = rules;
  const deciders = users?.filter(({ role }) => role !== "viewer").map(({ name }) => name);
  const problems: StepProblem[] = [];
  for (const [index, name] of (approvers ?? []).entries()) {
    if (!deciders || deciders.includes(name)) continue;
    const message = users?.some((user) => user.name === name)
      ? `"${name}" is a viewer in auth.users, and cannot decide. Give them the role approver.`
      : `"${name}" is not in auth.users, and cannot decide. Add them there with the role approver, or mend the name.`;
    problems.push({ severity: "warning", path: ["approvers", index], message });
  }
  const able = approvers
    ? new Set(approvers.filter((name) => deciders?.includes(name) ?? true)).size
    : deciders?.length;
  if (required !== undefined && able !== undefined && able < required) {
    const fix = approvers
      ? "name more approvers who are in auth.users"
      : "add users with the role approver to auth.users";
    const message = `This can never be approved: required_approvals is ${required}, and ${able} can approve. Lower it, or ${fix}.`;
    problems.push({ severity: "warning", path: ["required_approvals"], message });
  }
  return problems;
}
