import { type JsonValue, type Logger, StepgateError } from "@stepgate/core";
import { isNestedDeeperThan, isRecord } from "@stepgate/core/host";
import { stringifyLossless } from "@stepgate/json-fields";
import type { EventOptions } from "../api/options.js";
import type { Limits } from "../config/schema.js";
import { didYouMean } from "../did-you-mean.js";
import { readAlertmanager } from "./alertmanager.js";
import { GENERIC_KEYS, readGeneric } from "./generic.js";
import type { Incoming } from "./incoming.js";

const STRATEGIES = ["most_severe", "common_labels", "each"];

/** The events in a payload, the one that its strategy chose first. */
export function readEvents(
  payload: unknown,
  { source = "generic", strategy = "most_severe" }: EventOptions,
  limits: Limits,
  logger: Logger,
): Promise<Incoming[]> {
  if (!STRATEGIES.includes(strategy))
    throw badEvent(`Unknown strategy "${strategy}". Use one of: ${STRATEGIES.join(", ")}.`);
  const raw = toJson(payload, limits);
  if (source === "alertmanager") return readAlertmanager(raw, strategy);
  if (source !== "generic") throw badEvent(`Unknown source "${source}". Use generic or alertmanager.`);
  if (isRecord(raw)) warnOfUnknownKey(Object.keys(raw), logger);
  return readGeneric(raw);
}

/** One warning for an event, about the key that says most of what went wrong. */
function warnOfUnknownKey(keys: readonly string[], logger: Logger): void {
  const key = keys.includes("alerts") ? "alerts" : keys.find((candidate) => !GENERIC_KEYS.includes(candidate));
  if (key === undefined) return;
  const fix =
    key === "alerts"
      ? "If this is from Alertmanager, set the source to alertmanager."
      : (didYouMean(key, GENERIC_KEYS) ?? 'Put data of your own under "data".');
  logger.warn(`The event's key ${JSON.stringify(key.slice(0, 100))} has no effect. ${fix}`);
}

function toJson(payload: unknown, { nesting_depth, body_bytes }: Limits): JsonValue {
  if (isNestedDeeperThan(payload, nesting_depth)) {
    throw badEvent(`The event is nested more than ${nesting_depth} deep. Flatten it, or raise limits.nesting_depth.`);
  }
  let text: string;
  try {
    text = stringifyLossless(payload);
  } catch (error) {
    throw badEvent(`The event is not plain data: ${(error as Error).message}.`);
  }
  if (Buffer.byteLength(text) > body_bytes)
    throw badEvent(`The event is larger than ${body_bytes} bytes. Send less, or raise limits.body_bytes.`);
  return JSON.parse(text);
}

function badEvent(message: string): StepgateError {
  return new StepgateError(message, { code: "bad_event" });
}
