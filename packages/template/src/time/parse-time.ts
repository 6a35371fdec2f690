import { quoted } from "../errors.js";
import { charge, fail } from "../rendering.js";
import { expandShorthands, MONTHS, unknownDirective, WEEKDAYS } from "./format-time.js";
import { Time, toMicros } from "./time.js";
import { fixedZone, fromWallClock, readOffset, type Zone } from "./zones.js";

/** What was read for each directive's letter. */
type Fields = Partial<Record<string, string>>;

const OFFSET = "Z|[-+](?:[01]\\d|2[0-3])(?::?[0-5]\\d)?";
const ISO_8601 = new RegExp(
  `^(?<Y>\\d{4})-(?<m>\\d\\d)-(?<d>\\d\\d)(?:[T ](?<H>\\d\\d):(?<M>\\d\\d)(?::(?<S>\\d\\d)(?:[.,](?<f>\\d{1,9}))?)?(?: ?(?<z>${OFFSET}))?)?$`,
  "i",
);

const PATTERNS = new Map<string, RegExp>(
  Object.entries({
    Y: "\\d{4}",
    y: "\\d\\d",
    m: "\\d\\d?",
    B: MONTHS.join("|"),
    b: MONTHS.map((name) => name.slice(0, 3)).join("|"),
    d: " ?\\d\\d?",
    A: WEEKDAYS.join("|"),
    a: WEEKDAYS.map((name) => name.slice(0, 3)).join("|"),
    H: "\\d\\d?",
    I: "1[0-2]|0?[1-9]",
    p: "AM|PM",
    M: "\\d\\d?",
    S: "\\d\\d?",
    f: "\\d{1,9}",
    z: OFFSET,
    // Other abbreviations, such as CST, stand for several zones.
    Z: "UTC|GMT",
    "%": "%",
  }).map(([letter, pattern]) => [letter, new RegExp(pattern, "iy")]),
);

/** Reads ISO 8601, or else by a format of C's `strptime`. `zone` is for a text that names none. */
export function parseTime(text: string, format: string | undefined, zone: Zone): Time {
  const fields = format === undefined ? ISO_8601.exec(text.trim())?.groups : readFields(text.trim(), format.trim());
  const time = fields && toTime(fields, zone);
  if (time) return time;
  const wanted =
    format === undefined
      ? "ISO 8601, such as 2027-01-31T09:30:00Z. Give its format, as in to_datetime('%d/%m/%Y')"
      : `the format ${quoted(format)}`;
  return fail("runtime", `${quoted(text)} is not a valid time in ${wanted}.`);
}

function readFields(text: string, format: string): Fields | undefined {
  const fields: Fields = {};
  let at = 0;
  charge(format.length);
  for (const [part] of expandShorthands(format).matchAll(/%.?|[^%]+/gs)) {
    if (!part.startsWith("%")) {
      if (!text.startsWith(part, at)) return undefined;
      at += part.length;
      continue;
    }
    const pattern = PATTERNS.get(part.slice(1)) ?? unknownDirective(part, PATTERNS.keys());
    pattern.lastIndex = at;
    const [found] = pattern.exec(text) ?? [];
    if (found === undefined) return undefined;
    fields[part.slice(1)] = found;
    at += found.length;
  }
  return at === text.length ? fields : undefined;
}

function toTime({ Y, y, m, B, b = B, d, H, I, p, M, S, f = "", z, Z }: Fields, given: Zone): Time | undefined {
  const year = y === undefined ? Number(Y ?? 1900) : Number(y) + (Number(y) < 69 ? 2000 : 1900);
  const month = b ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase())) : Number(m ?? 1) - 1;
  const hour = I === undefined ? Number(H ?? 0) : (Number(I) % 12) + (p?.toUpperCase() === "PM" ? 12 : 0);
  const [day, minute, second] = [Number(d ?? 1), Number(M ?? 0), Number(S ?? 0)];
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  // A Date would make 30 February into a day in March.
  if (date.getUTCMonth() !== month || hour > 23 || minute > 59 || second > 59) return undefined;
  const zone = (z ?? Z) === undefined ? given : fixedZone(readOffset(z ?? ""));
  const seconds = fromWallClock(date.getTime() / 1000 + hour * 3600 + minute * 60 + second, zone);
  return new Time(toMicros(seconds) + BigInt(f.padEnd(6, "0").slice(0, 6)), zone);
}
