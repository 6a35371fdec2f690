import type { Payload } from "@stepgate/engine";
import { z } from "zod";
import { mayStart } from "../access/may-start.js";
import { hasRole } from "../access/roles.js";
import { HttpError } from "./http-error.js";
import { refuseOtherSources } from "./intake-routes.js";
import { type ApiContext, actorOf, type Route, route } from "./route.js";

/** The body of `/run` is the event itself, which leaves no place for what `stepgate run` takes beside one. */
export function startRoute({ engine }: ApiContext): Route {
  return route({
    method: "POST",
    path: "/pipelines/{name}/start",
    isStrict: true,
    access: "admin",
    admits: (identity, param) => mayStart(engine, param("name"), identity),
    summary: "As /run, with the event and the options apart. Also for the users and teams in its may_start",
    // A reload can change the sources.
    get body() {
      return z
        .strictObject({
          event: z.unknown().optional().describe("An event, in its source's format"),
          inputs: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
          source: z.enum(engine.listSources().map(({ name }) => name)).optional(),
          strategy: z.enum(["most_severe", "common_labels", "each"]).optional(),
          headers: z.record(z.string(), z.array(z.string())).optional().describe("For the source to read"),
          team: z.string().min(1).optional().describe("Default: the token's. Only an admin may name another"),
        })
        .prefault({});
    },
    replies: {
      202: "{status, run_id, pipeline, queued_behind}",
      400: "The pipeline has errors",
      404: "No such pipeline",
      413: "The body is too large",
      422: "The body, the event or the inputs are not valid",
      503: "The queue is full; see Retry-After",
    },
    async handle({ param, body: { event, ...options }, caller, team }) {
      if (!hasRole(caller, "admin")) {
        refuseOtherSources(engine, options.source, event);
        if ((options.team ?? team) !== team)
          throw new HttpError(403, "Only an admin can start a run for another team. Leave the team out.");
      }
      const name = param("name");
      const run = await engine
        .start(name, event as Payload | undefined, { ...options, team: options.team ?? team, ...actorOf(caller) })
        .catch((error: Error) => {
          const takesInputs = engine.listPipelines().some(({ definition: is }) => is?.name === name && is.inputs);
          if (!("inputs" in error && takesInputs)) throw error;
          throw new HttpError(422, { type: "bad_inputs", message: engine.mask(error.message) });
        });
      const status = run.duplicate ? "deduplicated" : "accepted";
      return { status, run_id: run.id, pipeline: run.pipeline_name, queued_behind: run.queued_behind };
    },
  });
}
