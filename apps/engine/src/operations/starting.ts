import { StepgateError } from "@stepgate/core";
import type { StartOptions } from "../api/options.js";
import type { Pipeline } from "../definition/definition.js";
import { badEvent } from "../intake/incoming.js";
import { readPayload } from "../intake/read-events.js";
import type { UncheckedEvent } from "../interpreter/run/inputs.js";
import { newRun } from "../interpreter/run/new-run.js";
import { toRunSummary } from "../interpreter/session/to-records.js";
import type { CreateRequest, CreateResult } from "../journal/commands.js";
import type { Author, RunRow } from "../journal/rows.js";
import { merge } from "../merge.js";
import type { Runtime } from "../worker/runtime.js";
import { openDelivery, toEvent, withInputs } from "./delivery.js";
import { identitiesOf, onceIdentity } from "./identity.js";
import { linkRuns } from "./link-runs.js";

export interface Admission {
  readonly run: RunRow;
  readonly result: Exclude<CreateResult, { outcome: "full" }>;
}

/** Starts a pipeline by name. Only a key that the caller gave makes a duplicate; an incident's fingerprint does not. */
export async function startByName(
  runtime: Runtime,
  name: string,
  payload: unknown,
  options: StartOptions,
): Promise<Admission> {
  const pipeline = runtime.loaded.catalog.get(name);
  const { reading, team, author } = await openDelivery(runtime, options, (intake) => readPayload(payload, intake));
  const events = reading.events.filter(({ fallback }) => !fallback);
  const [incoming] = events;
  if (!incoming) throw badEvent(`The payload holds no event. ${reading.note ?? ""}`.trim());
  if (events.length > 1) {
    const fix = options.strategy === "each" ? "Choose another strategy." : "Send one at a time.";
    throw badEvent(
      `The ${options.strategy === "each" ? 'strategy "each"' : "payload"} gives ${events.length} events, and one run takes one. ${fix}`,
    );
  }
  const [own, ...otherIdentities] = identitiesOf(runtime.loaded, pipeline.definition, incoming, team);
  const identities =
    options.onceKey === undefined
      ? { identity: own && incoming.incident !== null ? { ...own, windowMs: null } : own, otherIdentities }
      : { identity: onceIdentity(name, options.onceKey) };
  const event = merge(toEvent(runtime, incoming, team), { pipeline: name });
  const admission = await admitEvent(
    runtime,
    pipeline,
    withInputs(runtime, event, pipeline.definition, incoming, options.inputs),
    identities,
    author,
  );
  if (admission.result.outcome !== "duplicate") linkRuns(runtime, options.headers, [admission.run.id]);
  return admission;
}

export function admitEvent(
  runtime: Runtime,
  pipeline: Pipeline,
  event: UncheckedEvent,
  identities: Pick<CreateRequest, "identity" | "otherIdentities">,
  author: Author,
): Promise<Admission> {
  return admit(
    runtime,
    merge(newRun(runtime.definitions.remember(pipeline), event, runtime.services, { author }), identities),
  );
}

export async function admit(
  runtime: Runtime,
  request: Omit<CreateRequest, "claim" | "attend" | "maxQueued">,
): Promise<Admission> {
  const maxQueued = runtime.loaded.settings.concurrency.max_queued;
  const { run } = request;
  const result = await runtime.scheduler.admit(merge(request, { maxQueued }));
  if (result.outcome === "full") {
    throw new StepgateError(
      `The queue has reached its limit of ${maxQueued}. Try again later, or raise concurrency.max_queued.`,
      {
        code: "queue_full",
        kind: "retryable",
      },
    );
  }
  if (result.outcome === "queued" || result.outcome === "blocked")
    runtime.services.emit(() => ({ type: "run", run_id: run.id, run: toRunSummary(run) }));
  return { run, result };
}
