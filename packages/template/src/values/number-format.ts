// What `%` and `.format` share: writing a number by a type letter, and padding.
import { chargeText, fail } from "../rendering.js";
import { MAX_INTEGER_DIGITS } from "../syntax/literals.js";
import { floatText, type Numeric, scaledDigits, toBigInt, toNumber } from "./numbers.js";
import { concat, repeat, textLength } from "./text.js";
import { plainText, type Text } from "./value.js";

export interface NumberFormat {
  /** One of `bdoxXeEfFgG%`, or empty for a float's own form. */
  readonly type: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly precision: number | undefined;
  readonly grouping: string;
  readonly width: number;
  readonly fill: string;
  readonly align: string;
}

const BASES = new Map(Object.entries({ b: 2, o: 8, d: 10, x: 16, X: 16 }));

export function isIntegerType(type: string): boolean {
  return BASES.has(type);
}

export function formatNumber(value: Numeric, format: NumberFormat): Text {
  const { type, precision, grouping, width, fill, align } = format;
  if ((precision ?? 0) > MAX_INTEGER_DIGITS)
    fail("limit", `A precision is past the limit of ${MAX_INTEGER_DIGITS} digits.`);
  const base = BASES.get(type);
  const number = toNumber(value);
  const whole = base ? toBigInt(value) : 0n;
  const isNegative = base ? whole < 0n : number < 0 || Object.is(number, -0);
  const sign = isNegative ? "-" : format.sign.replace("-", "");
  const prefix = sign + (base && base !== 10 && format.alternate ? `0${type}` : "");
  let digits = base
    ? (isNegative ? -whole : whole).toString(base).padStart(precision ?? 0, "0")
    : floatDigits(Math.abs(number), format);
  if ("XEFG".includes(type || "-")) digits = digits.toUpperCase();
  if (grouping) digits = group(digits, grouping, base, fill === "0" && align === "=" ? width - prefix.length : 0);
  return align === "="
    ? concat([prefix, pad(digits, width - prefix.length, fill, ">")])
    : pad(prefix + digits, width, fill, align);
}

export function pad(text: Text, width: number, fill: string, align: string): Text {
  const room = width > 0 ? width - textLength(plainText(text)) : 0;
  if (room <= 0) return text;
  const before = align === "<" ? 0 : align === "^" ? Math.floor(room / 2) : room;
  return concat([repeat(fill, before), text, repeat(fill, room - before)]);
}

function group(digits: string, separator: string, base: number | undefined, zeroFillTo: number): string {
  const size = base === undefined || base === 10 ? 3 : 4;
  const end = base ? digits.length : digits.search(/\D|$/);
  const wanted = zeroFillTo - (digits.length - end);
  const whole = repeat("0", wanted - Math.floor((wanted - 1) / (size + 1)) - end) + digits.slice(0, end);
  chargeText(whole.length * 4);
  const groups: string[] = [];
  for (let stop = whole.length; stop > 0; stop -= size) groups.push(whole.slice(Math.max(0, stop - size), stop));
  return groups.reverse().join(separator) + digits.slice(end);
}

function floatDigits(size: number, { type, precision, alternate }: NumberFormat): string {
  const suffix = type === "%" ? "%" : "";
  const value = suffix ? size * 100 : size;
  if (!Number.isFinite(value) || (type === "" && precision === undefined)) return floatText(value) + suffix;
  const places = precision ?? 6;
  if ("fF%".includes(type || "-")) return withPoint(String(scaledDigits(value, places)), places, alternate) + suffix;
  if (type === "e" || type === "E") {
    const [digits, exponent] = significantDigits(value, places + 1);
    return withPoint(digits, places, alternate) + exponentText(exponent);
  }
  const count = Math.max(places, 1);
  const [digits, exponent] = significantDigits(value, count);
  const isScientific = exponent < -4 || exponent >= (type === "" ? count - 1 : count);
  const full = withPoint(digits, isScientific ? count - 1 : count - 1 - exponent, alternate);
  const text = alternate || !full.includes(".") ? full : full.replace(/\.?0*$/, "");
  if (isScientific) return text + exponentText(exponent);
  return type === "" && !text.includes(".") ? `${text}.0` : text;
}

function significantDigits(value: number, count: number): [digits: string, exponent: number] {
  if (value === 0) return ["0".repeat(count), 0];
  const exponent = Number(value.toExponential(30).split("e")[1]);
  const digits = String(scaledDigits(value, count - 1 - exponent));
  // Rounding can carry into one more digit: 9.99 becomes 10.0.
  return digits.length > count ? [digits.slice(0, count), exponent + 1] : [digits, exponent];
}

function withPoint(digits: string, places: number, alwaysPoint: boolean): string {
  if (places === 0) return alwaysPoint ? `${digits}.` : digits;
  const padded = digits.padStart(places + 1, "0");
  return `${padded.slice(0, -places)}.${padded.slice(-places)}`;
}

function exponentText(exponent: number): string {
  return `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}
