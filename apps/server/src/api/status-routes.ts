import type { AgentSummary } from "@stepgate/core";
import { untilAborted } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";
import { askExecutor, executorsInUse } from "../ask-executors.js";
import { METRICS_CONTENT_TYPE } from "../telemetry/metrics.js";
import { HttpError } from "./http-error.js";
import { type ApiContext, type Route, route } from "./route.js";

/** A backend waits out an outage for longer than a probe does. */
const HEALTH_PATIENCE_SECONDS = 2;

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
        const patience = AbortSignal.timeout(HEALTH_PATIENCE_SECONDS * 1000);
        await untilAborted(engine.listRuns({ limit: 0 }), patience).catch((error: Error) => {
          const cause = patience.aborted
            ? `The database gave no answer in ${HEALTH_PATIENCE_SECONDS} s.`
            : error.message;
          logger.error(`The health check failed: ${cause}`);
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
  const errors: { executor: string; message: string }[] = [];
  const agentsOf = async (executor: string): Promise<(AgentSummary & { executor: string })[]> => {
    try {
      const agents = await askExecutor(engine, executor, (found, signal) => found.listAgents?.(signal));
      return (agents ?? []).map((agent) => ({ ...agent, executor }));
    } catch (error) {
      errors.push({ executor, message: (error as Error).message });
      return [];
    }
  };
  return { agents: (await Promise.all(executorsInUse(engine).map(agentsOf))).flat(), errors };
}
