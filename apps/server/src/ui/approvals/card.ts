import { createHash } from "node:crypto";
import type { ApprovalTerms, Wait } from "@stepgate/core";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { type Content, type Html, link, notice, type Tone, tag, time } from "../parts/elements.js";
import type { Visit } from "../visit.js";
import type { Approval } from "./approval.js";
import { ifRejected, type Level, whatLedHere, whatRunsNext } from "./background.js";

export interface CardOptions {
  /** The run whose page the card is on, which is where a decision leads back to. */
  readonly onRun?: string;
  /** What was typed in a form that was refused. */
  readonly comment?: string;
}

export function stateOf(wait: Approval): { readonly title: string; readonly tone: Tone } {
  if (isOpen(wait)) return { title: "Approval needed", tone: "wait" };
  if (wait.status === "cancelled") return { title: "Withdrawn", tone: "idle" };
  if (wait.status !== "settled") return { title: "Expired", tone: "idle" };
  const { votes } = wait.terms;
  const isApproved = votes.length > 0 && votes.every(({ decision }) => decision === "approve");
  return isApproved ? { title: "Approved", tone: "good" } : { title: "Rejected", tone: "bad" };
}

export function approvalCard(visit: Visit, wait: Approval, levels: readonly Level[], options: CardOptions): Html {
  const { title, tone } = stateOf(wait);
  const open = isOpen(wait);
  const when = open
    ? wait.expires_at && html`Expires ${time(wait.expires_at)}`
    : wait.closed_at && time(wait.closed_at);
  // Unique to the wait, so that a live update never leaves a comment or a finger on another approval's form.
  const id = `approval-${createHash("sha256").update(wait.token).digest("base64url").slice(0, 12)}`;
  const place = options.onRun === wait.run_id ? wait.step : `${wait.pipeline_name} · ${wait.step}`;
  return html`<section class="card approval ${tone}" id="${id}">
    <div class="stack">
      <div class="spread"><h2>${title} <span class="quiet small">${place}</span></h2><span class="quiet small">${when}</span></div>
      <p class="text question">${wait.message}</p>
      ${votes(wait.terms, open)}
      ${open && [decisionForm(visit, wait, `${id}.form`, options), html`<p class="quiet small">${ifRejected(levels)}</p>`]}
    </div>
    <div class="stack">${whatLedHere(levels)}${open && whatRunsNext(levels)}</div>
  </section>`;
}

/** An overdue wait is stored as open until its run next wakes. */
export function isOpen({ status, expires_at }: Wait): boolean {
  return status === "open" && (expires_at === null || Date.parse(expires_at) > Date.now());
}

function votes({ votes: given, required_approvals: required, approvers }: ApprovalTerms, open: boolean): Content {
  const items = given.map(
    ({
      by,
      decision,
      comment,
      via,
      at,
    }) => html`<li>${decision === "approve" ? tag("approved", "good") : tag("rejected", "bad")}
      <b>${by}</b> <span class="quiet small">via ${via}, ${time(at)}</span>${comment && html`<p class="text">${comment}</p>`}</li>`,
  );
  const quorum = required > 1 && `It has ${given.length} of the ${required} approvals that it needs. `;
  const who = approvers && `Approvers: ${approvers.join(", ")}.`;
  return [
    open && (quorum || who) && html`<p>${quorum}${who}</p>`,
    items.length > 0 && html`<ul class="list">${items}</ul>`,
  ];
}

function decisionForm(visit: Visit, wait: Approval, id: string, { onRun, comment }: CardOptions): Html {
  const { caller, links } = visit;
  if (caller && !hasRole(caller, "approver")) return notice("idle", "A viewer cannot decide. Ask an approver.");
  const [name, { terms }] = [caller?.name, wait];
  const address = links.approval(wait.token);
  const signInAddress = links.to(["sign-in"], { next: address });
  if (name === undefined && terms.needs_user) {
    const signIn = link(signInAddress, "Sign in to decide");
    return notice(
      "idle",
      html`Only a known user can decide this. ${caller ? "Add auth.users to the config." : signIn}`,
    );
  }
  if (name !== undefined && terms.approvers?.includes(name) === false)
    return notice("idle", "You are not one of the approvers.");
  const hasVoted = terms.votes.some(({ by }) => by === name);
  // Approve keeps its place after a vote, so that Reject never comes to lie where it was.
  const approve = hasVoted
    ? html`<button disabled>You approved</button>`
    : html`<button class="approve" formaction="${address}/approve">Approve</button>`;
  return html`<form class="stack tight" id="${id}" method="post" action="${address}/reject">
    <input type="hidden" name="back" value="${onRun && links.run(onRun)}">
    <input type="hidden" name="user" value="${name}">
    <label>Comment <textarea name="comment" rows="2" placeholder="Optional">${comment}</textarea></label>
    <div class="row decide">
      ${approve}
      <button class="danger">Reject</button>
    </div>
    ${!caller && html`<p class="quiet small">Your answer is recorded as anonymous, unless you ${link(signInAddress, "sign in")}.</p>`}
  </form>`;
}
