// Python's datetime and timedelta. Every time has a zone, and arithmetic counts elapsed time.
import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { charge, fail } from "../rendering.js";
import { TemplateObject, type Value } from "../values/value.js";
import { DAY_SECONDS, offsetText, type Zone } from "./zones.js";

const MICROS = 1_000_000n;
/** The years 1 to 9999, in seconds since 1970. */
const [EARLIEST, LATEST] = [-62_135_596_800, 253_402_300_799];

export class Time extends TemplateObject {
  readonly typeName: string = "time";
  /** Whole seconds since 1970. */
  readonly seconds: number;
  readonly microsecond: number;
  readonly offset: number;
  /** Its UTC fields are what the zone's clocks show. */
  readonly wall: Date;

  constructor(
    readonly micros: bigint,
    readonly zone: Zone,
  ) {
    super();
    charge(5);
    [this.seconds, this.microsecond] = splitSeconds(micros);
    if (this.seconds < EARLIEST || this.seconds > LATEST) outOfRange();
    this.offset = zone.offsetAt(this.seconds);
    if (this.seconds + this.offset < EARLIEST || this.seconds + this.offset > LATEST) outOfRange();
    this.wall = new Date((this.seconds + this.offset) * 1000);
  }

  override field(name: string): Value {
    const { wall, microsecond } = this;
    return fieldOf(this, name, {
      year: wall.getUTCFullYear(),
      month: wall.getUTCMonth() + 1,
      day: wall.getUTCDate(),
      hour: wall.getUTCHours(),
      minute: wall.getUTCMinutes(),
      second: wall.getUTCSeconds(),
      microsecond,
    });
  }

  /** ISO 8601. */
  override text(): string {
    return this.wall.toISOString().slice(0, 19) + fraction(this.microsecond) + offsetText(this.offset, ":");
  }

  override orderWith(other: Value): number | undefined {
    return other instanceof Time ? Number(this.micros - other.micros) : undefined;
  }

  override add(other: Value, sign: bigint): Value | undefined {
    if (other instanceof Duration) return new Time(this.micros + sign * other.micros, this.zone);
    return other instanceof Time && sign < 0 ? new Duration(this.micros - other.micros) : undefined;
  }
}

export class Duration extends TemplateObject {
  readonly typeName: string = "duration";
  private readonly parts: { days: number; seconds: number; microseconds: number };

  constructor(readonly micros: bigint) {
    super();
    const [seconds, microseconds] = splitSeconds(micros);
    if (Math.abs(seconds) > LATEST - EARLIEST) outOfRange();
    const days = Math.floor(seconds / DAY_SECONDS);
    this.parts = { days, seconds: seconds - days * DAY_SECONDS, microseconds };
  }

  override field(name: string): Value {
    return fieldOf(this, name, this.parts);
  }

  override text(): string {
    const { days, seconds, microseconds } = this.parts;
    const clock = new Date(seconds * 1000).toISOString().slice(seconds < 36_000 ? 12 : 11, 19) + fraction(microseconds);
    return days === 0 ? clock : `${days} day${Math.abs(days) === 1 ? "" : "s"}, ${clock}`;
  }

  override isTrue(): boolean {
    return this.micros !== 0n;
  }

  override orderWith(other: Value): number | undefined {
    return other instanceof Duration ? Number(this.micros - other.micros) : undefined;
  }

  override add(other: Value, sign: bigint): Value | undefined {
    if (other instanceof Duration) return new Duration(this.micros + sign * other.micros);
    return other instanceof Time && sign > 0 ? other.add(this, sign) : undefined;
  }
}

export function toMicros(seconds: number): bigint {
  if (!Number.isFinite(seconds)) outOfRange();
  const whole = Math.floor(seconds);
  return BigInt(whole) * MICROS + BigInt(Math.round((seconds - whole) * 1e6));
}

function splitSeconds(micros: bigint): [seconds: number, micros: number] {
  const rest = ((micros % MICROS) + MICROS) % MICROS;
  return [Number((micros - rest) / MICROS), Number(rest)];
}

function fraction(micros: number): string {
  return micros === 0 ? "" : `.${String(micros).padStart(6, "0")}`;
}

/** A wrong name is an error, or `now().weekday in [5, 6]` would be false on every day. */
function fieldOf({ typeName }: TemplateObject, name: string, fields: Readonly<Record<string, number>>): number {
  if (Object.hasOwn(fields, name)) return fields[name] as number;
  const hint = didYouMean(name, Object.keys(fields)) || " A method needs brackets, as in .weekday().";
  return fail("undefined", `A ${typeName} has no field ${quoted(name)}.${hint}`);
}

function outOfRange(): never {
  return fail(
    "runtime",
    "A time must be in the years 1 to 9999. A timestamp is in seconds: divide milliseconds by 1000.",
  );
}
