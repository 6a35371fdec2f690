import type { RunSummary } from "@stepgate/engine";
import { html } from "hono/html";
import type { Links } from "../links.js";
import { type Content, type Html, tag, time } from "./elements.js";
import { duration, shorten } from "./format.js";
import { mainLabels, type Search } from "./labels.js";
import { statusPill } from "./status.js";

export function runTitle(run: RunSummary): string {
  return shorten(run.normalised_context.summary || `Run of ${run.pipeline_name}`, 200);
}

export function runDuration({ triggered_at, completed_at }: RunSummary): string | undefined {
  return completed_at === null ? undefined : duration(Date.parse(completed_at) - Date.parse(triggered_at));
}

export function testingTag({ stage }: { readonly stage: string }): Content {
  return stage === "testing" && tag("testing");
}

export function severityTag({ normalised_context: { severity } }: RunSummary): Content {
  return severity && tag(shorten(severity, 40), severity === "critical" ? "bad" : "idle");
}

function cleanupTag({ cleanup }: RunSummary): Content {
  if (cleanup === "running") return tag("cleaning up", "busy");
  return cleanup === "failed" ? tag("cleanup failed", "bad") : cleanup === "skipped" && tag("cleanup skipped", "warn");
}

export function runList(links: Links, runs: readonly RunSummary[], search?: Search): Html {
  const rows = runs.map((run) => {
    const kind = run.parent_run_id ? "child run" : run.replay_of ? "replay" : run.rerun_of && "rerun";
    const about = [run.pipeline_name, run.team, kind].filter(Boolean).join(" · ");
    return html`<li id="run-${run.id}" class="entry run">
      <span class="lead">${statusPill(run.status)}</span>
      <span class="what"><a class="whole" href="${links.run(run.id)}"><b>${runTitle(run)}</b></a>
        <small class="row">${severityTag(run)} <span>${about}</span> ${testingTag(run)} ${cleanupTag(run)} ${mainLabels(links, run.normalised_context.labels, search)}</small></span>
      <span class="when">${time(run.triggered_at, "clock")}<small>${runDuration(run)}</small></span>
    </li>`;
  });
  return html`<ul class="card entries">${rows}</ul>`;
}
