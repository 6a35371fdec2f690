import { isStepgateError } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import type { GenericEvent, Submission } from "@stepgate/engine";
import { z } from "zod";
import { HttpError } from "./http-error.js";
import { type ApiContext, type Route, route } from "./route.js";

const SOURCES = ["generic", "alertmanager"] as const;
const strategy = z
  .enum(["most_severe", "common_labels", "each"])
  .optional()
  .describe("Which of an Alertmanager group's alerts to run for");
// The engine checks an event, and says what is wrong with it.
const event = z.unknown().describe("A generic event, or Alertmanager's payload");

const REFUSALS = {
  413: "The body is too large",
  422: "The event is not valid, or no pipeline takes it",
  503: "The queue is full; see Retry-After",
};
/** Of an event that has several results, the one that its sender cares about most comes first. */
const RANKS: readonly Submission["status"][] = [
  "accepted",
  "cancelled",
  "deduplicated",
  "skipped_testing",
  "ignored",
  "refused",
];
/** Anyone can send a bad token, so those refusals must not be able to fill the log. */
const BAD_TOKEN_LOG_MS = 60_000;

export function intakeRoutes({ engine, metrics, logger }: ApiContext): Route[] {
  let quietUntil = 0;
  const logRefusal = (cause: string | undefined, team: string | undefined): void =>
    logger.warn(engine.mask(`An event was refused: ${cause}`), { team });
  // From the body, so that they count even if the alerts that did come are refused. The engine logs them.
  const countTruncated = (source: string | undefined, body: unknown): void => {
    const count = source === "alertmanager" && isRecord(body) ? body.truncatedAlerts : undefined;
    if (typeof count === "number" && Number.isSafeInteger(count) && count > 0) metrics.countTruncated(count);
  };
  return [
    route({
      method: "POST",
      path: "/webhook",
      access: "sender",
      summary: "Take in an event",
      query: z.object({
        source: z.string().optional().describe("generic or alertmanager; or send the header X-Pipeline-Source"),
        strategy,
        allow_testing: z.boolean().default(false).describe("Let it start a pipeline that is in testing"),
      }),
      body: event,
      replies: {
        202: "{status, run_id, pipeline, source, severity, summary, reason, results}",
        400: "The body is not JSON, or the source is missing or unknown",
        403: "The token may not do this, or the event names a pipeline whose trigger is for another team",
        ...REFUSALS,
      },
      // A sender seldom shows the reply to anyone, so the operator has to be able to find it.
      onRefusal(error, sender) {
        metrics.countEvent("refused");
        if (!sender) {
          if (performance.now() < quietUntil) return;
          quietUntil = performance.now() + BAD_TOKEN_LOG_MS;
        }
        // Node's message quotes the body, which may hold secrets.
        const cause = error.message.replace(/^(The body is not JSON in UTF-8):.*/s, "$1.");
        logRefusal(cause, sender?.team);
      },
      async handle({ request, query, body, team }) {
        if (body === undefined) throw new HttpError(400, "The body is empty. Send the event as JSON.");
        const source = readSource(query.source ?? request.headers.get("x-pipeline-source"));
        const options = { source, strategy: query.strategy, team, allowTesting: query.allow_testing };
        countTruncated(source, body);
        const results = await engine.submit(body, options).catch((error: Error) => {
          const isUnmatched = source === "generic" && isStepgateError(error) && error.code === "no_pipeline";
          if (isUnmatched && isRecord(body) && Array.isArray(body.alerts))
            throw new HttpError(422, `${error.message} If Alertmanager sent this, use ?source=alertmanager.`);
          throw error;
        });
        for (const { status, reason } of results) {
          metrics.countEvent(status);
          if (status === "refused") logRefusal(reason, team);
        }
        const [first] = results.toSorted((a, b) => RANKS.indexOf(a.status) - RANKS.indexOf(b.status));
        if (!first) return { status: "ignored", run_id: null, source, reason: "The payload holds no alerts." };
        return results.length > 1 ? { ...first, results } : first;
      },
    }),
    route({
      method: "POST",
      path: "/pipelines/{name}/run",
      access: "admin",
      summary: "Start a pipeline by name, in any stage",
      query: z.object({ source: z.enum(SOURCES).optional(), strategy }),
      body: event.optional(),
      replies: {
        202: "{status, run_id, pipeline, source, severity, summary}",
        400: "The pipeline has errors",
        404: "No such pipeline",
        ...REFUSALS,
      },
      async handle({ param, query, body }) {
        countTruncated(query.source, body);
        const run = await engine.start(param("name"), body as GenericEvent | undefined, query);
        const { severity, summary } = run.normalised_context;
        const status = run.duplicate ? "deduplicated" : "accepted";
        return { status, run_id: run.id, pipeline: run.pipeline_name, source: run.source, severity, summary };
      },
    }),
  ];
}

/** There is no default: an alert that was read as a generic event would lose its labels, and match the wrong trigger. */
function readSource(given: string | null): (typeof SOURCES)[number] {
  const source = SOURCES.find((known) => known === given?.toLowerCase());
  if (source) return source;
  const cause = given ? `Unknown source ${JSON.stringify(given.slice(0, 100))}.` : "The source is missing.";
  throw new HttpError(400, `${cause} Add ?source=generic or ?source=alertmanager to the URL.`);
}
