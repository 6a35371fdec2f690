import type { ApprovalCard, Wait } from "@stepgate/core";
import { dataOf, describeVerdict, type Verdict } from "../approval/approval-data.js";
import { cutText, type Span, toPlainText } from "../markup/span.js";

export const BUTTONS: ApprovalCard["buttons"] = [
  { id: "approve", label: "Approve" },
  { id: "reject", label: "Reject" },
];

/** The chat message for an approval as it now stands. It is made from the stored wait, in which secrets are masked. */
export function approvalCard(wait: Wait, uiBaseUrl: string | undefined): ApprovalCard {
  const origin = `${wait.stage === "testing" ? "Testing · " : ""}${wait.pipeline_name} · ${wait.step} · `;
  // The run's page and not the approval's, whose address would let a viewer decide.
  const link = uiBaseUrl && `${uiBaseUrl}/ui/runs/${wait.run_id}`;
  const footer: Span[] = [
    { text: cutText(describeState(wait), 500), styles: ["bold"] },
    { text: `\n${cutText(origin, 200)}` },
    { text: `run ${wait.run_id}`, ...(link && { link }) },
  ];
  const body = dataOf(wait).spans ?? [{ text: wait.message ?? "" }];
  const { token, status } = wait;
  const text = `${toPlainText(body)}\n\n${toPlainText(footer)}`;
  return { token, status, text, body, footer, buttons: status === "open" ? BUTTONS : [] };
}

function describeState(wait: Wait): string {
  if (wait.status === "settled") return describeVerdict(wait.value as Verdict);
  if (wait.status === "expired") return "Expired with no decision.";
  if (wait.status === "cancelled") return "Withdrawn: no decision is needed any more.";
  const { approvers, required_approvals: required, votes } = dataOf(wait);
  const voters = votes.length > 0 ? ` (${votes.map(({ by }) => by).join(", ")})` : "";
  return [
    wait.expires_at && `Open until ${wait.expires_at.slice(0, 19).replace("T", " ")} UTC.`,
    required > 1 && `${votes.length} of ${required} approvals${voters}.`,
    approvers && `Approvers: ${approvers.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
