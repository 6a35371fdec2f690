import type { RunSummary } from "@stepgate/engine";
import { html } from "hono/html";
import type { Links } from "../links.js";
import { type Content, type Html, tag, time } from "./elements.js";
import { duration, shorten } from "./format.js";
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

export function runList(links: Links, runs: readonly RunSummary[]): Html {
  const rows = runs.map((run) => {
    const about = [run.pipeline_name, run.team, run.parent_run_id && "child run"].filter(Boolean).join(" · ");
    return html`<li id="run-${run.id}"><a class="entry" href="${links.run(run.id)}">
      <span class="lead">${statusPill(run.status)}</span>
      <span class="what"><b>${runTitle(run)}</b><small>${about} ${testingTag(run)} ${cleanupTag(run)}</small></span>
      <span class="when">${time(run.triggered_at)}<small>${runDuration(run)}</small></span>
    </a></li>`;
  });
  return html`<ul class="card entries">${rows}</ul>`;
}
