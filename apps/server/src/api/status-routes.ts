import type { AgentSummary } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";
import { METRICS_CONTENT_TYPE } from "../telemetry/metrics.js";
import { HttpError } from "./http-error.js";
import { type ApiContext, type Route, route } from "./route.js";

const AGENTS_SECONDS = 10;

export function statusRoutes(context: ApiContext): Route[] {
  const { engine, metrics, logger } = context;
  return [
    route({
      method: "GET",
      path: "/health",
      access: "public",
      summary: "Whether the server can read its database",
      replies: { 200: "{status}", 503: "It cannot, or it is shutting down" },
      async handle() {
        await engine.listRuns({ limit: 0 }).catch((error: Error) => {
          logger.error(`The health check failed: ${error.message}`);
          throw new HttpError(503, "The database cannot be read. The server's log has the cause.");
        });
        return { status: "ok" };
      },
    }),
    route({
      method: "GET",
      path: "/metrics",
      access: "viewer",
      summary: "Metrics for Prometheus",
      replies: { 200: "The text format" },
      contentType: METRICS_CONTENT_TYPE,
      handle: () => metrics.scrape(),
    }),
    route({
      method: "GET",
      path: "/schedules",
      access: "viewer",
      summary: "List the schedules, with their next time",
      replies: { 200: "{schedules}" },
      handle: () => ({ schedules: context.listSchedules() }),
    }),
    route({
      method: "GET",
      path: "/executors",
      access: "viewer",
      summary: "List the installed executors",
      replies: { 200: "{executors}" },
      handle: () => ({ executors: engine.listExecutors() }),
    }),
    route({
      method: "GET",
      path: "/agents",
      access: "viewer",
      summary: "List the agents of each executor that is configured or in use",
      replies: { 200: "{agents, errors}, with an error for each executor that did not answer" },
      handle: () => listAgents(engine),
    }),
  ];
}

async function listAgents(engine: Engine): Promise<object> {
  const signal = AbortSignal.timeout(AGENTS_SECONDS * 1000);
  const errors: { executor: string; message: string }[] = [];
  const ask = async (executor: string): Promise<(AgentSummary & { executor: string })[]> => {
    try {
      const listing = engine.getExecutor(executor).then((found) => found.listAgents?.(signal) ?? []);
      return (await untilAborted(listing, signal)).map((agent) => ({ ...agent, executor }));
    } catch (error) {
      const message = signal.aborted ? `No answer within ${AGENTS_SECONDS} s.` : String(Object(error).message ?? error);
      errors.push({ executor, message: engine.mask(message) });
      return [];
    }
  };
  // One that nobody set up is not asked, since it would only try its default address.
  const inUse = engine.listExecutors().filter((info) => info.configured || info.used || info.package === null);
  return { agents: (await Promise.all(inUse.map(({ name }) => ask(name)))).flat(), errors };
}
