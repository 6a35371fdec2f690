import { randomUUID } from "node:crypto";
import type { JsonObject, JsonValue } from "@stepgate/core";
import type { Incoming } from "../intake/incoming.js";
import { type AwaitedEvent, isWanted, type KeptEvent, settleWith, topicsOf } from "../interpreter/call/event-waits.js";
import { isoTime } from "../journal/clock.js";
import type { WaitRow } from "../journal/rows.js";
import { pack } from "../masking/masks.js";
import type { Runtime } from "../worker/runtime.js";
import type { Delivery } from "./delivery.js";
import { hashKey } from "./identity.js";

/** A larger value that several events of a request have, such as a group's list of alerts, is left out of them. */
const MAX_REPEATED_CHARACTERS = 4_000;

/**
 * Keeps a request's events for the runs that may wait for one, and settles the waits that are open. Gives those waits, or
 * undefined if no run may wait.
 */
export async function offerEvents(
  { journal, services }: Runtime,
  events: readonly Incoming[],
  { team, author }: Delivery,
  started: readonly string[],
): Promise<Map<Incoming, WaitRow[]> | undefined> {
  const oldest = await journal.getInboxStart();
  if (oldest === undefined) return undefined;
  const now = services.clock.now();
  const ownMetadata = withoutRepeats(events);
  const kept = events.map((incoming): KeptEvent => {
    const { source, pipeline, severity, summary, labels, fingerprint, metadata } = incoming.event;
    const { scope, idempotencyKey, resolved } = incoming;
    // An event that is sent twice under one key is still one event.
    const id = idempotencyKey === null ? randomUUID() : hashKey([scope, team, idempotencyKey, resolved]);
    const about = { id, resolved, team, received_at: isoTime(now) };
    const event: AwaitedEvent = {
      source,
      pipeline,
      severity,
      summary,
      labels,
      fingerprint,
      metadata: ownMetadata(metadata),
      ...about,
    };
    return { event, incident: hashKey([scope, team, incoming.incident ?? id]), started, sender: author.actor };
  });
  const bodies = kept.map((one) => JSON.stringify(pack(services.variables.masker.mask(one as unknown as JsonValue))));
  await journal.addToInbox(bodies, oldest, now);

  const settled = new Map<Incoming, WaitRow[]>();
  for (const [index, one] of kept.entries()) {
    const offer = async (wait: WaitRow): Promise<WaitRow[]> =>
      (await isWanted(services, wait, one)) && (await settleWith(services, wait, one)) ? [wait] : [];
    const waits = await journal.listEventWaits(topicsOf(one.event));
    settled.set(events[index] as Incoming, (await Promise.all(waits.map(offer))).flat());
  }
  return settled;
}

function withoutRepeats(events: readonly Incoming[]): (metadata: JsonObject) => JsonObject {
  const [seen, dropped] = [new Map<unknown, boolean>(), new Set<unknown>()];
  for (const { event } of events) {
    for (const value of Object.values(event.metadata)) {
      if (seen.get(value) === false && JSON.stringify(value).length > MAX_REPEATED_CHARACTERS) dropped.add(value);
      seen.set(value, seen.has(value));
    }
  }
  return (metadata) => Object.fromEntries(Object.entries(metadata).filter(([, value]) => !dropped.has(value)));
}
