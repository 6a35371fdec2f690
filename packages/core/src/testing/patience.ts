import { setTimeout as sleep } from "node:timers/promises";

// Time is counted in ticks of the event loop, not read from the clock, so that a machine that stalls uses none of it up.
const TICK_MS = 50;

export type Outcome<Value> =
  | { readonly status: "fulfilled"; readonly value: Value }
  | { readonly status: "rejected"; readonly reason: unknown }
  | { readonly status: "pending" };

/** How the work has ended within the time. It never rejects. */
export function outcomeWithin<Value>(seconds: number, work: Promise<Value>): Promise<Outcome<Value>> {
  return new Promise((resolve) => {
    let ticks = ticksIn(seconds);
    const end = (outcome: Outcome<Value>): void => {
      clearInterval(timer);
      resolve(outcome);
    };
    const timer = setInterval(() => --ticks <= 0 && end({ status: "pending" }), TICK_MS);
    work.then(
      (value) => end({ status: "fulfilled", value }),
      (reason: unknown) => end({ status: "rejected", reason }),
    );
  });
}

/** Returns when the condition holds or the time is up. */
export async function pollUntil(seconds: number, condition: () => boolean): Promise<void> {
  for (let ticks = ticksIn(seconds); ticks > 0 && !condition(); ticks--) await sleep(TICK_MS);
}

function ticksIn(seconds: number): number {
  return Math.ceil((seconds * 1000) / TICK_MS);
}
