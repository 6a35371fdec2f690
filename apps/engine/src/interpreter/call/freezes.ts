import type { Settings } from "../../config/schema.js";

/** Gives the end of the period that holds the time, or undefined if none does. */
export type Freeze = (time: number) => number | undefined;

const HOUR_MS = 3_600_000;
/** Periods can follow each other for ever. */
const MAX_PERIODS = 200;

export async function readFreezes(written: NonNullable<Settings["guards"][string]["freezes"]>): Promise<Freeze[]> {
  const { Cron } = await import("croner");
  return written.map(({ cron, timezone = "UTC", hours = 0, from = "", to = "" }): Freeze => {
    if (cron === undefined)
      return (time) => (Date.parse(from) <= time && time < Date.parse(to) ? Date.parse(to) : undefined);
    const [schedule, length] = [new Cron(cron, { timezone }), Math.ceil(hours * HOUR_MS)];
    // A bad time zone shows only when a time is asked for.
    schedule.nextRun();
    return (time) => {
      const start = schedule.nextRun(new Date(time - length))?.getTime();
      return start !== undefined && start <= time ? start + length : undefined;
    };
  });
}

/** The first time from `from` on that no freeze holds. */
export function endOfFreezes(freezes: readonly Freeze[], from: number): number | undefined {
  for (let [time, count] = [from, 0]; count < MAX_PERIODS; count += 1) {
    const ends = freezes.flatMap((endOf) => endOf(time) ?? []);
    if (ends.length === 0) return time;
    time = Math.max(time + 1, ...ends);
  }
  return undefined;
}
