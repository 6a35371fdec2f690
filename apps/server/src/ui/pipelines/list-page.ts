import type { PipelineInfo } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, card, empty, tag } from "../parts/elements.js";
import { plural, shorten } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { pauseMenu } from "../parts/pauses.js";
import { testingTag } from "../parts/run-list.js";
import type { PageRoute, Visit } from "../visit.js";
import { fileName, nextScheduled, problemList } from "./about.js";

export const pipelineListRoute: PageRoute = {
  method: "GET",
  path: "/pipelines",
  access: "viewer",
  handle: showPipelines,
};

async function showPipelines(visit: Visit): Promise<Response> {
  const { engine } = visit;
  const pipelines = engine.listPipelines();
  const rows = pipelines.flatMap((pipeline) => pipelineRow(visit, pipeline) || []);
  const folder = fileName(visit, engine.settings.pipeline_config_dir);
  const body = [
    heading(
      "Pipelines",
      undefined,
      rows.length > 1 && "In the order in which events are matched",
      await pauseMenu(visit, null),
    ),
    rows.length > 0
      ? html`<ul class="card entries">${rows}</ul>`
      : empty(html`No pipeline is loaded. Put a YAML file in <code>${folder}</code> and reload the server.`),
    engine.problems.length > 0 && card("Load problems", problemList(visit, engine.problems)),
  ];
  return page(visit, { title: "Pipelines", section: "Pipelines", body });
}

function pipelineRow(visit: Visit, { name, definition, problems }: PipelineInfo): Content {
  if (name === undefined) return undefined;
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const next = nextScheduled(visit, name);
  const start = next ? html`Next run ${next}` : definition?.trigger ? "On matching events" : "By name";
  return html`<li><a class="entry" href="${visit.links.pipeline(name)}">
    <span class="what">
      <span><b>${name}</b> ${definition ? testingTag(definition) : tag("not loaded", "bad")}
        ${errors > 0 && tag(plural(errors, "error"), "bad")} ${warnings > 0 && tag(plural(warnings, "warning"), "wait")}</span>
      <small>${shorten(definition?.description ?? "", 200)}</small>
    </span>
    ${definition && html`<span class="when"><span>${start}</span><small>${plural(definition.steps.length, "step")}</small></span>`}
  </a></li>`;
}
