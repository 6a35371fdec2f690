import { type Logger, type SourceReading, type SourceRequest, type SourceType, StepgateError } from "@stepgate/core";
import { isRecord, valueAt } from "@stepgate/core/host";
import { closestName } from "@stepgate/core/template";
import { z } from "zod";
import { readPayload, withoutNulls } from "./read-payload.js";

const text = z.string().nullish();

// Loose, because senders add keys of their own; they stay readable under `context.raw`.
const genericSchema = z.looseObject({
  pipeline: text,
  event: text,
  source: text,
  summary: text,
  severity: text,
  labels: z.record(z.string(), z.string().nullable()).nullish(),
  idempotency_key: z.string().max(1000).nullish(),
  data: z.record(z.string(), z.unknown()).nullish(),
  // Of any shape, since only a pipeline that declares inputs reads it.
  inputs: z.unknown().optional(),
});

const GENERIC_KEYS: readonly string[] = Object.keys(genericSchema.shape);

export const generic: SourceType = { configSchema: z.object({}), create: () => ({ read }) };

async function read({ body: raw, logger }: SourceRequest): Promise<SourceReading> {
  if (isRecord(raw)) warnOfUnknownKey(Object.keys(raw), logger);
  refuseRoundedIds(raw);
  const payload = await readPayload(genericSchema, raw, "a generic event");
  const event = {
    source: payload.source,
    pipeline: payload.pipeline,
    severity: payload.severity,
    summary: payload.summary,
    labels: { ...withoutNulls(payload.labels), ...(payload.event == null ? undefined : { event: payload.event }) },
    metadata: payload.data ?? {},
    inputs: payload.inputs ?? null,
    idempotencyKey: payload.idempotency_key,
  };
  const note = Array.isArray(payload.alerts) ? "If Alertmanager sent this, use ?source=alertmanager." : undefined;
  return { events: [event], note };
}

/** One warning for an event, about the key that says most of what went wrong. */
function warnOfUnknownKey(keys: readonly string[], logger: Logger): void {
  const key = keys.includes("alerts") ? "alerts" : keys.find((candidate) => !GENERIC_KEYS.includes(candidate));
  if (key === undefined) return;
  const meant = closestName(key, GENERIC_KEYS);
  const elsewhere = meant === undefined ? 'Put data of your own under "data".' : `Did you mean "${meant}"?`;
  const fix = key === "alerts" ? "If this is from Alertmanager, set the source to alertmanager." : elsewhere;
  logger.warn(`The event's key ${JSON.stringify(key.slice(0, 100))} has no effect. ${fix}`);
}

/** Such a number has lost digits before it got here, so it may stand for another event's key or another thing's id. */
function refuseRoundedIds(raw: unknown): void {
  const labels = Object.keys(valueAt(raw, ["labels"]) ?? {}).map((name) => ["labels", name]);
  for (const path of [["idempotency_key"], ...labels]) {
    const value = valueAt(raw, path);
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) continue;
    const message = `The event's ${path.join(".")} is the number ${value}, which is too large to be exact. Give it as text.`;
    throw new StepgateError(message, { code: "bad_event" });
  }
}
