import { isRecord } from "@stepgate/core/host";
import type { Engine, PipelineDefinition, StartedRun } from "@stepgate/engine";
import { parseLossless } from "@stepgate/json-fields";
import { html } from "hono/html";
import { type Html, notice } from "../parts/elements.js";
import { onceField, onceKeyOf, versionField } from "../parts/form-keys.js";
import { badInput, type Form, type Visit } from "../visit.js";
import { pipelinesInForce } from "./in-force.js";

/** A form that came back, with what was typed in it and what was wrong. */
export interface Refusal {
  readonly form: Form;
  readonly status: 400 | 409;
  readonly message: string;
}

export function runNowForm(
  { engine, links }: Visit,
  definition: PipelineDefinition,
  refusal: Refusal | undefined,
): Html {
  const { name, stage } = definition;
  const typed = refusal?.form;
  const effect =
    stage === "testing"
      ? "In testing, notifications are only logged. Steps that call a service or run a script do run."
      : "This pipeline is in production.";
  return html`<details class="menu" id="run-now" ${refusal && "open"}>
    <summary class="button primary">Run now…</summary>
    <form class="card stack" method="post" action="${links.to(["pipelines", name, "run"])}">
      ${refusal && notice("bad", refusal.message)}
      ${onceField()}${versionField(pipelinesInForce(engine, name))}
      <label>Summary <input name="summary" value="${typed?.("summary")}" placeholder="Optional, as is all below"></label>
      <label>Severity <input name="severity" value="${typed?.("severity")}"></label>
      <label>Labels, one a line <textarea name="labels" rows="2" placeholder="service=checkout" autocapitalize="off">${typed?.("labels")}</textarea></label>
      <label>Data, as a JSON object <textarea name="data" rows="2" placeholder="{}" autocapitalize="off">${typed?.("data")}</textarea></label>
      <p class="quiet small">${effect}</p>
      <button class="primary">Start the run</button>
    </form>
  </details>`;
}

export function startFromForm(engine: Engine, pipeline: string, form: Form): Promise<StartedRun> {
  const event = {
    source: "manual",
    summary: form("summary") || undefined,
    severity: form("severity") || undefined,
    labels: readLabels(form("labels")),
    data: readData(form("data")),
  };
  return engine.start(pipeline, event, { onceKey: onceKeyOf(form, ["summary", "severity", "labels", "data"]) });
}

function readLabels(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return Object.fromEntries(
    lines.map((line): [string, string] => {
      const split = line.indexOf("=");
      const name = line.slice(0, Math.max(0, split)).trim();
      return name ? [name, line.slice(split + 1).trim()] : badInput(`Write the label "${line}" as name=value.`);
    }),
  );
}

function readData(text: string): Readonly<Record<string, unknown>> {
  let value: unknown;
  try {
    value = parseLossless(text || "{}");
  } catch (error) {
    badInput(`The data is not JSON: ${(error as Error).message}`);
  }
  return isRecord(value) ? value : badInput('The data must be a JSON object, such as {"host": "db-1"}.');
}
