import { isStepgateError } from "@stepgate/core";
import type { FieldError } from "@stepgate/core/host";
import type { PipelineDefinition } from "@stepgate/engine";
import { html } from "hono/html";
import { mayStart } from "../../access/may-start.js";
import { card, facts, type Html, link, notice, tag } from "../parts/elements.js";
import { isStale } from "../parts/form-keys.js";
import { count, dollars } from "../parts/format.js";
import { graph } from "../parts/graph.js";
import { errorPage, heading, page } from "../parts/layout.js";
import { pauseMenu } from "../parts/pauses.js";
import { runList, testingTag } from "../parts/run-list.js";
import { notFound, type PageRoute, param, readForm, type Visit } from "../visit.js";
import { fileName, nextScheduled, problemList, triggerOf } from "./about.js";
import { calibrationCard } from "./calibration.js";
import { guardsCard } from "./guards.js";
import { pipelinesInForce } from "./in-force.js";
import { type Refusal, runNowForm, startFromForm } from "./run-now.js";

const RECENT_RUNS = 5;

export const pipelineRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/pipelines/:name", access: "viewer", handle: (visit) => pipelinePage(visit) },
  { method: "POST", path: "/pipelines/:name/run", access: "viewer", handle: runNow },
];

async function runNow(visit: Visit): Promise<Response> {
  const { engine, caller } = visit;
  const name = param(visit, "name");
  const form = await readForm(visit);
  if (!mayStart(engine, name, { caller, team: undefined }))
    return errorPage(
      visit,
      403,
      `This needs the role admin, and yours is ${caller?.role}. The pipeline's may_start can list others.`,
    );
  const inForce = pipelinesInForce(engine, name);
  const [definition] = inForce;
  if (definition && isStale(form, inForce)) {
    const message = `The pipeline has changed since this form was opened, or one that it calls has, so no run was started. It is in ${definition.stage}. Read it, and start again.`;
    return pipelinePage(visit, { form, status: 409, message });
  }
  try {
    const { id } = await startFromForm(engine, name, form);
    return visit.http.redirect(visit.links.run(id), 303);
  } catch (error) {
    if (!isStepgateError(error) || error.code !== "bad_event") throw error;
    const errors = "inputs" in error ? (error.inputs as FieldError[]) : undefined;
    return pipelinePage(visit, { form, status: 400, message: error.message, errors });
  }
}

async function pipelinePage(visit: Visit, refusal?: Refusal): Promise<Response> {
  const { engine, links, caller } = visit;
  const name = param(visit, "name");
  const named = engine.listPipelines().filter((pipeline) => pipeline.name === name);
  const { definition, file, text, problems } =
    named.find((pipeline) => pipeline.definition) ?? named[0] ?? notFound(`There is no pipeline "${name}".`);
  const [runs, calibration] = await Promise.all([
    engine.listRuns({ pipeline: name, limit: RECENT_RUNS }),
    engine.getCalibration(name),
  ]);
  const hasErrors = problems.some(({ severity }) => severity === "error");
  const consequence = definition ? "Its last good version is still in force." : "It cannot run until they are mended.";
  const recent = html`<section class="stack" id="recent">
    <div class="spread"><h2>Latest runs</h2>${link(links.to(["runs"], { pipeline: name }), "All runs")}</div>
    ${runList(links, runs)}
  </section>`;
  const body = [
    heading(
      name,
      link(links.to(["pipelines"]), "Pipelines"),
      definition &&
        html`${testingTag(definition)}${definition.tags?.map((text) => tag(text))}<span>${definition.description}</span>`,
      [
        await pauseMenu(visit, name),
        definition && mayStart(engine, name, { caller, team: undefined }) && runNowForm(visit, definition, refusal),
      ],
    ),
    hasErrors && notice("bad", `This file has errors. ${consequence}`),
    problems.length > 0 && card("Load problems", problemList(visit, problems, file)),
    definition && card("Steps", [graph(definition), about(visit, definition)]),
    definition && guardsCard(visit, definition),
    runs.length > 0 && recent,
    definition && calibrationCard(calibration),
    text !== undefined && card("YAML", [html`<p class="quiet small">${fileName(visit, file)}</p>`, numbered(text)]),
  ];
  return page(visit, { title: name, section: "Pipelines", status: refusal?.status, body });
}

function about(visit: Visit, definition: PipelineDefinition): Html {
  const { schedule, budget, concurrency_key: key } = definition;
  const limits = [
    budget?.max_tokens !== undefined && `${count(budget.max_tokens)} tokens`,
    budget?.max_usd !== undefined && dollars(budget.max_usd),
  ];
  return html`<div class="across">${facts([
    ["Stage", definition.stage],
    ["Version", definition.version],
    ["Trigger", triggerOf(definition)],
    ["Schedule", schedule && html`<code>${schedule.cron}</code> ${schedule.timezone}`],
    ["Next run", nextScheduled(visit, definition.name)],
    ["May start", definition.may_start && ["admins", ...definition.may_start].join(", ")],
    ["Budget", limits.filter(Boolean).join(", ")],
    ["One at a time for", key && html`<code>${key}</code>`],
  ])}</div>`;
}

function numbered(text: string): Html {
  const lines = text.trimEnd().split(/\r\n|\r|\n/);
  const spans = lines.map((line, index) => html`<span id="line-${index + 1}">${line}\n</span>`);
  return html`<pre class="numbered" tabindex="0"><code>${spans}</code></pre>`;
}
