import type { ApprovalCard, Wait } from "@stepgate/core";
import { countApprovals } from "@stepgate/core/host";
import { dataOf, describeVerdict, type Verdict, votesThatCount } from "../approval/approval-data.js";
import { cutText, type Span, toPlainText } from "../markup/span.js";
import type { Member } from "../settings.js";
import { buttonsOf, describeValues } from "./buttons.js";

export interface CardVariant {
  /** Goes above the question, to say why it is asked again. */
  readonly heading?: readonly Span[];
  /** Set for a reminder that a later one replaces. */
  readonly isReplaced?: boolean;
}

/** The chat message for an approval as it now stands. */
export function approvalCard(
  wait: Wait,
  link: string | undefined,
  users: readonly Member[] | undefined,
  { heading, isReplaced }: CardVariant = {},
): ApprovalCard {
  const { token, status } = wait;
  const data = dataOf(wait);
  const isLive = status === "open" && !isReplaced;
  const origin = `${wait.stage === "testing" ? "Testing · " : ""}${wait.pipeline_name} · ${wait.step} · `;
  const values = isLive && describeValues(data);
  const footer: Span[] = [
    ...(values ? [{ text: `${values}\n` }] : []),
    {
      text: isReplaced ? "A later reminder replaces this one." : cutText(describeState(wait, users), 500),
      styles: ["bold"],
    },
    { text: `\n${cutText(origin, 200)}` },
    { text: `run ${wait.run_id}`, ...(link && { link }) },
  ];
  const body = [...(heading ? [...heading, { text: "\n" }] : []), ...(data.spans ?? [{ text: wait.message ?? "" }])];
  const text = `${toPlainText(body)}\n\n${toPlainText(footer)}`;
  return { token, status, text, body, footer, buttons: isLive ? buttonsOf(data) : [] };
}

function describeState(wait: Wait, users: readonly Member[] | undefined): string {
  if (wait.status === "settled") return describeVerdict(wait.value as Verdict);
  if (wait.status === "expired") return "Expired with no decision.";
  if (wait.status === "cancelled") return "Withdrawn: no decision is needed any more.";
  const data = dataOf(wait);
  const { approvers, required_approvals: required, escalate = [] } = data;
  const { votes, lapsed } = users ? votesThatCount(data, users) : { votes: data.votes, lapsed: [] };
  const voters = votes.map(({ by, option }) => (option === undefined ? by : `${by}: ${option}`)).join(", ");
  const agreeing = countApprovals({ ...data, votes });
  return [
    wait.expires_at && `Open until ${utc(Date.parse(wait.expires_at))}.`,
    required > 1 && `${agreeing} of ${required} approvals${voters && ` (${voters})`}.`,
    agreeing < votes.length && "The votes differ.",
    ...lapsed,
    approvers && `Approvers: ${approvers.join(", ")}.`,
    ...(approvers ? escalate : []).map(
      (level) =>
        `From ${utc(Date.parse(wait.created_at) + level.after_seconds * 1000)}, also ${level.approvers.join(", ")}.`,
    ),
  ]
    .filter(Boolean)
    .join(" ");
}

function utc(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}
