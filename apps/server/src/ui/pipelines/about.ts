import { sep } from "node:path";
import type { Problem } from "@stepgate/core";
import type { PipelineDefinition } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, type Html, link, tag, time } from "../parts/elements.js";
import type { Visit } from "../visit.js";

export function fileName({ engine }: Visit, file: string): string {
  const folder = engine.settings.config_directory + sep;
  return file.startsWith(folder) ? file.slice(folder.length) : file;
}

/** A place in `shownFile` is a link into the YAML on the same page. */
export function problemList(visit: Visit, problems: readonly Problem[], shownFile?: string): Html {
  const items = problems.map(({ severity, file, line, column, message }) => {
    const place = `${fileName(visit, file)}:${line}:${column}`;
    return html`<li>${tag(severity, severity === "error" ? "bad" : "wait")}
      <code>${file === shownFile ? link(`#line-${line}`, place) : place}</code>
      <p class="text">${visit.engine.mask(message)}</p></li>`;
  });
  return html`<ul class="list">${items}</ul>`;
}

export function nextScheduled({ server }: Visit, name: string): Content {
  const next = server.listSchedules().find(({ pipeline }) => pipeline === name)?.next_run_at;
  return next && time(next, "exact");
}

export function triggerOf({ trigger }: PipelineDefinition): Content {
  if (!trigger) return undefined;
  const conditions = Object.entries(trigger.match).map(
    ([key, value]) => html`<code>${key}: ${typeof value === "string" ? value : JSON.stringify(value)}</code> `,
  );
  return conditions.length > 0 ? conditions : "Any event";
}
