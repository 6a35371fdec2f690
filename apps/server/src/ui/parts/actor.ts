import type { Actor } from "@stepgate/engine";
import type { Visit } from "../visit.js";

const KINDS: Readonly<Record<string, (name: string) => string>> = {
  team: (name) => `the team ${name}`,
  source: (name) => `the source ${name}`,
  guest: (name) => `${name} (not signed in)`,
};

export function actorOf({ caller }: Visit): Actor {
  return { user: caller?.name, via: "web" };
}

/** An audit entry's `actor` or a run's `started_by`, in words. */
export function actorName(actor: string | null): string {
  if (actor === null) return "someone";
  const [, kind = "", name = ""] = /^(team|source|guest):(.*)$/s.exec(actor) ?? [];
  return KINDS[kind]?.(name) ?? (actor === "schedule" ? "the schedule" : actor);
}
