import type { Insights, InsightsFilter } from "@stepgate/reports";
import { html } from "hono/html";
import { type Html, select } from "../parts/elements.js";
import { oneOf, query, type Visit } from "../visit.js";

const STAGES = ["production", "testing"] as const;

/** As it stands in the address. */
export type Filter = Omit<InsightsFilter, "since" | "until"> & { readonly since?: string; readonly until?: string };

export function readFilter(visit: Visit): Filter {
  const read = (key: keyof Filter): string | undefined => query(visit, key);
  const stage = read("stage");
  return {
    since: read("since")?.trim() || undefined,
    until: read("until")?.trim() || undefined,
    stage: stage === undefined ? undefined : oneOf("stage", stage, STAGES),
    pipeline: read("pipeline"),
    team: read("team"),
    step: read("step"),
    model: read("model"),
  };
}

/** `insights` is undefined if the filter was refused. */
export function filterForm({ engine, links }: Visit, filter: Filter, insights: Insights | undefined): Html {
  const choice = (label: string, key: "pipeline" | "team" | "step" | "model", known: readonly unknown[] = []) => {
    const names = [...new Set([...known, filter[key]])].filter((name) => typeof name === "string").sort();
    return names.length > 0 && html`<label>${label} ${select(key, names, filter[key], "Any")}</label>`;
  };
  const day = (label: string, key: "since" | "until", placeholder = ""): Html =>
    html`<label>${label} <input name="${key}" value="${filter[key]}" placeholder="${placeholder}" aria-describedby="day-hint" autocapitalize="off" autocomplete="off"></label>`;
  // A pipeline or a team that is gone still has totals.
  const pipelines = [
    ...engine.listPipelines().map(({ name }) => name),
    ...(insights?.pipelines ?? []).map((row) => row.pipeline),
  ];
  const teams = [
    ...engine.settings.auth.teams.map(({ name }) => name),
    ...(insights?.teams ?? []).map((row) => row.team),
  ];
  return html`<form class="stack tight" id="filters" role="search" action="${links.to(["insights"])}">
    <div class="filters">
      ${day("Since", "since", "30d")}${day("Until", "until")}
      <label>Stage ${select("stage", STAGES, filter.stage)}</label>
      ${choice("Pipeline", "pipeline", pipelines)}
      ${choice("Team", "team", teams)}
      ${choice(
        "Step",
        "step",
        insights?.steps.map((row) => row.step),
      )}
      ${choice(
        "Model",
        "model",
        insights?.models.map((row) => row.model),
      )}
      <button class="primary">Show</button>
      ${Object.values(filter).some(Boolean) && html`<a class="button" href="${links.to(["insights"])}">Clear</a>`}
    </div>
    <small id="day-hint">Since and Until take a span such as 7d, or a day such as ${new Date().toISOString().slice(0, 10)}. Days are whole, and in UTC.</small>
  </form>`;
}
