import type { Clearance, Conditions, Lease, RateLimit } from "../commands.js";
import type { Draft } from "../draft.js";
import type { StepRow } from "../rows.js";
import { STATEMENTS } from "../statements.js";
import { hold } from "./pauses.js";
import { applyWrite } from "./writes.js";

const BEGUN: Clearance = { outcome: "begun" };

/** Stores the start of a step or a call, and counts it against all of its limits, or does neither. */
export function begin(draft: Draft, lease: Lease, step: StepRow, conditions: Conditions): Clearance {
  const { pipelines, limits = [], isRefused } = conditions;
  const pause = pipelines && hold(draft, lease.runId, pipelines);
  if (pause) return { outcome: "paused", pause };
  const freeAt = limits.map((limit) => nextRoom(draft, limit));
  if (isRefused || freeAt.some((time) => time !== undefined)) return { outcome: "refused", freeAt };
  for (const limit of limits) count(draft, limit);
  applyWrite(draft, lease, { kind: "step", step });
  return BEGUN;
}

/** Undefined if the limit has room now, or has counted this call already. */
function nextRoom(draft: Draft, { name, callId, max, windowMs }: RateLimit): number | undefined {
  const recent = [...(draft.uses.get(name) ?? [])].filter(([, at]) => at + windowMs > draft.now);
  if (recent.length < max || recent.some(([id]) => id === callId)) return undefined;
  return (recent.map(([, at]) => at).sort((a, b) => b - a)[max - 1] as number) + windowMs;
}

function count(draft: Draft, { name, callId, windowMs }: RateLimit): void {
  const uses = draft.uses.get(name) as Map<string, number>;
  for (const [id, at] of uses) {
    if (at + windowMs > draft.now) continue;
    uses.delete(id);
    draft.put(STATEMENTS.deleteUse, `${name} ${id}`, [name, id]);
  }
  if (uses.has(callId)) return;
  uses.set(callId, draft.now);
  draft.put(STATEMENTS.insertUse, `${name} ${callId}`, [name, callId, draft.now]);
}
