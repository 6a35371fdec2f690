import type { Engine, EngineEvent } from "@stepgate/engine";
import { shorten } from "../ui/parts/format.js";

export const KEPT_EVENTS = 100;
const KEPT_ITEMS = 50;
const KEPT_CHARACTERS = 300;

type Unmatched = Extract<EngineEvent, { type: "unmatched" }>;

export interface UnmatchedEvent
  extends Pick<Unmatched, "source" | "team" | "summary" | "severity" | "reason" | "misses"> {
  readonly at: string;
  readonly labels: readonly (readonly [string, string])[];
  /** How many labels and misses were not kept. */
  readonly dropped: number;
}

/** The latest events that no pipeline took, as the engine masked them. A sender decides their size, so each is cut. */
export class UnmatchedEvents {
  #latest: readonly UnmatchedEvent[] = [];
  readonly close: () => void;

  constructor(engine: Engine) {
    this.close = engine.subscribe((event) => {
      // The clone is needed because a slice of a text keeps all of the text in memory.
      if (event.type === "unmatched")
        this.#latest = [structuredClone(cut(event)), ...this.#latest.slice(0, KEPT_EVENTS - 1)];
    });
  }

  /** The newest first. */
  list(): readonly UnmatchedEvent[] {
    return this.#latest;
  }
}

function cut({ source, team, summary, severity, reason, misses, ...event }: Unmatched): UnmatchedEvent {
  const short = (text: string): string => shorten(text, KEPT_CHARACTERS);
  const labels = Object.entries(event.labels);
  return {
    at: new Date().toISOString(),
    source: short(source),
    team,
    summary: summary && short(summary),
    severity: severity && short(severity),
    reason: shorten(reason, 1000),
    labels: labels.slice(0, KEPT_ITEMS).map(([name, value]) => [short(name), short(value)]),
    misses: misses
      .slice(0, KEPT_ITEMS)
      .map((miss) => ({ ...miss, expected: short(miss.expected), actual: miss.actual && short(miss.actual) })),
    dropped: Math.max(0, labels.length - KEPT_ITEMS) + Math.max(0, misses.length - KEPT_ITEMS),
  };
}
