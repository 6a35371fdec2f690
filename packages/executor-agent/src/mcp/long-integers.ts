import { randomUUID } from "node:crypto";
import { isRecord } from "@stepgate/core/host";
import { isLongInteger } from "@stepgate/json-fields";
import { follow } from "./offered-schema.js";

// A whole number beyond 2^53 is text inside Stepgate. A tool that asks for a number must get one, with all its digits.
// The SDK writes the JSON and Node 20 has no JSON.rawJSON, so the text is marked here, and unquoted on its way out.

const MARK: string = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

export function markLongIntegers<Value>(value: Value, schema: unknown): Value {
  return mark(value, [schema], schema) as Value;
}

export function unquoteLongIntegers(json: string): string {
  return json.replace(MARKED, "$1");
}

function mark(value: unknown, schemas: readonly unknown[], root: unknown): unknown {
  const options = optionsOf(schemas, root);
  if (Array.isArray(value)) {
    const items = options.map((option) => option.items);
    return value.map((item) => mark(item, items, root));
  }
  if (isRecord(value)) {
    const schemasOf = (key: string): unknown[] =>
      options.map(({ properties, additionalProperties }) => Object(properties)[key] ?? additionalProperties);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mark(item, schemasOf(key), root)]));
  }
  if (typeof value !== "string" || !isLongInteger(value)) return value;
  const types = options.flatMap(({ type }) => type);
  return !types.includes("string") && (types.includes("integer") || types.includes("number")) ? MARK + value : value;
}

/** With references and unions opened. A set visits what is added to it, and each schema only once. */
function optionsOf(schemas: readonly unknown[], root: unknown): Record<string, unknown>[] {
  const found = new Set(schemas.filter(isRecord));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    for (const next of [follow($ref, root), anyOf, oneOf, allOf].flat().filter(isRecord)) found.add(next);
  }
  return [...found];
}
