import type { JsonValue } from "@stepgate/core";
import type { Write } from "../../journal/commands.js";
import type { CallState } from "../../journal/rows.js";
import type { ActiveStep } from "../session/active-step.js";
import { pausedBy } from "../session/pause.js";
import { never } from "../session/tasks.js";

// The actions of `atMostOnce`. One is in the step's row from before it begins until its memo is stored.

/** What a call is blocked on when a pause or a shutdown keeps its next action from beginning. */
export const HELD = "held";
/** The memo of an action that began and gave no result. */
export const UNKNOWN = null;

/** Stores that the action begins, and gives whether it may. A step that cannot be entered again is not held back. */
export async function beginAction(step: ActiveStep, key: string, mayPark: boolean): Promise<boolean> {
  const { session } = step;
  if (mayPark && session.lifecycle.draining) return false;
  const call = step.row.call as CallState;
  step.note({ call: { ...call, acting: [...(call.acting ?? []), key], epoch: session.lease.epoch } });
  const clearance = await step.begin({}, { pipelines: mayPark ? pausedBy(session.run) : undefined });
  if (!clearance || session.lifecycle.failure) return never();
  if (clearance.outcome !== "begun") step.note({ call: without(step.row.call, key) });
  return clearance.outcome === "begun";
}

/** The first ending stands, since the executor may have built on it. */
export function endAction(step: ActiveStep, key: string, value: JsonValue): void {
  if (!step.row.call?.acting?.includes(key)) return;
  const memo: Write = { kind: "memo", key, value };
  step.save({ call: without(step.row.call, key) }, memo);
}

/** For the actions that a crash or a timeout has cut off. */
export function giveUpActions(step: ActiveStep): void {
  for (const key of step.row.call?.acting ?? []) endAction(step, key, UNKNOWN);
}

function without(call: CallState | undefined, key: string): CallState | undefined {
  const acting = call?.acting?.filter((other) => other !== key);
  return call && { ...call, acting: acting?.length ? acting : undefined };
}
