import type { Wait } from "@stepgate/core";
import type { Command } from "commander";
import { commandLine } from "../global-options.js";
import { duration } from "../output/format.js";
import { type Line, paint } from "../output/line.js";

export type Approval = Pick<Wait, "token" | "run_id" | "step" | "message" | "expires_at">;

export function toApproval({ token, run_id, step, message, expires_at }: Wait): Approval {
  return { token, run_id, step, message, expires_at };
}

/** The whole message, behind a margin that it cannot leave. */
export function approvalLines({ pipeline_name, step, stage, message, expires_at, data }: Wait): Line[] {
  const notes = [
    ...(stage === "testing" ? ["testing"] : []),
    ...(expires_at ? [`expires in ${duration(Date.parse(expires_at) - Date.now())}`] : []),
  ];
  const title = paint("bold", `${pipeline_name} › ${step} waits for approval`);
  return [
    [paint("yellow", "? "), title, paint("dim", notes.length > 0 ? ` (${notes.join(", ")})` : "")],
    ...(message?.trim().split(/\r?\n/) ?? []).map((line) => [paint("yellow", "  │ "), line]),
    ...deciderLines(data),
  ];
}

/** Any executor's wait may be shown here, so nothing in its data is taken for granted. */
function deciderLines(data: unknown): Line[] {
  const { approvers, required_approvals: required, votes } = Object(data);
  const voters: unknown[] = Array.isArray(votes) ? votes.map((vote) => Object(vote).by) : [];
  const facts = [
    Array.isArray(approvers) && approvers.length > 0 && `Only ${approvers.join(", ")} may decide.`,
    required > 1 &&
      `It has ${voters.length} of ${required} approvals${voters.length > 0 ? ` (${voters.join(", ")})` : ""}.`,
  ].filter(Boolean);
  return facts.length > 0 ? [[paint("dim", `  ${facts.join(" ")}`)]] : [];
}

export function answerCommands(command: Command, { token }: Pick<Wait, "token">): Line[] {
  return ["approve", "reject"].map((decision) => ["  ", commandLine(command, "approvals", decision, token)]);
}

/** An entry of the type `answer` in a run's log. */
export function describeAnswer(data: unknown): string {
  const { outcome, message, value, user, guest, via } = Object(data);
  const { decision = JSON.stringify(value), comment } = Object(value);
  const who = user ?? (guest ? `${guest} (guest)` : "someone");
  return `${who} answered ${decision} via ${via}${comment ? `: "${comment}"` : ""}${
    outcome === "settled" ? "" : `. ${outcome === "refused" ? "Refused: " : ""}${message}`
  }`;
}
