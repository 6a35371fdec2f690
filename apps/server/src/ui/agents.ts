import type { AgentSummary } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, empty, type Html, link, notice, tag, textBlock } from "./parts/elements.js";
import { asText } from "./parts/format.js";
import { errorPage, heading, page } from "./parts/layout.js";
import { notFound, oneOf, type PageRoute, param, query, type Visit } from "./visit.js";

const ANSWER_SECONDS = 10;
const TABS = { soul: "Soul", config: "Config" } as const;
const TAB_KEYS = ["soul", "config"] as const;

export const agentRoutes: readonly PageRoute[] = [
  { method: "GET", path: "/agents", access: "viewer", handle: showAgents },
  { method: "GET", path: "/agents/:executor/:name", access: "viewer", handle: showAgent },
];

async function showAgents(visit: Visit): Promise<Response> {
  const sections = await Promise.all(executorsInUse(visit.engine).map((name) => executorSection(visit, name)));
  const none = empty(
    "No agents. They appear here once an executor that has agents is configured, or used in a pipeline.",
  );
  const body = [heading("Agents"), sections.some(Boolean) ? sections : none];
  return page(visit, { title: "Agents", section: "Agents", body });
}

async function executorSection(visit: Visit, name: string): Promise<Content> {
  const { engine } = visit;
  let content: Content;
  try {
    const executor = await engine.getExecutor(name);
    const agents = await inTime((signal) => executor.listAgents?.(signal));
    if (!agents) return undefined;
    const rows = agents.map((agent) => agentRow(visit, name, agent));
    content = rows.length > 0 ? html`<ul class="card entries">${rows}</ul>` : empty("It has no agents.");
  } catch (error) {
    content = notice("bad", describeFailure(engine, name, error));
  }
  return html`<section class="stack"><h2>${name}</h2>${content}</section>`;
}

function agentRow({ links }: Visit, executor: string, agent: AgentSummary): Html {
  const { name, model, model_fallbacks: fallbacks = [], tools = [] } = agent;
  return html`<li><a class="entry" href="${links.to(["agents", executor, name])}">
    <span class="what">
      <b>${asText(name)}</b>
      <small>${asText(model)}${fallbacks.length > 0 && `, then ${fallbacks.join(", ")}`}</small>
      ${tools.length > 0 && html`<span class="row tools">${tools.map((tool) => tag(asText(tool)))}</span>`}
    </span>
  </a></li>`;
}

async function showAgent(visit: Visit): Promise<Response> {
  const { engine, links } = visit;
  const [owner, name] = [param(visit, "executor"), param(visit, "name")];
  const tab = oneOf("tab", query(visit, "tab") ?? "soul", TAB_KEYS);
  if (!executorsInUse(engine).includes(owner)) notFound(`No executor "${owner}" is in use.`);
  const executor = await engine.getExecutor(owner);
  const agent = await inTime((signal) => executor.getAgent?.(name, signal)).catch((error: unknown) =>
    describeFailure(engine, owner, error),
  );
  if (typeof agent === "string") return errorPage(visit, 502, agent);
  if (!agent) return notFound(`The ${owner} executor has no agent "${name}".`);
  const tabs = TAB_KEYS.map(
    (key) =>
      html`<a href="${links.to(["agents", owner, name], { tab: key })}" aria-current="${key === tab ? "page" : "false"}">${TABS[key]}</a>`,
  );
  const text = agent[tab];
  const body = [
    heading(name, html`${link(links.to(["agents"]), "Agents")} · ${owner}`),
    html`<section class="card stack document">
      <nav class="tabs" aria-label="The agent's files">${tabs}</nav>
      ${text ? textBlock(engine.mask(text)) : html`<p class="quiet">The executor gives no ${tab} for this agent.</p>`}
    </section>`,
  ];
  return page(visit, { title: `${name}: ${TABS[tab]}`, section: "Agents", body });
}

/** One that is merely installed is left alone, since it would call its default address. */
function executorsInUse(engine: Engine): string[] {
  const inUse = engine.listExecutors().filter((executor) => executor.configured || executor.used || !executor.package);
  return inUse.map(({ name }) => name);
}

/** The page answers even if an executor ignores its signal. */
function inTime<Result>(ask: (signal: AbortSignal) => Promise<Result> | undefined): Promise<Result | undefined> {
  const signal = AbortSignal.timeout(ANSWER_SECONDS * 1000);
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(new Error(`It gave no answer in ${ANSWER_SECONDS} s.`)));
    Promise.resolve(ask(signal)).then(resolve, reject);
  });
}

function describeFailure(engine: Engine, executor: string, error: unknown): string {
  const cause = error instanceof Error ? error.message : String(error);
  return engine.mask(`The ${executor} executor could not give its agents. ${cause}`);
}
