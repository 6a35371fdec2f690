import type { RunFilter, Workload } from "@stepgate/engine";
import { html } from "hono/html";
import type { Links } from "../links.js";
import { card, empty, type Html, link, pager, select } from "../parts/elements.js";
import { count, plural } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { pauseMenu } from "../parts/pauses.js";
import { runList } from "../parts/run-list.js";
import { countByStatus, RUN_STATUSES, statusIcon, toneOf } from "../parts/status.js";
import { oneOf, type PageRoute, pageNumber, query, type Visit } from "../visit.js";
import { runChart } from "./chart.js";

const PAGE_SIZE = 50;
/** The chart reads this many runs, so that it costs the same however long the history is. */
const WINDOW = 200;
const STAGES = ["production", "testing"] as const;
const UNFINISHED = ["waiting", "running", "queued", "interrupted"] as const;

type Filter = Pick<RunFilter, "status" | "stage" | "pipeline" | "team" | "parent_run_id">;

export const runListRoute: PageRoute = { method: "GET", path: "/runs", access: "viewer", handle: showRuns };

async function showRuns(visit: Visit): Promise<Response> {
  const { engine, links } = visit;
  const filter = readFilter(visit);
  const { pipeline } = filter;
  const current = pageNumber(visit);
  const [runs, recent, workload] = await Promise.all([
    engine.listRuns({ ...filter, limit: PAGE_SIZE + 1, offset: (current - 1) * PAGE_SIZE }),
    engine.listRuns({ pipeline, limit: WINDOW }),
    engine.workload(),
  ]);
  const legend = countByStatus(recent).map(([status, total]) =>
    link(links.to(["runs"], { pipeline, status }), html`${statusIcon(status)}<b>${count(total)}</b> ${status}`),
  );
  const history = card(
    `The latest ${plural(recent.length, "run")}${pipeline ? ` of ${pipeline}` : ""}`,
    [runChart(recent), html`<p class="row legend">${legend}</p>`],
    "history",
  );
  const isFiltered = Object.values(filter).some(Boolean) || current > 1;
  const none = isFiltered
    ? html`No run matches. ${link(links.to(["runs"]), "Show all runs")}`
    : html`No runs yet. Post an event to <code>/webhook</code>, or start one of the ${link(links.to(["pipelines"]), "pipelines")}.`;
  const body = [
    heading("Runs", undefined, undefined, await pauseMenu(visit, null)),
    html`<div class="overview" id="overview">${tiles(links, workload)}${recent.length > 0 && history}</div>`,
    filterForm(visit, filter),
    runs.length > 0 ? runList(links, runs.slice(0, PAGE_SIZE)) : empty(none),
    pager(current, runs.length > PAGE_SIZE, (number) => links.to(["runs"], { ...filter, page: number })),
  ];
  return page(visit, { title: "Runs", section: "Runs", live: "poll", body });
}

function readFilter(visit: Visit): Filter {
  const read = (key: keyof Filter): string | undefined => query(visit, key);
  const [status, stage] = [read("status"), read("stage")];
  return {
    status: status === undefined ? undefined : oneOf("status", status, RUN_STATUSES),
    stage: stage === undefined ? undefined : oneOf("stage", stage, STAGES),
    pipeline: read("pipeline"),
    team: read("team"),
    parent_run_id: read("parent_run_id"),
  };
}

function tiles(links: Links, workload: Workload): Html {
  const items = UNFINISHED.map(
    (
      status,
    ) => html`<a class="tile ${workload[status] > 0 ? toneOf(status) : "idle"}" href="${links.to(["runs"], { status })}">
      <b>${count(workload[status])}</b> ${status}</a>`,
  );
  return card("Now, in all pipelines", html`<div class="tiles">${items}</div>`, "now");
}

function filterForm({ engine, links }: Visit, filter: Filter): Html {
  // A pipeline or a team that is gone still has runs.
  const withChosen = (names: readonly (string | undefined)[], chosen: string | undefined): string[] =>
    [...new Set([...names, chosen])].filter((name) => name !== undefined).sort();
  const loaded = engine.listPipelines();
  const pipelines = withChosen(
    loaded.map(({ name }) => name),
    filter.pipeline,
  );
  const scheduled = loaded.map(({ definition }) => definition?.schedule?.team);
  const teams = withChosen([...engine.settings.auth.teams.map(({ name }) => name), ...scheduled], filter.team);
  const choice = (key: "status" | "pipeline" | "team" | "stage", values: readonly string[]): Html =>
    select(key, values, filter[key], "Any");
  const { parent_run_id: parent } = filter;
  return html`<form class="filters" id="filters" action="${links.to(["runs"])}">
    <label>Status ${choice("status", RUN_STATUSES)}</label>
    <label>Pipeline ${choice("pipeline", pipelines)}</label>
    ${teams.length > 0 && html`<label>Team ${choice("team", teams)}</label>`}
    <label>Stage ${choice("stage", STAGES)}</label>
    <button>Filter</button>
    ${parent && html`<input type="hidden" name="parent_run_id" value="${parent}"><p class="quiet">Children of ${link(links.run(parent), "one run")}</p>`}
  </form>`;
}
