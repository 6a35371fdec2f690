import { html } from "hono/html";
import { badInput, query, type Visit } from "../visit.js";
import type { Html } from "./elements.js";

const DAY_MS = 86_400_000;
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]+(\d\d?:\d\d)(:\d\d)?)?$/i;
/** What the engine reads by itself, and has its own messages for. */
const SPAN_OR_ZONED = /^(\d[\d.]*[smhdw])+$|:\d\d(\.\d+)? ?([Zz]|[+-]\d\d:?\d\d)$/;

/** As typed. The zone is in the address too, so that a link means the same times to every reader. */
export type TypedTimes = { readonly since?: string; readonly until?: string; readonly tz?: string };

export function typedTimes(visit: Visit): TypedTimes {
  const [since, until] = [query(visit, "since")?.trim() || undefined, query(visit, "until")?.trim() || undefined];
  const needsZone = [since, until].some((text) => text && !SPAN_OR_ZONED.test(text));
  return { since, until, tz: needsZone ? (query(visit, "tz") ?? "UTC") : undefined };
}

/** For the engine, which knows no reader's zone. */
export function timeRange({ since, until, tz = "UTC" }: TypedTimes): { since?: string; until?: string } {
  return { since: since && readTime("Since", since, tz), until: until && readTime("Until", until, tz) };
}

/** The script fills in the reader's zone. */
export function timeFields({ since, until }: TypedTimes): Html {
  const field = (label: string, value: string | undefined): Html =>
    html`<label>${label} <input name="${label.toLowerCase()}" value="${value}" aria-describedby="time-hint" autocapitalize="off" autocomplete="off"></label>`;
  return html`${field("Since", since)}${field("Until", until)}`;
}

export function timeHint({ tz }: TypedTimes): Html {
  return html`<input type="hidden" name="tz" value="${tz}">
    <small id="time-hint">Since and Until take a span such as 12h or 7d, a day, or a time such as ${sample()}, in <span id="zone">${tz ?? "UTC"}</span>.</small>`;
}

function sample(): string {
  return `${new Date().toISOString().slice(0, 10)} 02:30`;
}

function readTime(name: "Since" | "Until", text: string, zone: string): string {
  if (SPAN_OR_ZONED.test(text)) return text;
  const [, day, clock, seconds] = LOCAL_TIME.exec(text) ?? [];
  const written = `${day}T${(clock ?? "0:00").padStart(5, "0")}${seconds ?? ":00"}.000Z`;
  const wall = Date.parse(written);
  // Date.parse would move 30 February into March.
  if (new Date(wall).toJSON() !== written)
    badInput(
      `${name} cannot be "${text.slice(0, 100)}". Give a span such as 12h or 7d, a day, or a time such as ${sample()}.`,
    );
  // A day takes in the whole of itself, and an hour that the clocks repeat takes in both.
  const isDayEnd = name === "Until" && clock === undefined;
  const instants = instantsOf(isDayEnd ? wall + DAY_MS - 1 : wall, zone);
  return new Date(name === "Since" ? Math.min(...instants) : Math.max(...instants)).toISOString();
}

/** When the zone's clocks show `wall`. For a time that they skip, one on each side of the gap. */
function instantsOf(wall: number, zone: string): number[] {
  const near = [wall - DAY_MS, wall + DAY_MS].map((time) => wall - offsetAt(time, zone));
  const exact = near.filter((time) => time + offsetAt(time, zone) === wall);
  return exact.length > 0 ? exact : near;
}

function offsetAt(time: number, timeZone: string): number {
  let shown: string;
  try {
    shown = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(time);
  } catch {
    badInput(
      `The time zone "${timeZone.slice(0, 100)}" is unknown here. End the time with Z or an offset such as +01:00.`,
    );
  }
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(shown) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
