import { setTimeout as sleep } from "node:timers/promises";
import { BrokenRule, messageOf } from "./findings.js";
import type { Rule } from "./remedies.js";

export const DEFAULT_PATIENCE_SECONDS = 10;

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

/** The result of work that has to succeed within the time. */
export async function finishWithin<Result>(
  seconds: number,
  rule: Rule,
  what: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const outcome = await outcomeWithin(seconds, (async () => work())());
  if (outcome.status === "fulfilled") return outcome.value;
  if (outcome.status === "pending") throw new BrokenRule(rule, `${what} had not ended after ${seconds} s.`);
  if (outcome.reason instanceof BrokenRule) throw outcome.reason;
  throw new BrokenRule(rule, `${what} failed: ${messageOf(outcome.reason)}`);
}

/** Whether the condition came to hold before the time was up. */
export async function pollUntil(seconds: number, condition: () => boolean | Promise<boolean>): Promise<boolean> {
  for (let ticks = ticksIn(seconds); !(await condition()); ticks--) {
    if (ticks <= 0) return false;
    await sleep(TICK_MS);
  }
  return true;
}

function ticksIn(seconds: number): number {
  return Math.ceil((seconds * 1000) / TICK_MS);
}
