import { charge, fail } from "../rendering.js";
import { MAX_INTEGER_DIGITS } from "../syntax/literals.js";
import { BoxedNumber, type Value, wrongType } from "./value.js";

/** As in Python, a boolean is a number. A bigint is only used for what a double cannot hold exactly. */
export type Numeric = number | bigint | boolean | BoxedNumber;

const INTEGER_LIMIT = 10n ** BigInt(MAX_INTEGER_DIGITS);

export function isNumeric(value: Value): value is Numeric {
  return (
    typeof value === "number" || typeof value === "boolean" || typeof value === "bigint" || value instanceof BoxedNumber
  );
}

/** JSON has one kind of number, so a whole one is an int, up to where JSON itself writes an exponent. */
export function isFloat(value: Numeric): boolean {
  if (typeof value === "number") return !Number.isInteger(value) || Math.abs(value) >= 1e21;
  return value instanceof BoxedNumber && value.isFloat;
}

export function toNumber(value: Numeric): number {
  return value instanceof BoxedNumber ? value.value : Number(value);
}

export function toBigInt(value: Numeric): bigint {
  if (typeof value === "bigint") return value;
  const number = toNumber(value);
  if (!Number.isFinite(number)) fail("runtime", `Cannot turn ${floatText(number)} into a whole number.`);
  // A large int from JSON means the digits it was written with, not the nearest double's.
  return isFloat(value) ? BigInt(Math.trunc(number)) : BigInt(String(number));
}

export function float(value: number): Numeric {
  return Number.isInteger(value) ? new BoxedNumber(value, true) : value;
}

export function integer(value: bigint): Numeric {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  charge(50);
  return value < INTEGER_LIMIT && value > -INTEGER_LIMIT ? value : integerTooLarge();
}

export function integerTooLarge(): never {
  return fail("limit", `A number grew past the limit of ${MAX_INTEGER_DIGITS} digits.`);
}

export function asNumeric(value: Value): Numeric {
  return isNumeric(value) ? value : wrongType("a number", value);
}

export function asInteger(value: Value): number {
  const number = isNumeric(value) ? value : wrongType("a whole number", value);
  if (isFloat(number)) fail("runtime", `Expected a whole number, but got ${numberText(number)}. Add "| int".`);
  return Math.max(-Number.MAX_VALUE, Math.min(toNumber(number), Number.MAX_VALUE));
}

export function numberText(value: Numeric): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") {
    charge(50);
    return String(value);
  }
  return isFloat(value) ? floatText(toNumber(value)) : String(toNumber(value));
}

/** Python's repr: the same shortest digits as JavaScript's, with other thresholds for the exponent. */
export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** `|value| × 10^places`, rounded exactly and half to even as Python does. `toFixed` rounds ties up. */
export function scaledDigits(value: number, places: number): bigint {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Math.abs(value));
  const bits = view.getBigUint64(0);
  const exponent = Number(bits >> 52n);
  const mantissa = (bits & ((1n << 52n) - 1n)) | (exponent ? 1n << 52n : 0n);
  const shift = Math.max(exponent, 1) - 1075;
  charge(10 + Math.ceil((Math.abs(places) + Math.abs(shift)) / 10));
  const numerator = (mantissa << BigInt(Math.max(shift, 0))) * 10n ** BigInt(Math.max(places, 0));
  return divideHalfEven(numerator, (1n << BigInt(Math.max(-shift, 0))) * 10n ** BigInt(Math.max(-places, 0)));
}

/** For operands that are not negative. */
export function divideHalfEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twiceRemainder = (numerator % denominator) * 2n;
  const roundsUp = twiceRemainder > denominator || (twiceRemainder === denominator && quotient % 2n === 1n);
  return roundsUp ? quotient + 1n : quotient;
}
