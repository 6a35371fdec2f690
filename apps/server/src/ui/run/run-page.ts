import type { RunSummary } from "@stepgate/engine";
import { html } from "hono/html";
import { type Approval, approvalsAmong } from "../approvals/approval.js";
import { levelsOf } from "../approvals/background.js";
import { approvalCard } from "../approvals/card.js";
import { type Content, link, notice, time } from "../parts/elements.js";
import { plural } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { runList, runTitle, severityTag, testingTag } from "../parts/run-list.js";
import { type Form, type PageRoute, param, type Visit } from "../visit.js";
import { runActions } from "./actions.js";
import { liveAddress } from "./live.js";
import { loadRun, logByStep, type RunView } from "./run-view.js";
import { sidebar } from "./sidebar.js";
import { cleanupAlert, standing, stateOf } from "./standing.js";
import { stepList } from "./step-list.js";

// Whatever the run's size, the page shows this much and links to the rest.
const MAX_LOG_ENTRIES = 3000;
const MAX_APPROVALS = 3;
const MAX_CHILDREN = 10;

export const runRoute: PageRoute = { method: "GET", path: "/runs/:id", access: "viewer", handle: showRun };

async function showRun(visit: Visit): Promise<Response> {
  return runPage(await loadRun(visit, param(visit, "id")));
}

/** With `stale`, a form that was out of date, the page asks again. */
export async function runPage(view: RunView, stale?: Form): Promise<Response> {
  const { visit, run } = view;
  const { engine, links } = visit;
  const approvals = approvalsAmong(view.waits);
  const cardOf = async (wait: Approval): Promise<Content> =>
    approvalCard(visit, wait, await levelsOf(engine, wait, view), { onRun: run.id });
  const [log, children, cards] = await Promise.all([
    engine.getRunLog(run.id, { limit: MAX_LOG_ENTRIES }),
    engine.listRuns({ parent_run_id: run.id, limit: MAX_CHILDREN + 1 }),
    Promise.all(approvals.slice(0, MAX_APPROVALS).map(cardOf)),
  ]);
  const hidden = approvals.length - cards.length;
  const body = [
    heading(
      runTitle(run),
      html`${link(links.pipeline(run.pipeline_name), run.pipeline_name)}
        ${run.parent_run_id && html` · part of ${link(links.run(run.parent_run_id), "a parent run")}`}
        ${run.rerun_of && html` · rerun of ${link(links.run(run.rerun_of), "an earlier run")}`}`,
      html`${severityTag(run)}${testingTag(run)}<span>Started ${time(run.triggered_at)}</span>`,
      await runActions(view, stale),
    ),
    cleanupAlert(view),
    standing(view),
    cards,
    hidden > 0 &&
      notice(
        "wait",
        link(links.to(["approvals"], { run_id: run.id }), `${plural(hidden, "more approval")} in this run`),
      ),
    html`<div class="columns" id="record">
      <div class="stack">
        ${stepList(view, { entries: logByStep(log), isCut: log.length === MAX_LOG_ENTRIES })}
        ${childRuns(view, children)}
      </div>
      <div class="stack">${sidebar(view)}</div>
    </div>`,
  ];
  return page(visit, {
    section: "Runs",
    title: `${stateOf(view)}: ${runTitle(run)}`,
    status: stale && 409,
    // The address of a POST cannot be fetched again.
    live: stale ? undefined : liveAddress(view, log.at(-1)),
    body,
  });
}

function childRuns({ visit: { links }, run }: RunView, children: readonly RunSummary[]): Content {
  if (children.length === 0) return undefined;
  return html`<section class="stack" id="children">
    <h2>Child runs</h2>
    ${runList(links, children.slice(0, MAX_CHILDREN))}
    ${children.length > MAX_CHILDREN && html`<p>${link(links.to(["runs"], { parent_run_id: run.id }), "All child runs")}</p>`}
  </section>`;
}
