import type { Journal } from "@stepgate/engine/internal";

/** The journal's `begin`, as if every call that these guards allow had been made at `start`, for every key. */
export function beginWithUsedUp(journal: Journal, guards: readonly string[], start: number): Journal["begin"] {
  return async (lease, step, conditions, now) => {
    const freeAt = (conditions.limits ?? []).map((limit) => {
      // A limit's name is a digest of its guard and its key. Only its message has the guard alone.
      const message = "whenUsedUp" in limit ? String(limit.whenUsedUp) : "";
      const isUsedUp = guards.some((name) => message.startsWith(`The guard "${name}" `));
      return isUsedUp && now < start + limit.windowMs ? start + limit.windowMs : undefined;
    });
    if (freeAt.every((time) => time === undefined)) return journal.begin(lease, step, conditions, now);
    const clearance = await journal.begin(lease, step, { ...conditions, isRefused: true }, now);
    if (clearance.outcome !== "refused") return clearance;
    return { ...clearance, freeAt: freeAt.map((time, index) => time ?? clearance.freeAt[index]) };
  };
}
