import type { Wait } from "@stepgate/core";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import type { Decision } from "../../server-context.js";
import { empty, type Html, link, notice, pager, tag, time } from "../parts/elements.js";
import { shorten } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { runTitle, severityTag, testingTag } from "../parts/run-list.js";
import { notFound, type PageRoute, pageNumber, param, query, readForm, type Visit } from "../visit.js";
import { levelsOf } from "./background.js";
import { approvalCard, isOpen, stateOf } from "./card.js";
import { isApproval, termsOf } from "./terms.js";

const PAGE_SIZE = 50;

interface Refusal {
  readonly status: 403 | 409;
  readonly message: string;
  readonly comment: string;
}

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
  const waits = await engine.listWaits({ run_id, limit: current * PAGE_SIZE + 1 });
  const rows = waits
    .slice((current - 1) * PAGE_SIZE, current * PAGE_SIZE)
    .filter(isApproval)
    .map((wait) => approvalRow(visit, wait));
  const body = [
    heading("Approvals", run_id && link(links.run(run_id), "Of one run"), rows.length > 1 && "The oldest first"),
    rows.length > 0 ? html`<ul class="card entries">${rows}</ul>` : empty("Nothing is waiting for approval."),
    pager(current, waits.length > current * PAGE_SIZE, (number) => links.to(["approvals"], { run_id, page: number })),
  ];
  return page(visit, { title: "Approvals", section: "Approvals", live: "poll", body });
}

function approvalRow({ caller, links }: Visit, wait: Wait): Html {
  const address = hasRole(caller, "approver") ? links.approval(wait.token) : links.run(wait.run_id);
  const { required, votes } = termsOf(wait);
  const about = [wait.pipeline_name, wait.step, wait.team].filter(Boolean).join(" · ");
  return html`<li><a class="entry" href="${address}">
    <span class="what"><b>${shorten(wait.message ?? wait.step, 200)}</b>
      <small>${about} ${testingTag(wait)} ${required > 1 && tag(`${votes.length} of ${required}`, "wait")}</small></span>
    <span class="when"><span>Asked ${time(wait.created_at)}</span>${wait.expires_at && html`<small>Expires ${time(wait.expires_at)}</small>`}</span>
  </a></li>`;
}

async function showApproval(visit: Visit): Promise<Response> {
  return approvalPage(visit, await findApproval(visit));
}

async function decide(visit: Visit, decision: Decision["decision"]): Promise<Response> {
  const { http, links, server, caller } = visit;
  const { token } = await findApproval(visit);
  const form = await readForm(visit);
  const comment = form("comment");
  const result = await server.decide(token, { decision, comment }, caller, "web");
  if (result.outcome === "unknown") return notFound(result.message);
  if (result.outcome === "settled" || result.outcome === "kept")
    return http.redirect(links.local(form("back"), links.approval(token)), 303);
  const message = `Your answer was not counted. ${result.message}`;
  return approvalPage(visit, result.wait, { status: result.outcome === "closed" ? 409 : 403, message, comment });
}

async function findApproval(visit: Visit): Promise<Wait> {
  const wait = await visit.engine.getWait(param(visit, "token"));
  return wait && isApproval(wait) ? wait : notFound("There is no such approval. Check that the link was copied whole.");
}

async function approvalPage(visit: Visit, wait: Wait, refusal?: Refusal): Promise<Response> {
  const { engine, caller, links } = visit;
  const levels = await levelsOf(engine, wait);
  const run = levels[0]?.run;
  const title = run ? runTitle(run) : wait.pipeline_name;
  const body = [
    heading(
      title,
      undefined,
      html`${run && severityTag(run)}${testingTag(wait)}<span>Asked ${time(wait.created_at)}</span>`,
      caller && html`<a class="button" href="${links.run(wait.run_id)}">Open the run</a>`,
    ),
    refusal && notice("bad", refusal.message),
    approvalCard(visit, wait, levels, { comment: refusal?.comment }),
  ];
  // A refusal is the reply to a POST, whose address cannot be fetched again.
  const live = isOpen(wait) && !refusal ? "poll" : undefined;
  return page(visit, {
    title: `${stateOf(wait).title}: ${title}`,
    section: "Approvals",
    status: refusal?.status,
    live,
    body,
  });
}
