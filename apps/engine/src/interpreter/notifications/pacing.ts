import type { Services } from "../session/services.js";

/** A little over the second that most receivers want between messages. */
const SPACING_MS = 1_100;
/** Beyond this the send times start again from the front, so that a receiver that takes more is not held to that pace. */
const HORIZON_MS = 60_000;

const lastSendTimes = new WeakMap<Services, Map<string, number>>();

/** Notifications that were told to wait at the same time come back one by one, or all but one would be refused again. */
export function nextSendAt(engine: Services, place: string, notBefore: number): number {
  const byPlace = lastSendTimes.get(engine) ?? new Map<string, number>();
  const next = (byPlace.get(place) ?? Number.NEGATIVE_INFINITY) + SPACING_MS;
  const sendAt = next > notBefore && next < notBefore + HORIZON_MS ? next : notBefore;
  lastSendTimes.set(engine, byPlace.set(place, sendAt));
  return sendAt;
}
