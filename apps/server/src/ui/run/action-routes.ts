import { isStale, onceKeyOf } from "../parts/form-keys.js";
import { pipelinesInForce } from "../pipelines/in-force.js";
import { oneOf, type PageRoute, param, readForm, type Visit } from "../visit.js";
import { interruptionOf } from "./actions.js";
import { OUTCOMES } from "./feedback.js";
import { runPage } from "./run-page.js";
import { loadRun } from "./run-view.js";

export const runActionRoutes: readonly PageRoute[] = [
  { method: "POST", path: "/runs/:id/cancel", access: "admin", handle: (visit) => cancel(visit, false) },
  { method: "POST", path: "/runs/:id/force-cancel", access: "admin", handle: (visit) => cancel(visit, true) },
  { method: "POST", path: "/runs/:id/give-up", access: "admin", handle: giveUp },
  { method: "POST", path: "/runs/:id/resume", access: "admin", handle: resume },
  { method: "POST", path: "/runs/:id/rerun", access: "admin", handle: rerun },
  { method: "POST", path: "/runs/:id/feedback", access: "approver", handle: giveFeedback },
];

async function cancel(visit: Visit, force: boolean): Promise<Response> {
  const reason = (await readForm(visit))("reason");
  const name = visit.caller?.name;
  const sentence = `Cancelled ${name === undefined ? "on the web page" : `by ${name}`}${reason ? `: ${reason}` : "."}`;
  return goToRun(visit, await visit.engine.cancel(param(visit, "id"), visit.engine.mask(sentence), { force }));
}

/** A plain cancel of an interrupted cleanup gives up the step that was cut off, which must be the one that the page showed. */
async function giveUp(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  const view = await loadRun(visit, param(visit, "id"));
  const isDue = view.run.verdict && !isStale(form, await interruptionOf(view));
  return isDue ? cancel(visit, false) : goToRun(visit, view.run);
}

async function resume(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  const view = await loadRun(visit, param(visit, "id"));
  const { run } = view;
  if (!isStale(form, await interruptionOf(view))) return goToRun(visit, await visit.engine.resume(run.id));
  // It was resumed already, as by the first click of two. If it has been cut off again, that is a new question.
  return run.status === "interrupted" ? runPage(view, form) : goToRun(visit, run);
}

async function rerun(visit: Visit): Promise<Response> {
  const form = await readForm(visit);
  const view = await loadRun(visit, param(visit, "id"));
  if (isStale(form, pipelinesInForce(visit.engine, view.run.pipeline_name))) return runPage(view, form);
  return goToRun(visit, await visit.engine.rerun(view.run.id, form("from_step"), { onceKey: onceKeyOf(form) }));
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
