import { proposedChoice } from "@stepgate/core/host";
import { choiceErrors } from "../../runs/decide.js";
import type { Decision } from "../../server-context.js";
import { postedFields } from "../parts/fields.js";
import { type Form, notFound, type PageRoute, param, readForm, type Visit } from "../visit.js";
import { type Approval, asApproval } from "./approval.js";
import { approvalPage, findApproval } from "./approval-page.js";
import { showApprovals } from "./list-page.js";
import { describeSecondAnswer, isCounted, NOT_COUNTED, ownVote } from "./own-vote.js";

export const approvalRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/approvals", access: "viewer", handle: showApprovals },
  // On these, the token in the address is the credential.
  { method: "GET", path: "/approvals/:token", access: "link", handle: showApproval },
  {
    method: "POST",
    path: "/approvals/:token/approve",
    access: "link",
    act: "Approve",
    handle: (visit) => decide(visit, "approve"),
  },
  {
    method: "POST",
    path: "/approvals/:token/reject",
    access: "link",
    act: "Reject",
    handle: (visit) => decide(visit, "reject"),
  },
  // An answer that was refused leaves the browser at its form's address.
  { method: "GET", path: "/approvals/:token/approve", access: "link", handle: goToApproval },
  { method: "GET", path: "/approvals/:token/reject", access: "link", handle: goToApproval },
];

function goToApproval(visit: Visit): Response {
  return visit.http.redirect(visit.links.approval(param(visit, "token")), 303);
}

async function showApproval(visit: Visit): Promise<Response> {
  return approvalPage(visit, await findApproval(visit, param(visit, "token")));
}

async function decide(visit: Visit, decision: Decision["decision"]): Promise<Response> {
  const { http, links, server, caller } = visit;
  const wait = await findApproval(visit, param(visit, "token"));
  const { token } = wait;
  const form = await readForm(visit);
  const comment = form("comment");
  const answer = { decision, comment, ...(decision === "approve" && postedChoice(wait, form)) };
  const result = await server.decide(token, answer, caller, "web");
  if (result.outcome === "unknown") return notFound(result.message);
  const after = asApproval(result.wait) ?? wait;
  const isFirst = result.outcome === "settled" || result.outcome === "kept";
  if (isFirst || isCounted(visit, after, answer)) {
    const counted = isFirst || caller?.name !== undefined ? undefined : "yes";
    return http.redirect(links.local(form("back"), links.to(["approvals", token], { counted })), 303);
  }
  const errors = choiceErrors(visit.engine, result, answer);
  const status = result.outcome === "closed" ? 409 : errors ? 422 : 403;
  const vote = errors ? undefined : ownVote(visit, after);
  const message = vote ? describeSecondAnswer(visit, vote, answer, result.message) : `${NOT_COUNTED} ${result.message}`;
  return approvalPage(visit, after, { status, message, tone: vote && "wait", comment, typed: form, errors });
}

function postedChoice({ terms }: Approval, form: Form): Pick<Decision, "option" | "values"> {
  const { fields } = terms;
  const proposed = proposedChoice(terms).values;
  return { option: form("option") || undefined, values: fields && postedFields(fields, form, proposed) };
}
