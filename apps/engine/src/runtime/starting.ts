import { createHash } from "node:crypto";
import { type PipelineEvent, StepgateError } from "@stepgate/core";
import type { Submission } from "../api/engine.js";
import type { EventOptions, StartOptions, SubmitOptions } from "../api/options.js";
import { isoTime } from "../backend/clock.js";
import type { CreateRequest, CreateResult, EventIdentity } from "../backend/journal.js";
import type { RunRow } from "../backend/rows.js";
import type { Incoming } from "../intake/incoming.js";
import { matches } from "../intake/match.js";
import { readEvents } from "../intake/read-events.js";
import type { Pipeline, PipelineDefinition } from "../loading/definition.js";
import { toRunSummary } from "../to-records.js";
import { newRun } from "./new-run.js";
import { cancelRun } from "./operations.js";
import type { Runtime } from "./runtime.js";

export interface Admission {
  readonly run: RunRow;
  readonly result: Exclude<CreateResult, { outcome: "full" }>;
}

/** Starts a pipeline by name. Only a key that the caller gave makes a duplicate; an alert's own fingerprint does not. */
export async function startByName(
  runtime: Runtime,
  name: string,
  payload: unknown,
  options: StartOptions,
): Promise<Admission> {
  const { catalog, settings, logger } = runtime.loaded;
  const pipeline = catalog.get(name);
  const events = (await readEvents(payload, options, settings.limits, logger)).filter(
    ({ onlyCancels }) => !onlyCancels,
  );
  const [incoming] = events;
  if (!incoming || events.length > 1) {
    throw new StepgateError(
      `The strategy "each" gives ${events.length} events, and one run takes one. Choose another strategy.`,
      { code: "bad_event" },
    );
  }
  const own = identityOf(runtime, pipeline.definition, incoming, options);
  const identity =
    options.onceKey === undefined
      ? own && (options.source === "alertmanager" ? { ...own, windowMs: null } : own)
      : onceIdentity(name, options.onceKey);
  return admitEvent(runtime, pipeline, { ...toEvent(runtime, incoming, options), pipeline: name }, identity);
}

export async function submit(runtime: Runtime, payload: unknown, options: SubmitOptions): Promise<Submission[]> {
  const { settings, logger } = runtime.loaded;
  const events = await readEvents(payload, options, settings.limits, logger);
  const submissions: Submission[] = [];
  let unmatched: StepgateError | undefined;
  for (const incoming of events) {
    const event = toEvent(runtime, incoming, options);
    const about = {
      run_id: null,
      pipeline: null,
      source: event.source,
      severity: event.severity,
      summary: event.summary,
    };
    const cancelled = incoming.resolved ? await cancelResolved(runtime, incoming, options) : [];
    submissions.push(...cancelled.map((run) => ({ ...about, ...run, status: "cancelled" as const })));
    if (incoming.onlyCancels || cancelled.length > 0) continue;
    const pipeline = await findPipeline(runtime, event);
    if (!(pipeline instanceof StepgateError))
      submissions.push({ ...about, ...(await take(runtime, pipeline, incoming, event, options)) });
    else {
      if (!incoming.resolved) unmatched ??= pipeline;
      submissions.push({ ...about, status: "ignored", reason: pipeline.message });
    }
  }
  if (unmatched && submissions.every(({ status }) => status === "ignored")) throw unmatched;
  return submissions;
}

async function take(
  runtime: Runtime,
  pipeline: Pipeline,
  incoming: Incoming,
  event: PipelineEvent,
  options: SubmitOptions,
): Promise<Pick<Submission, "status" | "pipeline"> & Partial<Submission>> {
  const { definition } = pipeline;
  const { name, stage, trigger } = definition;
  if (incoming.resolved && trigger?.on_resolved !== "run")
    return { status: "ignored", pipeline: name, reason: "The alert is resolved." };
  if (stage === "testing" && !options.allowTesting) {
    return {
      status: "skipped_testing",
      pipeline: name,
      reason: 'The pipeline is in testing. Set "stage: production" in it, or pass allow_testing=true.',
    };
  }
  const { run, result } = await admitEvent(
    runtime,
    pipeline,
    event,
    identityOf(runtime, definition, incoming, options),
  );
  if (result.outcome !== "duplicate") return { status: "accepted", pipeline: name, run_id: run.id };
  return { status: "deduplicated", pipeline: name, run_id: result.by, reason: "This event has already started a run." };
}

async function findPipeline({ loaded: { catalog } }: Runtime, event: PipelineEvent): Promise<Pipeline | StepgateError> {
  const none = (message: string): StepgateError => new StepgateError(message, { code: "no_pipeline" });
  // The sender may be a team, so the reply lists no pipelines.
  if (event.pipeline !== null)
    return (
      catalog.find(event.pipeline) ??
      none(
        `No pipeline ${JSON.stringify(event.pipeline.slice(0, 200))} is loaded. Check the name; if it is right, the file has errors, which stepgate validate shows.`,
      )
    );
  for (const pipeline of catalog.pipelines) {
    const { trigger } = pipeline.definition;
    if (trigger && (await matches(trigger, event))) return pipeline;
  }
  return none("No pipeline's trigger matches this event. Name one in \"pipeline\", or widen a trigger's match.");
}

/** It does not match triggers again, because an alert's annotations can change between firing and resolving. */
async function cancelResolved(
  runtime: Runtime,
  incoming: Incoming,
  options: EventOptions,
): Promise<Pick<Submission, "run_id" | "pipeline">[]> {
  const cancelled: Pick<Submission, "run_id" | "pipeline">[] = [];
  for (const { definition } of runtime.loaded.catalog.pipelines) {
    const identity =
      definition.trigger?.on_resolved === "cancel" &&
      identityOf(runtime, definition, { ...incoming, resolved: false }, options);
    for (const run_id of identity ? await runtime.journal.findUnfinished(identity.key) : []) {
      await cancelRun(runtime, run_id, "The alert was resolved.");
      cancelled.push({ run_id, pipeline: definition.name });
    }
  }
  return cancelled;
}

function toEvent({ services }: Runtime, { event }: Incoming, { team }: EventOptions): PipelineEvent {
  return { ...event, team: team ?? null, received_at: isoTime(services.clock.now()) };
}

/** The team is part of it, so that one team's event can neither hold back nor cancel another's run. */
function identityOf(
  { loaded }: Runtime,
  { name, trigger }: PipelineDefinition,
  incoming: Incoming,
  { team }: EventOptions,
): EventIdentity | undefined {
  if (incoming.identity === null) return undefined;
  const { enabled = loaded.settings.dedup.enabled, window_seconds: ownWindow } = trigger?.dedup ?? {};
  return {
    key: hashKey([name, team ?? null, incoming.identity, incoming.resolved]),
    mark: ownWindow === undefined ? (incoming.episode?.slice(0, 100) ?? null) : null,
    windowMs: enabled ? (ownWindow ?? loaded.settings.dedup.window_seconds) * 1000 : null,
  };
}

export function onceIdentity(subject: string, onceKey: string): EventIdentity {
  return { key: hashKey([subject, "once", onceKey]), mark: "once", windowMs: 0, outlivesCancel: true };
}

function hashKey(parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 32);
}

function admitEvent(
  runtime: Runtime,
  pipeline: Pipeline,
  event: PipelineEvent,
  identity: EventIdentity | undefined,
): Promise<Admission> {
  return admit(runtime, { ...newRun(runtime.definitions.remember(pipeline), event, runtime.services), identity });
}

export async function admit(
  runtime: Runtime,
  request: Omit<CreateRequest, "claim" | "attend" | "maxQueued">,
): Promise<Admission> {
  const maxQueued = runtime.loaded.settings.concurrency.max_queued;
  const { run } = request;
  const result = await runtime.scheduler.admit({ ...request, maxQueued });
  if (result.outcome === "full") {
    throw new StepgateError(`${maxQueued} runs are queued already. Try again later, or raise concurrency.max_queued.`, {
      code: "queue_full",
      kind: "retryable",
    });
  }
  if (result.outcome === "queued" || result.outcome === "blocked")
    runtime.services.emit(() => ({ type: "run", run_id: run.id, run: toRunSummary(run) }));
  return { run, result };
}
