import { closestName, compileRegex } from "@stepgate/template";
import type { FieldSchema, FieldValue } from "../contract/field.js";
import { readBoolean, readNumber, showValue } from "../running/plain-data.js";

/** `problem` ends a sentence whose subject is the value's name, such as "must be at least 1, but it is 0." */
export type FieldReading = { readonly value: FieldValue } | { readonly problem: string };

export const TYPE_WORDS: Readonly<Record<FieldSchema["type"], string>> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
};

/** Reads text by the field's type, and checks the value against the field's limits. */
export function readField(field: FieldSchema, given: unknown): FieldReading {
  const refuse = (expected: string, hint = ""): FieldReading => ({
    problem: `must ${expected}, but it is ${showValue(given)}.${hint}`,
  });
  if (wouldBeRounded(field, given))
    return refuse(`be between -${Number.MAX_SAFE_INTEGER} and ${Number.MAX_SAFE_INTEGER}`);
  const value = typeof given === "string" ? fromText(field, given) : given;
  if (!hasType(field, value)) return refuse(`be ${TYPE_WORDS[field.type]}`);
  if (field.enum && !field.enum.includes(value)) {
    const meant = typeof value === "string" && closestName(value, field.enum.map(String));
    return refuse(`be one of ${field.enum.join(", ")}`, meant ? ` Did you mean "${meant}"?` : "");
  }
  const broken = brokenLimit(field, value);
  // JSON has no -0, so it would not survive storage.
  return broken ? refuse(broken) : { value: value === 0 ? 0 : value };
}

export function hasType({ type }: FieldSchema, value: unknown): value is FieldValue {
  if (type === "integer") return Number.isInteger(value);
  return type === "number" ? Number.isFinite(value) : typeof value === type;
}

function fromText({ type }: FieldSchema, text: string): FieldValue | undefined {
  if (type === "string") return text;
  if (type === "boolean") return readBoolean(text);
  return type === "number" || isWhole(text) ? readNumber(text) : undefined;
}

function isWhole(text: string): boolean {
  return /^[+-]?\d+(\.0*)?$/.test(text.trim());
}

function wouldBeRounded({ type }: FieldSchema, given: unknown): boolean {
  if (type !== "integer" && type !== "number") return false;
  const isExact =
    typeof given === "string"
      ? isWhole(given)
      : typeof given === "bigint" || (type === "integer" && Number.isFinite(given));
  return isExact && Math.abs(Number(given)) > Number.MAX_SAFE_INTEGER;
}

function brokenLimit(field: FieldSchema, value: FieldValue): string | undefined {
  const { minimum = -Infinity, maximum = Infinity, minLength = 0, maxLength = Infinity, pattern } = field;
  if (typeof value === "number") {
    if (value < minimum) return `be at least ${minimum}`;
    if (value > maximum) return `be at most ${maximum}`;
  }
  if (typeof value !== "string") return undefined;
  const { length } = [...value];
  if (length < minLength) return `have at least ${characters(minLength)}`;
  if (length > maxLength) return `have at most ${characters(maxLength)}`;
  return pattern === undefined || compileRegex(pattern).test(value) ? undefined : `match the pattern ${pattern}`;
}

function characters(count: number): string {
  return count === 1 ? "1 character" : `${count} characters`;
}
