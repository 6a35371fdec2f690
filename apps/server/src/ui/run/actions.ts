import type { RunLogEntry } from "@stepgate/engine";
import { html } from "hono/html";
import { hasRole } from "../../access/roles.js";
import { type Content, type Html, link, notice, select } from "../parts/elements.js";
import { onceField, versionField } from "../parts/form-keys.js";
import { isFinal } from "../parts/status.js";
import { pipelinesInForce } from "../pipelines/in-force.js";
import type { Form } from "../visit.js";
import type { RunView } from "./run-view.js";

/**
 * Each action opens a small form first, so that no single stray tap sets one off. `stale` is a rerun's or a resume's
 * form that was out of date when it came back.
 */
export async function runActions(view: RunView, stale?: Form): Promise<Content> {
  const { visit, run, definition } = view;
  if (!hasRole(visit.caller, "admin")) return undefined;
  const action = (
    name: string,
    title: string,
    form: Html,
    problem?: Content,
  ): Html => html`<details class="menu" id="${name}" ${problem && "open"}>
    <summary class="button">${title}</summary>
    <form class="card stack" method="post" action="${visit.links.to(["runs", run.id, name])}">${problem && notice("bad", problem)}${form}</form>
  </details>`;

  if (isFinal(run.status)) {
    if (run.parent_run_id !== null) return undefined;
    const names = definition.steps.map(({ name }) => name);
    const last = run.steps.findLast(({ name }) => names.includes(name))?.name;
    // A rerun cannot start after the step at which the run ended.
    const offered = names.slice(0, Math.max(0, names.indexOf(last ?? "")) + 1);
    const chosen = stale?.("from_step") ?? (run.status === "completed" ? names[0] : last);
    const form = html`${onceField()}${versionField(pipelinesInForce(visit.engine, run.pipeline_name))}
      <label>From the step ${select("from_step", offered, chosen)}</label>
      <p class="quiet small">Starts a new run with the same event. Earlier steps keep their results, approvals included.</p>
      <button class="primary">Start the rerun</button>`;
    const changed = html`${link(visit.links.pipeline(run.pipeline_name), "The pipeline")} has changed since this page was opened, or one that it calls has, so no run was started. A rerun uses the new version.`;
    return action("rerun", "Rerun…", form, stale && changed);
  }
  const interruption = versionField(await interruptionOf(view));
  const resuming = html`${interruption}
    <p>The step that was cut off runs again, though it may already have had its effect.</p>
    <button class="primary">Resume the run</button>`;
  const cancelling = html`<label>Reason <input name="reason" placeholder="Optional"></label>
    <p class="quiet small">Stops this run and its children, and withdraws their approvals. ${definition.finally && "Its finally steps still run."}</p>
    <button class="danger">Cancel the run</button>`;
  const givingUp = html`<p>The step that was cut off does not run again. The cleanup goes on with the next one, and counts as failed.</p>
    <button class="danger">Give the step up</button>`;
  const forcing = html`<p>Stops the step in progress, and skips the rest of the cleanup. Whatever that would have undone stays as it is.</p>
    <button class="danger">Abandon the cleanup</button>`;
  const again = "The run was resumed and cut off again since this page was opened. See where it is now.";
  return [
    run.status === "interrupted" && action("resume", "Resume…", resuming, stale && again),
    !run.verdict && action("cancel", "Cancel…", cancelling),
    run.verdict && run.status === "interrupted" && action("give-up", "Give up…", html`${interruption}${givingUp}`),
    run.verdict && action("force-cancel", "Force cancel…", forcing),
  ];
}

/** What tells one interruption from the next. A step that is cut off twice differs only in its log, which each rerun adds to. */
export async function interruptionOf({ visit, run }: RunView): Promise<unknown> {
  const cutOff = new Set(run.steps.flatMap(({ name, status }) => (status === "interrupted" ? name : [])));
  let latest = 0;
  for (let after: number | undefined = 0; cutOff.size > 0 && after !== undefined; ) {
    const entries: RunLogEntry[] = await visit.engine.getRunLog(run.id, { after });
    latest = entries.findLast(({ step }) => cutOff.has(step ?? ""))?.sequence ?? latest;
    after = entries.at(-1)?.sequence;
  }
  return [run.status, run.reason, [...cutOff], latest];
}
