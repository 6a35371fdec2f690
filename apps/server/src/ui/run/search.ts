import type { Engine, RunFilter } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, type Html, link, select } from "../parts/elements.js";
import { RUN_STATUSES } from "../parts/status.js";
import { type TypedTimes, timeFields, timeHint, timeRange, typedTimes } from "../parts/time-filter.js";
import { readLabels } from "../pipelines/read-labels.js";
import { oneOf, query, type Visit } from "../visit.js";

const STAGES = ["production", "testing"] as const;
const KEYS = ["q", "status", "pipeline", "team", "stage", "parent_run_id", "rerun_of", "replay_of"] as const;

/** As typed, so that the form can come back with a bad value in it. */
export type RunSearch = TypedTimes & { readonly [Key in (typeof KEYS)[number]]?: string } & {
  readonly label?: readonly string[];
};

export function readSearch(visit: Visit): RunSearch {
  const labels = new Set(visit.http.req.queries("label")?.flatMap((label) => label.trim() || []));
  return {
    ...Object.fromEntries(KEYS.map((key) => [key, query(visit, key)])),
    label: labels.size > 0 ? [...labels] : undefined,
    ...typedTimes(visit),
  };
}

export async function filterOf(engine: Engine, search: RunSearch): Promise<RunFilter> {
  const { status, stage, label, since, until, tz, ...rest } = search;
  return {
    ...rest,
    label: label && (await Promise.all(label.map((text) => labelsMeant(engine, text)))).flat(),
    status: status === undefined ? undefined : oneOf("status", status, RUN_STATUSES),
    stage: stage === undefined ? undefined : oneOf("stage", stage, STAGES),
    ...timeRange({ since, until, tz }),
  };
}

/** As Run now reads it, unless some run has the label just as it is written, quotes and spaces included. */
async function labelsMeant(engine: Engine, text: string): Promise<string[]> {
  let read: string[];
  try {
    read = Object.entries(readLabels(text)).map(([name, value]) => `${name}=${value}`);
  } catch {
    return [text];
  }
  const isAsWritten =
    read.length === 0 || read[0] === text || (await engine.listRuns({ label: [text], limit: 1 })).length > 0;
  return isAsWritten ? [text] : read;
}

export function searchForm({ engine, links }: Visit, search: RunSearch): Html {
  // A pipeline or a team that is gone still has runs.
  const withChosen = (names: readonly (string | undefined)[], chosen: string | undefined): string[] =>
    [...new Set([...names, chosen])].filter((name) => name !== undefined).sort();
  const loaded = engine.listPipelines();
  const pipelines = withChosen(
    loaded.map(({ name }) => name),
    search.pipeline,
  );
  const scheduled = loaded.map(({ definition }) => definition?.schedule?.team);
  const teams = withChosen([...engine.settings.auth.teams.map(({ name }) => name), ...scheduled], search.team);
  const choice = (key: "status" | "pipeline" | "team" | "stage", values: readonly string[]): Html =>
    select(key, values, search[key], "Any");
  // There is always an empty one, for a further label.
  const labels = [...(search.label ?? []), ""].map(
    (label, index) =>
      html`<label class="wide">${index === 0 ? "Label" : "And label"} <input name="label" value="${label}" placeholder="name=value" autocapitalize="off" autocomplete="off"></label>`,
  );
  const related = (key: "parent_run_id" | "rerun_of" | "replay_of", words: string, id = search[key]): Content =>
    id &&
    html`<input type="hidden" name="${key}" value="${id}"><p class="quiet">${words} of ${link(links.run(id), "one run")}</p>`;
  return html`<form class="stack tight" id="filters" role="search" action="${links.to(["runs"])}" data-still>
    <div class="filters">
      <label class="wide">Text <input type="search" name="q" value="${search.q}" placeholder="Summary or label" autocapitalize="off"></label>
      ${labels}
    </div>
    <div class="filters">
      ${timeFields(search)}
      <label>Status ${choice("status", RUN_STATUSES)}</label>
      <label>Pipeline ${choice("pipeline", pipelines)}</label>
      ${teams.length > 0 && html`<label>Team ${choice("team", teams)}</label>`}
      <label>Stage ${choice("stage", STAGES)}</label>
      <button class="primary">Search</button>
      ${Object.values(search).some(Boolean) && html`<a class="button" href="${links.to(["runs"])}">Clear</a>`}
    </div>
    ${timeHint(search)}${related("parent_run_id", "Children")}${related("rerun_of", "Reruns")}${related("replay_of", "Replays")}
  </form>`;
}
