import { type FieldError, proposedChoice } from "@stepgate/core/host";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { type Content, type Html, link, notice } from "../parts/elements.js";
import { fieldControls } from "../parts/fields.js";
import type { Form, Visit } from "../visit.js";
import type { Approval } from "./approval.js";

export interface FormOptions {
  /** The run whose page the form is on, which is where a decision leads back to. */
  readonly onRun?: string;
  /** What was typed in a form that was refused. */
  readonly comment?: string;
  readonly typed?: Form;
  readonly errors?: readonly FieldError[];
}

export function decisionForm(visit: Visit, wait: Approval, id: string, options: FormOptions): Html {
  const { onRun, comment, typed, errors } = options;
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
  if (name !== undefined && terms.approvers?.includes(name) === false) {
    const isAddedLater = terms.escalate?.some(({ approvers }) => approvers.includes(name));
    return notice("idle", `You are not one of the approvers${isAddedLater ? " yet" : ""}.`);
  }
  // Enter in a field presses the form's first button, unless that is disabled.
  const fields = terms.fields && [
    html`<button disabled hidden></button>`,
    fieldControls(terms.fields, { id, initial: proposedChoice(terms).values, typed, errors }),
  ];
  return html`<form class="stack tight" id="${id}" method="post" action="${address}/reject">
    <input type="hidden" name="back" value="${onRun && links.run(onRun)}">
    <input type="hidden" name="user" value="${name}">
    ${fields}
    <label>Comment <textarea name="comment" rows="2" placeholder="Optional">${comment}</textarea></label>
    <div class="row decide${terms.options && " options"}">
      ${approveButtons(wait, name, `${address}/approve`)}
      <button class="danger">Reject</button>
    </div>
    ${!caller && html`<p class="quiet small">Your answer is recorded as anonymous, unless you ${link(signInAddress, "sign in")}.</p>`}
  </form>`;
}

/** A button keeps its place after a vote, so that Reject never comes to lie where it was. */
function approveButtons({ terms }: Approval, name: string | undefined, action: string): Content {
  const own = terms.votes.find(({ by }) => by === name);
  const proposed = proposedChoice(terms).option;
  return (terms.options ?? [undefined]).map((option) => {
    const suffix = option === undefined ? "" : `: ${option}`;
    // With fields, the same button can still move the vote to other values.
    if (own && own.option === option && !terms.fields) return html`<button disabled>You approved${suffix}</button>`;
    const choice = option !== undefined && html`name="option" value="${option}" `;
    const look = proposed === undefined || proposed === option ? "approve" : "";
    return html`<button class="${look}" ${choice || ""}formaction="${action}">Approve${suffix}</button>`;
  });
}
