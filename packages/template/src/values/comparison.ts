import { isLongInteger } from "@stepgate/json-fields";
import { charge, chargeScan, chargeText, deeper, fail } from "../rendering.js";
import type { ComparisonOperator } from "../syntax/ast.js";
import { MAX_INTEGER_DIGITS } from "../syntax/literals.js";
import { isFloat, isNumeric, type Numeric, toBigInt, toNumber } from "./numbers.js";
import { joinBounded } from "./printing.js";
import { indexOf } from "./search.js";
import {
  Dict,
  describeType,
  isList,
  isMapping,
  isText,
  type List,
  listItems,
  listLength,
  type Mapping,
  Missing,
  mappingEntries,
  plainText,
  readOwn,
  Sequence,
  TemplateObject,
  type Value,
  wrongType,
} from "./value.js";

export const COMPARISONS: Readonly<Record<ComparisonOperator, (left: Value, right: Value) => boolean>> = {
  "==": (left, right) => equals(left, right),
  "!=": (left, right) => !equals(left, right),
  "<": (left, right) => order(left, right) < 0,
  "<=": (left, right) => order(left, right) <= 0,
  ">": (left, right) => order(left, right) > 0,
  ">=": (left, right) => order(left, right) >= 0,
  in: (left, right) => contains(right, left),
  "not in": (left, right) => !contains(right, left),
};

export function equals(left: Value, right: Value, depth = 0): boolean {
  if (isText(left)) {
    if (!isText(right)) return orderAsNumbers(left, right) === 0;
    chargeScan(Math.min(plainText(left).length, plainText(right).length));
    return plainText(left) === plainText(right);
  }
  if (isNumeric(left)) return orderAsNumbers(left, right) === 0;
  if (left === right) return true;
  if (left instanceof TemplateObject) return left.orderWith?.(right) === 0;
  if (left instanceof Missing) return right instanceof Missing;
  if (isList(left)) {
    if (!isList(right) || isTuple(left) !== isTuple(right) || listLength(left) !== listLength(right)) return false;
    const others = listItems(right);
    return listItems(left).every((item, index) => equals(item, others[index] ?? null, deeper(depth)));
  }
  if (!isMapping(left) || !isMapping(right)) return false;
  const entries = mappingEntries(left);
  if (entries.length !== mappingEntries(right).length) return false;
  return entries.every(([key, item]) => {
    const other = mappingGet(right, key);
    return other !== undefined && equals(item, other, deeper(depth));
  });
}

/** Negative, zero or positive; NaN when a number is. Values of different types have no order. */
export function order(left: Value, right: Value, depth = 0): number {
  const known = left instanceof TemplateObject ? left.orderWith?.(right) : orderAsNumbers(left, right);
  if (known !== undefined) return known;
  if (isText(left) && isText(right)) return orderStrings(plainText(left), plainText(right));
  if (isList(left) && isList(right) && isTuple(left) === isTuple(right)) {
    const others = listItems(right);
    for (const [index, item] of listItems(left).entries()) {
      const other = others[index];
      if (other === undefined) break;
      if (!equals(item, other, depth)) return order(item, other, deeper(depth));
    }
    return listLength(left) - others.length;
  }
  if (left instanceof Missing) left.raise();
  if (right instanceof Missing) right.raise();
  const needsNumber = (isText(left) && isNumeric(right)) || (isNumeric(left) && isText(right));
  const hint = needsNumber ? ' Convert the string with "| float" or "| int".' : timeHint(left, right);
  return fail("runtime", `Cannot compare ${describeType(left)} with ${describeType(right)}.${hint}`);
}

/** Advice for a time or a duration that meets a string or a number. Empty for any other pair. */
export function timeHint(left: Value, right: Value): string {
  const [time, other] = left instanceof TemplateObject ? [left, right] : [right, left];
  if (!(time instanceof TemplateObject && time.orderWith)) return "";
  if (isText(other)) return ' Read the string with "| to_datetime".';
  return isNumeric(other) ? " Make the number a duration, as in timedelta(minutes=5)." : "";
}

export function contains(container: Value, item: Value): boolean {
  if (isText(container)) {
    if (!isText(item)) wrongType('a string before "in" a string', item);
    chargeScan(plainText(container).length + plainText(item).length);
    return indexOf(plainText(container), plainText(item)) >= 0;
  }
  if (isList(container)) return listItems(container).some((other) => equals(item, other));
  if (isMapping(container)) return mappingGet(container, item) !== undefined;
  return container instanceof Missing ? false : wrongType('a string, list or dict after "in"', container);
}

export function isTuple(list: List): boolean {
  return list instanceof Sequence && list.kind === "tuple";
}

export function isHashable(value: Value): boolean {
  return isList(value)
    ? isTuple(value)
    : value === null || isText(value) || isNumeric(value) || value instanceof Missing;
}

/** The same text for values that are equal as keys: 1, 1.0 and True are. */
export function hashOf(key: Value, depth = 0): string {
  if (isText(key)) {
    chargeText(plainText(key).length);
    return `s${plainText(key)}`;
  }
  if (isNumeric(key)) return `n${exact(key)}`;
  if (!isHashable(key)) return wrongType("a string, number or tuple as a key", key);
  if (!isList(key)) return key === null ? "None" : "Undefined";
  return `(${joinBounded(listItems(key), "", (item) => {
    const hash = hashOf(item, deeper(depth));
    return `${hash.length}:${hash}`;
  })})`;
}

export function mappingGet(mapping: Mapping, key: Value): Value | undefined {
  if (mapping instanceof Dict) return mapping.entries.get(hashOf(key))?.[1];
  if (isText(key)) {
    chargeScan(plainText(key).length);
    return readOwn(mapping, plainText(key));
  }
  // YAML's `404: Not found` arrives with a string for a key, so a number finds that too.
  return typeof key !== "boolean" && isNumeric(key) ? readOwn(mapping, String(exact(key))) : undefined;
}

export function setEntry(dict: Dict, key: Value, value: Value): void {
  charge(2);
  const hash = hashOf(key);
  dict.entries.set(hash, [dict.entries.get(hash)?.[0] ?? key, value]);
}

export function dictOf(entries: Iterable<readonly [Value, Value]>): Dict {
  const dict = new Dict();
  for (const [key, value] of entries) setEntry(dict, key, value);
  return dict;
}

function exact(value: Numeric): number | bigint {
  if (typeof value === "bigint") return value;
  return isFloat(value) || Number.isSafeInteger(toNumber(value)) ? toNumber(value) : toBigInt(value);
}

/** Undefined unless both are numbers. A whole number beyond 2^53 arrives as text, and still compares as a number. */
function orderAsNumbers(left: Value, right: Value): number | undefined {
  const [a, b] = [asNumber(left), asNumber(right)];
  return a === undefined || b === undefined ? undefined : orderNumbers(a, b);
}

export function asNumber(value: Value): Numeric | undefined {
  if (!isText(value)) return isNumeric(value) ? value : undefined;
  const text = plainText(value);
  if (text.length > MAX_INTEGER_DIGITS || !isLongInteger(text)) return undefined;
  charge(50);
  return BigInt(text);
}

function orderNumbers(left: Numeric, right: Numeric): number {
  const [a, b] = [exact(left), exact(right)];
  return a < b ? -1 : a > b ? 1 : a >= b ? 0 : Number.NaN;
}

/** By code point, where JavaScript's `<` goes by UTF-16 unit. */
function orderStrings(left: string, right: string): number {
  // Reading one character of joined text makes Node copy all of it.
  chargeScan(left.length + right.length);
  const length = Math.min(left.length, right.length);
  let index = 0;
  while (index < length && left.charCodeAt(index) === right.charCodeAt(index)) index++;
  chargeText(index);
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
