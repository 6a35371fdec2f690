import { setLongTimeout } from "@stepgate/core/host";

export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Calls back once `now()` has reached the time. Gives the way to cancel. */
  at(time: number, callback: () => void): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: Date.now,
  at(time, callback) {
    // Node's timers can fire a millisecond before the wall clock gets there.
    const check = (): void => {
      if (Date.now() >= time) callback();
      else cancel = setLongTimeout(check, time - Date.now());
    };
    let cancel = setLongTimeout(check, time - Date.now());
    return () => cancel();
  },
};

/** The last instant that a four-digit year can hold, so that stored times still sort as text. */
const LATEST_TIME = 253_402_300_799_999;

// Many steps begin in one millisecond, and formatting a date is slow.
let formatted = { time: Number.NaN, text: "" };

export function isoTime(time: number): string {
  if (formatted.time !== time) formatted = { time, text: new Date(Math.min(time, LATEST_TIME)).toISOString() };
  return formatted.text;
}

export function afterSeconds(time: number, seconds: number): number {
  return Math.min(time + Math.ceil(seconds * 1000), LATEST_TIME);
}

/** The earliest of the times that are set. */
export function earliest(times: Iterable<number | undefined>): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}
