import { countApprovals, proposedChoice, readChoice, votesFor } from "@stepgate/core/host";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { choiceErrors } from "../../runs/decide.js";
import type { Decision } from "../../server-context.js";
import { signInPage } from "../access/sign-in-page.js";
import { empty, type Html, link, pager, tag, time } from "../parts/elements.js";
import { postedFields } from "../parts/fields.js";
import { shorten } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { testingTag } from "../parts/run-list.js";
import { type Form, notFound, type PageRoute, pageNumber, param, query, readForm, type Visit } from "../visit.js";
import { type Approval, approvalsAmong, asApproval } from "./approval.js";
import { approvalPage, findApproval } from "./approval-page.js";

const PAGE_SIZE = 50;
const NOT_COUNTED = "Your answer was not counted.";

export const approvalRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/approvals", access: "viewer", handle: showApprovals },
  // On these three, the token in the address is the credential.
  { method: "GET", path: "/approvals/:token", access: "anyone", handle: showApproval },
  { method: "POST", path: "/approvals/:token/approve", access: "anyone", handle: (visit) => decide(visit, "approve") },
  { method: "POST", path: "/approvals/:token/reject", access: "anyone", handle: (visit) => decide(visit, "reject") },
];

async function showApprovals(visit: Visit): Promise<Response> {
  const { engine, links } = visit;
  const [current, run_id] = [pageNumber(visit), query(visit, "run_id")];
  const waits = await engine.listWaits({ run_id, approvals: true, limit: current * PAGE_SIZE + 1 });
  const rows = approvalsAmong(waits.slice((current - 1) * PAGE_SIZE, current * PAGE_SIZE)).map((wait) =>
    approvalRow(visit, wait),
  );
  const body = [
    heading("Approvals", run_id && link(links.run(run_id), "Of one run"), rows.length > 1 && "The oldest first"),
    rows.length > 0 ? html`<ul class="card entries">${rows}</ul>` : empty("Nothing is waiting for approval."),
    pager(current, waits.length > current * PAGE_SIZE, (number) => links.to(["approvals"], { run_id, page: number })),
  ];
  return page(visit, { title: "Approvals", section: "Approvals", live: "poll", body });
}

function approvalRow({ caller, links }: Visit, wait: Approval): Html {
  const address = hasRole(caller, "approver") ? links.approval(wait.token) : links.run(wait.run_id);
  const { required_approvals: required } = wait.terms;
  const about = [wait.pipeline_name, wait.step, wait.team].filter(Boolean).join(" · ");
  return html`<li><a class="entry" href="${address}">
    <span class="what"><b>${shorten(wait.message ?? wait.step, 200)}</b>
      <small>${about} ${testingTag(wait)} ${required > 1 && tag(`${countApprovals(wait.terms)} of ${required}`, "wait")}</small></span>
    <span class="when"><span>Asked ${time(wait.created_at)}</span>${wait.expires_at && html`<small>Expires ${time(wait.expires_at)}</small>`}</span>
  </a></li>`;
}

async function showApproval(visit: Visit): Promise<Response> {
  return approvalPage(visit, await findApproval(visit, param(visit, "token")));
}

async function decide(visit: Visit, decision: Decision["decision"]): Promise<Response> {
  const { http, links, server, caller } = visit;
  const wait = await findApproval(visit, param(visit, "token"));
  const { token } = wait;
  const form = await readForm(visit);
  const [comment, drawnFor] = [form("comment"), form("user")];
  // The link alone may decide, but not for someone who takes themselves to be signed in. Only a run's page sets `back`.
  if (!caller && (drawnFor || form("back"))) {
    const problem = `${NOT_COUNTED} You are no longer signed in. Sign in, and answer again.`;
    return signInPage(visit, links.approval(token), problem, { approval: token, comment });
  }
  if (drawnFor && drawnFor !== caller?.name?.trim()) {
    const message = `${NOT_COUNTED} The page was opened as ${drawnFor}, and you are now ${caller?.name ?? "anonymous"}.`;
    return approvalPage(visit, wait, { status: 409, message, comment, typed: form });
  }
  const answer = { decision, comment, ...(decision === "approve" && postedChoice(wait, form)) };
  const result = await server.decide(token, answer, caller, "web");
  if (result.outcome === "unknown") return notFound(result.message);
  const after = asApproval(result.wait) ?? wait;
  if (result.outcome === "settled" || result.outcome === "kept" || isCounted(visit, after, answer))
    return http.redirect(links.local(form("back"), links.approval(token)), 303);
  const errors = choiceErrors(visit.engine, result, answer);
  const status = result.outcome === "closed" ? 409 : errors ? 422 : 403;
  const message = `${NOT_COUNTED} ${result.message}`;
  return approvalPage(visit, after, { status, message, comment, typed: form, errors });
}

function postedChoice({ terms }: Approval, form: Form): Pick<Decision, "option" | "values"> {
  const { fields } = terms;
  const proposed = proposedChoice(terms).values;
  return { option: form("option") || undefined, values: fields && postedFields(fields, form, proposed) };
}

/** A browser shows the reply to the second request of a double click, which must not deny that the first one counted. */
function isCounted({ caller, engine }: Visit, wait: Approval, answer: Decision): boolean {
  const { decision, comment = "" } = answer;
  const reading = readChoice(wait.terms, answer);
  const agreeing = reading.valid ? votesFor(wait.terms.votes, reading.choice) : [];
  return (decision === "approve" ? agreeing : wait.terms.votes).some(
    (vote) =>
      vote.via === "web" &&
      vote.by === (caller?.name ?? "anonymous") &&
      vote.decision === decision &&
      engine.mask(vote.comment) === engine.mask(comment),
  );
}
