import { charge, fail } from "../rendering.js";
import type { ArithmeticOperator } from "../syntax/ast.js";
import { MAX_INTEGER_DIGITS } from "../syntax/literals.js";
import { asNumber, isTuple, timeHint } from "./comparison.js";
import {
  asInteger,
  asNumeric,
  float,
  integer,
  integerTooLarge,
  isFloat,
  isNumeric,
  type Numeric,
  toBigInt,
  toNumber,
} from "./numbers.js";
import { percentFormat } from "./percent-format.js";
import { concat, repeat } from "./text.js";
import {
  describeType,
  isList,
  isText,
  type List,
  listItems,
  Missing,
  Sequence,
  TemplateObject,
  type Text,
  type Value,
} from "./value.js";

export function calculate(operator: ArithmeticOperator, left: Value, right: Value): Value {
  const [a, b] = [asNumber(left), asNumber(right)];
  if (a !== undefined && b !== undefined) return calculateNumbers(operator, a, b);
  if (operator === "%" && isText(left)) return percentFormat(left, right);
  if (operator === "+" && isText(left) && isText(right)) return concat([left, right], true);
  if (operator === "+" && isList(left) && isList(right) && isTuple(left) === isTuple(right)) {
    return sameKind(left, [...listItems(left), ...listItems(right)]);
  }
  if (operator === "*") {
    if ((isText(left) || isList(left)) && isNumeric(right)) return multiply(left, asInteger(right));
    if ((isText(right) || isList(right)) && isNumeric(left)) return multiply(right, asInteger(left));
  }
  if ((operator === "+" || operator === "-") && left instanceof TemplateObject) {
    const result = left.add?.(right, operator === "+" ? 1n : -1n);
    if (result !== undefined) return result;
  }
  if (left instanceof Missing) left.raise();
  if (right instanceof Missing) right.raise();
  const convert = isText(left) || isText(right) ? ' Convert a string with "| int" or "| float".' : "";
  const hint = convert && operator === "+" ? `${convert} To join text, use "~".` : convert;
  const minus = operator === "-" && isText(right) ? " A name with a dash goes in brackets: a['b-c']." : "";
  return fail(
    "runtime",
    `Cannot use "${operator}" on ${describeType(left)} and ${describeType(right)}.${timeHint(left, right) || hint + minus}`,
  );
}

export function negate(value: Value): Numeric {
  const number = asNumeric(value);
  return isFloat(number) ? float(-toNumber(number)) : calculateNumbers("-", 0, number);
}

function sameKind(list: List, items: Value[]): Sequence {
  return new Sequence(items, isTuple(list) ? "tuple" : "list");
}

function multiply(value: Text | List, times: number): Value {
  if (typeof value === "string") return repeat(value, times);
  const items = isText(value) ? [value] : listItems(value);
  const length = items.length * Math.max(times, 0);
  charge(length);
  if (isText(value)) return concat(Array.from({ length }, () => value));
  return sameKind(
    value,
    Array.from({ length }, (_, index) => items[index % items.length] ?? null),
  );
}

function calculateNumbers(operator: ArithmeticOperator, left: Numeric, right: Numeric): Numeric {
  const [a, b] = [toNumber(left), toNumber(right)];
  const divides = operator === "/" || operator === "//" || operator === "%";
  if ((divides && b === 0) || (operator === "**" && a === 0 && b < 0)) fail("runtime", "Division by zero.");
  const result = calculateDoubles(operator, a, b);
  if (isFloat(left) || isFloat(right) || operator === "/" || (operator === "**" && b < 0)) {
    if (operator === "**" && !Number.isFinite(result) && Number.isFinite(a + b)) {
      fail("runtime", `The result of "**" is ${Number.isNaN(result) ? "not a real number" : "too large"}.`);
    }
    return float(result);
  }
  const isExact =
    operator !== "**" && Number.isSafeInteger(a) && Number.isSafeInteger(b) && Number.isSafeInteger(result);
  // Adding 0 turns -0, which no int is, into 0.
  return isExact ? result + 0 : integer(calculateIntegers(operator, toBigInt(left), toBigInt(right)));
}

function calculateDoubles(operator: ArithmeticOperator, a: number, b: number): number {
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
      return a / b;
    case "**":
      return a ** b;
  }
  // Python rounds a quotient down, so a remainder has the sign of the divisor.
  const remainder = a % b;
  const crosses = remainder !== 0 && remainder < 0 !== b < 0;
  if (operator === "%") return crosses ? remainder + b : remainder || 0 * Math.sign(b);
  return Math.round((a - remainder) / b - (crosses ? 1 : 0)) || 0 * Math.sign(a / b);
}

function calculateIntegers(operator: Exclude<ArithmeticOperator, "/">, a: bigint, b: bigint): bigint {
  charge(5);
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "%":
      return ((a % b) + b) % b;
    case "//":
      return (a - (((a % b) + b) % b)) / b;
    case "**":
      if (a >= -1n && a <= 1n) return b === 0n ? 1n : b % 2n === 0n ? a * a : a;
      return Math.log10(Math.min(Math.abs(Number(a)), Number.MAX_VALUE)) * Number(b) > MAX_INTEGER_DIGITS
        ? integerTooLarge()
        : a ** b;
  }
}
