import type { Workload } from "@stepgate/engine";
import { html } from "hono/html";
import type { Links } from "../links.js";
import { card, type Html, link } from "../parts/elements.js";
import { count, plural } from "../parts/format.js";
import { heading, page } from "../parts/layout.js";
import { listingBody, liveOf, PAGE_SIZE, readListing } from "../parts/listing.js";
import { pauseMenu } from "../parts/pauses.js";
import { runList } from "../parts/run-list.js";
import { countByStatus, statusIcon, toneOf } from "../parts/status.js";
import { type PageRoute, pageNumber, type Visit } from "../visit.js";
import { runChart } from "./chart.js";
import { filterOf, readSearch, searchForm } from "./search.js";

/** The chart reads this many runs, so that it costs the same however long the history is. */
const WINDOW = 200;
const UNFINISHED = ["waiting", "running", "queued", "interrupted"] as const;

export const runListRoute: PageRoute = { method: "GET", path: "/runs", access: "viewer", handle: showRuns };

async function showRuns(visit: Visit): Promise<Response> {
  const { engine, links } = visit;
  const search = readSearch(visit);
  const listing = await readListing(visit, async (part) =>
    // Only an old link has a page number. The pages after it go by cursor.
    engine.listRuns({
      ...(await filterOf(engine, search)),
      ...part,
      offset: part.cursor ? 0 : (pageNumber(visit) - 1) * PAGE_SIZE,
    }),
  );
  const isFiltered = Object.values(search).some(Boolean);
  // The chart takes no notice of these, and on a phone it would push what was found off the screen.
  const isSearch = search.q || search.label || search.since || search.until || search.rerun_of || search.replay_of;
  const none = isFiltered
    ? html`No run matches. ${link(links.to(["runs"]), "Show all runs")}`
    : html`No runs yet. Post an event to <code>/webhook</code>, or start one of the ${link(links.to(["pipelines"]), "pipelines")}.`;
  const addressOf = (cursor?: string): string => links.to(["runs"], { ...search, cursor });
  const body = [
    heading("Runs", undefined, undefined, await pauseMenu(visit, null)),
    liveOf(listing) && !isSearch && (await overview(visit, search.pipeline)),
    searchForm(visit, search),
    listingBody(listing, addressOf, runList(links, listing.items, search), none),
  ];
  return page(visit, { title: "Runs", section: "Runs", status: listing.problem?.status, live: liveOf(listing), body });
}

async function overview({ engine, links }: Visit, pipeline: string | undefined): Promise<Html> {
  const [recent, workload] = await Promise.all([
    engine.listRuns({ pipeline, is_replay: false, limit: WINDOW }),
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
  return html`<div class="overview" id="overview">${tiles(links, workload)}${recent.length > 0 && history}</div>`;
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
