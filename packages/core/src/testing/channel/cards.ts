import { randomBytes } from "node:crypto";
import type { ApprovalCard, TextSpan } from "../../contract/approval-channel.js";

/** A card, with words that are only in its body and only in its footer. No markup escapes them. */
export interface Sample {
  readonly card: ApprovalCard;
  readonly question: string;
  readonly state: string;
}

/** As an option's button is named. */
export const OPTION_BUTTON = "approve-2-5f3a9c1e";

const BUTTONS: ApprovalCard["buttons"] = [
  { id: "approve", label: "Approve" },
  { id: OPTION_BUTTON, label: "Approve: restart_and_scale" },
  { id: "reject", label: "Reject" },
];

export function newSample(): Sample {
  const question = `Restart server ${randomBytes(4).toString("hex")}`;
  return toSample(randomBytes(16).toString("hex"), question, "open", "Open for a decision");
}

/** The same approval, later. */
export function withState({ card, question }: Sample, status: ApprovalCard["status"], state: string): Sample {
  return toSample(card.token, question, status, state);
}

function toSample(token: string, question: string, status: ApprovalCard["status"], words: string): Sample {
  const state = `${words} ${token.slice(0, 8)}`;
  const body: TextSpan[] = [
    { text: question, styles: ["bold"] },
    { text: '? Its load is > 90% & "db_1" is *slow* <é>.' },
  ];
  const footer: TextSpan[] = [{ text: state }];
  const text = [body, footer].map((spans) => spans.map((span) => span.text).join("")).join("\n\n");
  const buttons = status === "open" ? structuredClone(BUTTONS) : [];
  return { card: { token, status, text, body, footer, buttons }, question, state };
}
