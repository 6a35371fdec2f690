import { createHash } from "node:crypto";
import {
  isStepgateError,
  type JsonValue,
  type Logger,
  type SourceHeaders,
  type SourceReading,
  type SourceRequest,
  StepgateError,
} from "@stepgate/core";
import { isNestedDeeperThan, toSourceRequest, toStepgateError } from "@stepgate/core/host";
import { stringifyLossless } from "@stepgate/json-fields";
import type { EventOptions, RawRequest } from "../api/options.js";
import type { Limits } from "../config/schema.js";
import { withDeadline } from "../executors/deadline.js";
import { badEvent, type Incoming, toIncoming } from "./incoming.js";
import type { Source } from "./sources.js";

const STRATEGIES = ["most_severe", "common_labels", "each"];
/** Senders give up after about this long. */
const SOURCE_SECONDS = 10;
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie"];

export interface Intake {
  readonly source: Source;
  readonly options: EventOptions;
  readonly limits: Limits;
  readonly logger: Logger;
}

/** What a request or a payload holds. */
export interface Reading extends Omit<SourceReading, "events" | "deliveryId"> {
  /** Set if the request is to be acted on only once. */
  readonly deliveryId?: string;
  /** The one that its strategy chose comes first. */
  readonly events: readonly Incoming[];
}

/** For a caller that is trusted: nothing is verified. */
export async function readPayload(payload: unknown, intake: Intake): Promise<Reading> {
  const { options, limits, logger } = intake;
  const text = toJson(payload, limits);
  const request: SourceRequest = {
    get bytes() {
      return Buffer.from(text);
    },
    headers: lowerCased(options.headers),
    body: JSON.parse(text),
    strategy: options.strategy,
    logger,
  };
  const reading = await read(request, intake);
  return {
    events: toIncoming(reading, request.body as JsonValue, intake),
    note: reading.note,
    omitted: reading.omitted,
  };
}

export async function readRequest({ bytes, headers: given }: RawRequest, intake: Intake): Promise<Reading> {
  const { source, options, limits, logger } = intake;
  if (bytes.length > limits.body_bytes) throw tooLarge(limits);
  const isChecked = source.reader.verify !== undefined;
  // Without a check of its own, these are the server's tokens, which a source has no use for.
  const headers = lowerCased(given, isChecked ? [] : CREDENTIALS);
  if (isChecked) await verify(bytes, headers, source);
  const request = toSourceRequest({ bytes, headers, strategy: options.strategy, logger }, limits.nesting_depth);
  const reading = await read(request, intake);
  const events = toIncoming(reading, rawOf(request), intake);
  const isSigned = isChecked && reading.deliveryId !== false;
  const deliveryId = isSigned ? reading.deliveryId || createHash("sha256").update(bytes).digest("hex") : undefined;
  return { ...reading, deliveryId, events };
}

async function verify(bytes: Uint8Array, headers: SourceHeaders, { name, reader }: Source): Promise<void> {
  const refuse = (why: string): never => {
    throw new StepgateError(`The request is not from the source "${name}". ${why}`, { code: "unverified" });
  };
  const usual = "Check that the sender signs its requests, and that both sides have the same secret.";
  const checking = (async () => reader.verify?.(bytes, headers))().catch((thrown: unknown) =>
    refuse(isStepgateError(thrown) ? thrown.message : usual),
  );
  if ((await withDeadline(checking, `Checking a request of the source "${name}"`, SOURCE_SECONDS)) !== true)
    refuse(usual);
}

async function read(request: SourceRequest, { source }: Intake): Promise<SourceReading> {
  const { strategy } = request;
  if (strategy !== undefined && !STRATEGIES.includes(strategy))
    throw badEvent(`Unknown strategy "${strategy}". Use one of: ${STRATEGIES.join(", ")}.`);
  const reading = (async () => source.reader.read(request))().catch((thrown: unknown) => {
    const { code, message } = toStepgateError(thrown);
    if (code === "bad_body" || code === "bad_event") throw thrown;
    throw badEvent(`The source "${source.name}" cannot read this event: ${message}`);
  });
  return source.isDefault
    ? reading
    : withDeadline(reading, `Reading a request of the source "${source.name}"`, SOURCE_SECONDS);
}

/** A source may read a body that is neither JSON nor a form. */
function rawOf(request: SourceRequest): JsonValue {
  try {
    return request.body as JsonValue;
  } catch {
    return new TextDecoder().decode(request.bytes);
  }
}

function lowerCased(headers: RawRequest["headers"] = {}, without: readonly string[] = []): SourceHeaders {
  const pairs = Object.entries(headers).flatMap(([name, value]) =>
    value === undefined || without.includes(name.toLowerCase())
      ? []
      : [[name.toLowerCase(), [value].flat().join(", ")]],
  );
  return Object.fromEntries(pairs);
}

function toJson(payload: unknown, limits: Limits): string {
  const depth = limits.nesting_depth;
  if (isNestedDeeperThan(payload, depth))
    throw badEvent(`The event is nested more than ${depth} deep. Flatten it, or raise limits.nesting_depth.`);
  let text: string;
  try {
    text = stringifyLossless(payload);
  } catch (error) {
    throw badEvent(`The event is not plain data: ${(error as Error).message}.`);
  }
  if (Buffer.byteLength(text) > limits.body_bytes) throw tooLarge(limits);
  return text;
}

function tooLarge({ body_bytes }: Limits): StepgateError {
  return badEvent(`The event is larger than ${body_bytes} bytes. Send less, or raise limits.body_bytes.`);
}
