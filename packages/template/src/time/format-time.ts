import { quoted } from "../errors.js";
import { fail } from "../rendering.js";
import { replaceEach } from "../values/printing.js";
import type { Time } from "./time.js";
import { DAY_SECONDS, offsetText } from "./zones.js";

export const MONTHS: readonly string[] =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAYS: readonly string[] = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

const DAY_MS = DAY_SECONDS * 1000;
const SHORTHANDS = new Map(Object.entries({ "%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y" }));

const DIRECTIVES = new Map<string, (time: Time) => string>(
  Object.entries({
    Y: ({ wall }) => padded(wall.getUTCFullYear(), 4),
    y: ({ wall }) => padded(wall.getUTCFullYear() % 100),
    m: ({ wall }) => padded(wall.getUTCMonth() + 1),
    B: ({ wall }) => MONTHS[wall.getUTCMonth()] as string,
    b: ({ wall }) => (MONTHS[wall.getUTCMonth()] as string).slice(0, 3),
    d: ({ wall }) => padded(wall.getUTCDate()),
    e: ({ wall }) => String(wall.getUTCDate()).padStart(2),
    j: ({ wall }) => padded(dayOfYear(wall), 3),
    A: (time) => WEEKDAYS[weekday(time)] as string,
    a: (time) => (WEEKDAYS[weekday(time)] as string).slice(0, 3),
    u: (time) => String(weekday(time) + 1),
    w: ({ wall }) => String(wall.getUTCDay()),
    G: (time) => padded(thursdayOf(time).getUTCFullYear(), 4),
    V: (time) => padded(Math.ceil(dayOfYear(thursdayOf(time)) / 7)),
    H: ({ wall }) => padded(wall.getUTCHours()),
    I: ({ wall }) => padded(wall.getUTCHours() % 12 || 12),
    p: ({ wall }) => (wall.getUTCHours() < 12 ? "AM" : "PM"),
    M: ({ wall }) => padded(wall.getUTCMinutes()),
    S: ({ wall }) => padded(wall.getUTCSeconds()),
    f: ({ microsecond }) => padded(microsecond, 6),
    s: ({ seconds }) => String(seconds),
    z: ({ offset }) => offsetText(offset, ""),
    ":z": ({ offset }) => offsetText(offset, ":"),
    Z: ({ zone }) => zone.name,
    "%": () => "%",
  } satisfies Record<string, (time: Time) => string>),
);

/** C's `strftime`, in English. A `-` after the `%` drops the padding. */
export function formatTime(time: Time, format: string): string {
  return replaceEach(expandShorthands(format), /%-?:?.?/gs, (directive) => {
    const print = DIRECTIVES.get(directive.replace(/^%-?/, "")) ?? unknownDirective(directive, DIRECTIVES.keys());
    return directive.startsWith("%-") ? print(time).replace(/^[0 ]+(?=.)/, "") : print(time);
  });
}

export function expandShorthands(format: string): string {
  return replaceEach(format, /%./gs, (directive) => SHORTHANDS.get(directive) ?? directive);
}

export function unknownDirective(directive: string, letters: Iterable<string>): never {
  const known = [...SHORTHANDS.keys(), ...[...letters].map((letter) => `%${letter}`)].join(" ");
  return fail("runtime", `The time format has the unknown directive ${quoted(directive)}. Use one of: ${known}.`);
}

/** Monday is 0. */
export function weekday({ wall }: Time): number {
  return (wall.getUTCDay() + 6) % 7;
}

/** An ISO week belongs to the year that its Thursday is in. */
function thursdayOf(time: Time): Date {
  return new Date(time.wall.getTime() + (3 - weekday(time)) * DAY_MS);
}

function dayOfYear(date: Date): number {
  return (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS + 1;
}

function padded(number: number, width = 2): string {
  return String(number).padStart(width, "0");
}
