import { createHash } from "node:crypto";
import { type PipelineEvent, StepgateError } from "@stepgate/core";
import type { EventOptions, StartOptions } from "../api/options.js";
import type { Pipeline, PipelineDefinition } from "../definition/definition.js";
import type { Incoming } from "../intake/incoming.js";
import { readEvents } from "../intake/read-events.js";
import { newRun } from "../interpreter/run/new-run.js";
import { toRunSummary } from "../interpreter/session/to-records.js";
import { isoTime } from "../journal/clock.js";
import type { CreateRequest, CreateResult, EventIdentity } from "../journal/commands.js";
import type { RunRow } from "../journal/rows.js";
import { merge } from "../merge.js";
import type { Runtime } from "../worker/runtime.js";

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
  const pipeline = runtime.loaded.catalog.get(name);
  const events = (await receive(runtime, payload, options)).filter(({ isFallback }) => !isFallback);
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
  return admitEvent(runtime, pipeline, merge(toEvent(runtime, incoming, options), { pipeline: name }), identity);
}

export async function receive({ loaded }: Runtime, payload: unknown, options: EventOptions): Promise<Incoming[]> {
  const events = await readEvents(payload, options, loaded.settings.limits, loaded.logger);
  const truncated = events[0]?.truncated ?? 0;
  if (truncated > 0) {
    loaded.logger.warn(
      `Alertmanager left ${truncated} of a group's alerts out of its notification, so nothing runs for them. Set max_alerts to 0 in its receiver.`,
      { team: options.team },
    );
  }
  return events;
}

export function toEvent({ services }: Runtime, { event }: Incoming, { team }: EventOptions): PipelineEvent {
  return merge(event, { team: team ?? null, received_at: isoTime(services.clock.now()) });
}

/** The team is part of it, so that one team's event can neither hold back nor cancel another's run. */
export function identityOf(
  { loaded }: Runtime,
  { name, trigger }: PipelineDefinition,
  incoming: Incoming,
  { team }: EventOptions,
): EventIdentity | undefined {
  if (incoming.identity === null) return undefined;
  const { enabled = loaded.settings.dedup.enabled, window_seconds: ownWindow } = trigger?.dedup ?? {};
  const episode = incoming.episode && loaded.variables.masker.maskKey(incoming.episode);
  return {
    key: hashKey([name, team ?? null, incoming.identity, incoming.resolved]),
    mark: ownWindow === undefined ? (episode?.slice(0, 100) ?? null) : null,
    windowMs: enabled ? (ownWindow ?? loaded.settings.dedup.window_seconds) * 1000 : null,
  };
}

export function onceIdentity(subject: string, onceKey: string): EventIdentity {
  return { key: hashKey([subject, "once", onceKey]), mark: "once", windowMs: 0, outlivesCancel: true };
}

function hashKey(parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 32);
}

export function admitEvent(
  runtime: Runtime,
  pipeline: Pipeline,
  event: PipelineEvent,
  identity: EventIdentity | undefined,
): Promise<Admission> {
  return admit(runtime, merge(newRun(runtime.definitions.remember(pipeline), event, runtime.services), { identity }));
}

export async function admit(
  runtime: Runtime,
  request: Omit<CreateRequest, "claim" | "attend" | "maxQueued">,
): Promise<Admission> {
  const maxQueued = runtime.loaded.settings.concurrency.max_queued;
  const { run } = request;
  const result = await runtime.scheduler.admit(merge(request, { maxQueued }));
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
