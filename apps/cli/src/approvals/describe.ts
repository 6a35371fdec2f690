import type { Wait } from "@stepgate/core";
import { approvalTerms } from "@stepgate/core/host";
import type { Command } from "commander";
import { commandLine } from "../global-options.js";
import { duration } from "../output/format.js";
import { type Line, paint } from "../output/line.js";

const PREVIEW_CHARACTERS = 200;

export type Approval = Pick<Wait, "token" | "run_id" | "step" | "message" | "expires_at">;

export function toApproval({ token, run_id, step, message, expires_at }: Wait): Approval {
  return { token, run_id, step, message, expires_at };
}

/** The whole message, behind a margin that it cannot leave. */
export function approvalLines(wait: Wait): Line[] {
  const { pipeline_name, step, stage, message, expires_at } = wait;
  const notes = [
    ...(stage === "testing" ? ["testing"] : []),
    ...(expires_at ? [`expires in ${duration(Date.parse(expires_at) - Date.now())}`] : []),
  ];
  const title = paint("bold", `${pipeline_name} › ${step} waits for approval`);
  return [
    [paint("yellow", "? "), title, paint("dim", notes.length > 0 ? ` (${notes.join(", ")})` : "")],
    ...(message?.trim().split(/\r?\n/) ?? []).map((line) => [paint("yellow", "  │ "), line]),
    ...deciderLines(wait),
  ];
}

function deciderLines(wait: Wait): Line[] {
  const terms = approvalTerms(wait);
  if (!terms) return [];
  const { approvers, required_approvals: required, votes } = terms;
  const voters = votes.map(({ by }) => by);
  const facts = [
    approvers && approvers.length > 0 && `Only ${approvers.join(", ")} may decide.`,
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
  const { decision = preview(value), comment } = Object(value);
  const who = user ?? (guest ? `${guest} (guest)` : "someone");
  return `${who} answered ${decision} via ${via}${comment ? `: "${comment}"` : ""}${
    outcome === "settled" ? "" : `. ${outcome === "refused" ? "Refused: " : ""}${message}`
  }`;
}

/** A callback's body may be long. */
function preview(value: unknown): string {
  const text = String(JSON.stringify(value));
  return text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : text;
}
