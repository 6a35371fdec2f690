// Ansible's functions and filters for times. The default zone is UTC, so that every machine gives the same answer.
import { callBack, current, fail } from "../rendering.js";
import { formatTime, weekday } from "../time/format-time.js";
import { parseTime } from "../time/parse-time.js";
import { Duration, Time, toMicros } from "../time/time.js";
import { findZone, UTC, type Zone } from "../time/zones.js";
import { asNumeric, float, isNumeric, toNumber } from "../values/numbers.js";
import { asString, wholeText } from "../values/text.js";
import { isText, isTruthy, type Value } from "../values/value.js";
import { type Builtin, define, meteredByText, type Table } from "./builtin.js";

const UNIT_SECONDS = [86_400, 1, 1e-6, 1e-3, 60, 3600, 604_800];

export const TIME_FUNCTIONS: Table = meteredByText(
  define({
    "now(utc?, fmt?, tz?)": (_, utc = false, format = null, zone?: Value) => {
      const time = now(chooseZone(utc, zone));
      return format === null ? time : formatTime(time, asString(format));
    },
    "timedelta(days?, seconds?, microseconds?, milliseconds?, minutes?, hours?, weeks?)": (_, ...amounts) => {
      let micros = 0n;
      for (const [index, amount = 0] of amounts.entries())
        micros += toMicros(toNumber(asNumeric(amount)) * (UNIT_SECONDS[index] as number));
      return new Duration(micros);
    },
  }),
);

export const TIME_FILTERS: Table = meteredByText(
  define({
    "strftime(second?, utc?, tz?)": (format, second?: Value, utc = false, name?: Value) => {
      if (format instanceof Time)
        fail("runtime", "The strftime filter is for a format. On a time, write .strftime('%F').");
      const zone = chooseZone(utc, name);
      return formatTime(second === undefined ? now(zone) : new Time(readTimestamp(second), zone), asString(format));
    },
    "to_datetime(format?, tz?)": (value, format?: Value, name?: Value) => {
      const zone = chooseZone(false, name);
      const time =
        value instanceof Time || (isNumeric(value) && format === undefined)
          ? new Time(readTimestamp(value), zone)
          : parseTime(wholeText(value), format === undefined ? undefined : asString(format), zone);
      return name === undefined ? time : new Time(time.micros, zone);
    },
  }),
);

export const TIME_METHODS: ReadonlyMap<string, Builtin<Time>> = new Map(
  meteredByText(
    define<Time>({
      "weekday()": weekday,
      "isoweekday()": (time) => weekday(time) + 1,
      "timestamp()": ({ seconds, microsecond }) => float(seconds + microsecond / 1e6),
      "isoformat()": (time) => time.text(),
      "strftime(format)": (time, format) => formatTime(time, asString(format)),
      "astimezone(tz)": (time, name) => new Time(time.micros, chooseZone(false, name)),
    }),
  ),
);

export const DURATION_METHODS: ReadonlyMap<string, Builtin<Duration>> = new Map(
  define<Duration>({ "total_seconds()": ({ micros }) => float(Number(micros) / 1e6) }),
);

function now(zone: Zone): Time {
  current.time ??= callBack(current.options.now ?? Date.now, undefined);
  return new Time(BigInt(Math.round(current.time)) * 1000n, zone);
}

function chooseZone(utc: Value, name: Value | undefined): Zone {
  if (name === undefined) return UTC;
  if (isTruthy(utc)) fail("runtime", "Give either utc or tz, and not both.");
  return findZone(asString(name), "runtime", current.place);
}

/** Seconds since 1970, which a label holds as text. */
function readTimestamp(value: Value): bigint {
  if (value instanceof Time) return value.micros;
  if (!isText(value) && typeof value !== "boolean") return toMicros(toNumber(asNumeric(value)));
  const text = wholeText(value).trim();
  if (/^-?\d+(\.\d+)?$/.test(text)) return toMicros(Number(text));
  return fail("runtime", "Expected a time, or seconds since 1970. Read a written time with | to_datetime.");
}
