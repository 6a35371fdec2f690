import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { type Content, type Html, select } from "../parts/elements.js";
import { isFinal } from "../parts/status.js";
import { oneOf, type PageRoute, param, readForm, type Visit } from "../visit.js";
import { OUTCOMES } from "./feedback.js";
import type { RunView } from "./run-view.js";

export const runActionRoutes: readonly PageRoute[] = [
  { method: "POST", path: "/runs/:id/cancel", access: "admin", handle: cancel },
  { method: "POST", path: "/runs/:id/resume", access: "admin", handle: resume },
  { method: "POST", path: "/runs/:id/rerun", access: "admin", handle: rerun },
  { method: "POST", path: "/runs/:id/feedback", access: "approver", handle: giveFeedback },
];

/** Each action opens a small form first, so that no single stray tap sets one off. */
export function runActions({ visit, run, definition }: RunView): Content {
  if (!hasRole(visit.caller, "admin")) return undefined;
  const action = (name: string, title: string, form: Html): Html => html`<details class="menu" id="${name}">
    <summary class="button">${title}</summary>
    <form class="card stack" method="post" action="${visit.links.to(["runs", run.id, name])}">${form}</form>
  </details>`;

  if (isFinal(run.status)) {
    if (run.parent_run_id !== null) return undefined;
    const names = definition.steps.map(({ name }) => name);
    const last = run.steps.findLast(({ group }) => group === null)?.name;
    // A rerun cannot start after the step at which the run ended.
    const offered = names.slice(0, Math.max(0, names.indexOf(last ?? "")) + 1);
    const form = html`<label>From the step ${select("from_step", offered, run.status === "completed" ? names[0] : last)}</label>
      <p class="quiet small">Starts a new run with the same event. Earlier steps keep their results, approvals included.</p>
      <button class="primary">Start the rerun</button>`;
    return action("rerun", "Rerun…", form);
  }
  const resuming = html`<p>The step that was cut off runs again, though it may already have had its effect.</p>
    <button class="primary">Resume the run</button>`;
  const cancelling = html`<label>Reason <input name="reason" placeholder="Optional"></label>
    <p class="quiet small">Stops this run and its children, and withdraws their approvals.</p>
    <button class="danger">Cancel the run</button>`;
  return [
    run.status === "interrupted" && action("resume", "Resume…", resuming),
    action("cancel", "Cancel…", cancelling),
  ];
}

async function cancel(visit: Visit): Promise<Response> {
  const reason = (await readForm(visit))("reason");
  const name = visit.caller?.name;
  const sentence = `Cancelled ${name === undefined ? "on the web page" : `by ${name}`}${reason ? `: ${reason}` : "."}`;
  return goToRun(visit, await visit.engine.cancel(param(visit, "id"), visit.engine.mask(sentence)));
}

async function resume(visit: Visit): Promise<Response> {
  return goToRun(visit, await visit.engine.resume(param(visit, "id")));
}

async function rerun(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  return goToRun(visit, await visit.engine.rerun(param(visit, "id"), form("from_step")));
}

async function giveFeedback(visit: Visit): Promise<Response> {
  const { engine, http, links, caller } = visit;
  const id = param(visit, "id");
  const form = await readForm(visit);
  await engine.giveFeedback(id, {
    step: form("step") || undefined,
    outcome: oneOf("outcome", form("outcome"), OUTCOMES),
    notes: form("notes") || undefined,
    user: caller?.name,
  });
  return http.redirect(links.local(form("back"), links.run(id)), 303);
}

function goToRun({ http, links }: Visit, { id }: { readonly id: string }): Response {
  return http.redirect(links.run(id), 303);
}
