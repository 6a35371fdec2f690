import type { ApprovalChoice } from "@stepgate/core";
import { describeChoice } from "@stepgate/core/host";
import type { RunLogEntry, StepRecord } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, type Html, tag, time } from "../parts/elements.js";
import { asText, count, fieldsOf, shorten } from "../parts/format.js";

const IN_A_LINE = 3;
const IN_A_LIST = 50;

export interface Vote {
  readonly by: string;
  readonly isApproval: boolean;
  /** The option and the values that were approved, if there were any to choose. */
  readonly choice: string;
  readonly comment: string;
  readonly via: string;
  readonly at: string;
}

/** The answers to a step's approvals that counted, the oldest first. `isCut` says that the log may have more. */
export function votesOf(step: StepRecord, entries: readonly RunLogEntry[], isCut: boolean): Vote[] {
  // The log may be cut or lie with an earlier run, and an approval's own result lists the votes too.
  const { votes } = fieldsOf(step.raw_response);
  const isListed = (step.copied || isCut) && Array.isArray(votes) && step.parsed_output?.decided_by !== undefined;
  const given = isListed ? votes.map(fieldsOf) : entries.flatMap(answerOf);
  return given.filter(({ decision }) => decision === "approve" || decision === "reject").map(toVote);
}

/** An approval's summary runs everyone's comments together, and the votes say the same by name. */
export function isToldByVotes(step: StepRecord, votes: readonly Vote[]): boolean {
  return votes.length > 0 && step.error === null && step.parsed_output?.decided_by !== undefined;
}

/** The latest few, for a step's closed row. */
export function voteLines(votes: readonly Vote[]): Html[] {
  return votes
    .slice(-IN_A_LINE)
    .map(
      ({ by, isApproval, choice, comment, at }) =>
        html`<small>${isApproval ? "Approved" : "Rejected"} by <b>${shorten(by, 100)}</b>${choice && ` with ${shorten(choice, 160)}`} (${time(at, "clock")})${comment && `: ${shorten(comment, 160)}`}</small>`,
    );
}

export function voteList(votes: readonly Vote[]): Content {
  const items = votes.slice(-IN_A_LIST).map(
    ({
      by,
      isApproval,
      choice,
      comment,
      via,
      at,
    }) => html`<li>${isApproval ? tag("approved", "good") : tag("rejected", "bad")}
      <b>${shorten(by, 100)}</b> <span class="quiet small">via ${shorten(via, 40)}, ${time(at, "clock")}</span>
      ${choice && html`<p><code>${shorten(choice, 1000)}</code></p>`}${comment && html`<p class="text">${shorten(comment, 4000)}</p>`}</li>`,
  );
  const hidden = votes.length - items.length;
  return (
    votes.length > 0 &&
    html`<ul class="list" aria-label="Answers">${hidden > 0 && html`<li class="quiet">${count(hidden)} earlier, and then:</li>`}${items}</ul>`
  );
}

function toVote({ by, decision, option, values, comment, via, at }: Readonly<Record<string, unknown>>): Vote {
  const isApproval = decision === "approve";
  const chosen = { option: asText(option) || undefined, values: fieldsOf(values) } as ApprovalChoice;
  const choice = isApproval ? describeChoice(chosen) : "";
  return { by: asText(by), isApproval, choice, comment: asText(comment), via: asText(via), at: asText(at) };
}

function answerOf({ type, data, at }: RunLogEntry): Readonly<Record<string, unknown>>[] {
  const { outcome, user, guest, via, value } = fieldsOf(data);
  // What another system posts is data, whatever it looks like.
  if (type !== "answer" || outcome === "refused" || via === "callback") return [];
  return [{ ...fieldsOf(value), by: user || guest || "anonymous", via, at }];
}
