import { type JsonObject, type JsonValue, StepgateError } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { z } from "zod";
import { type Incoming, readPayload, withoutNulls } from "./incoming.js";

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
});

export const GENERIC_KEYS: readonly string[] = Object.keys(genericSchema.shape);

export async function readGeneric(raw: JsonValue): Promise<Incoming[]> {
  refuseRoundedIds(raw);
  const payload = await readPayload(genericSchema, raw, "a generic event");
  const fingerprint = payload.idempotency_key || null;
  const event = {
    source: payload.source || "generic",
    pipeline: payload.pipeline || null,
    severity: payload.severity ?? null,
    summary: payload.summary ?? null,
    labels: { ...withoutNulls(payload.labels), ...(payload.event == null ? undefined : { event: payload.event }) },
    metadata: (payload.data ?? {}) as JsonObject,
    fingerprint,
    raw,
  };
  return [{ event, identity: fingerprint, episode: null, resolved: false }];
}

/** Such a number has lost digits before it got here, so it may stand for another event's key or another thing's id. */
function refuseRoundedIds(raw: JsonValue): void {
  const labels = Object.keys(valueAt(raw, ["labels"]) ?? {}).map((name) => ["labels", name]);
  for (const path of [["idempotency_key"], ...labels]) {
    const value = valueAt(raw, path);
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) continue;
    const message = `The event's ${path.join(".")} is the number ${value}, which is too large to be exact. Give it as text.`;
    throw new StepgateError(message, { code: "bad_event" });
  }
}
