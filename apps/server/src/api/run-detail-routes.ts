import type { Engine } from "@stepgate/engine";
import { z } from "zod";
import { outlineOf } from "../runs/outline.js";
import { HttpError } from "./http-error.js";
import { leadingPart } from "./reply-size.js";
import { type ApiContext, type Route, route } from "./route.js";
import { pageOfWaits, WAIT_PAGING } from "./wait-list.js";

const NO_RUN = { 404: "No such run" };

/** What there is to know of a run besides its record. */
export function runDetailRoutes({ engine }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/runs/{id}/log",
      access: "viewer",
      summary: "Get a run's traces, log lines and answers, the oldest first",
      query: z.object({
        after: z.number().int().min(0).default(0).describe("The sequence of the last entry of the reply before"),
        limit: z.number().int().min(1).max(1000).default(200),
      }),
      replies: { 200: "{entries}, which is empty after the last. It stops early at 10 MB", ...NO_RUN },
      async handle({ param, query }) {
        await requireOutline(engine, param("id"));
        return { entries: leadingPart(await engine.getRunLog(param("id"), query)) };
      },
    }),
    route({
      method: "GET",
      path: "/runs/{id}/waits",
      access: "viewer",
      summary: "List all that a run and its children wait for: approvals, timers, events and callbacks",
      query: z.object(WAIT_PAGING),
      replies: { 200: "{waits, next_cursor}", ...NO_RUN, 422: "The limit or the cursor is not valid" },
      async handle({ param, query, caller }) {
        await requireOutline(engine, param("id"));
        return pageOfWaits(await engine.listWaits({ run_id: param("id") }), query, caller);
      },
    }),
    route({
      method: "GET",
      path: "/runs/{id}/outline",
      access: "viewer",
      summary: "Name the steps of the pipeline as it was when the run started",
      replies: { 200: "{steps, finally}", ...NO_RUN },
      handle: ({ param }) => requireOutline(engine, param("id")),
    }),
    route({
      method: "GET",
      path: "/runs/{id}/feedback/all",
      access: "viewer",
      summary: "List the feedback on a run and on each of its steps",
      replies: { 200: "{feedback}", ...NO_RUN },
      async handle({ param }) {
        await requireOutline(engine, param("id"));
        return { feedback: await engine.getFeedback(param("id")) };
      },
    }),
  ];
}

/** Also the cheapest way to tell that the run exists, since it reads no steps. */
async function requireOutline(engine: Engine, id: string): Promise<object> {
  const definition = await engine.getRunPipeline(id);
  if (!definition) throw new HttpError(404, `There is no run ${JSON.stringify(id)}. List them with GET /runs.`);
  return outlineOf(definition);
}
