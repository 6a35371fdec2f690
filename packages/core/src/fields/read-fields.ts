import { closestName } from "@stepgate/template";
import type { FieldSchema, FieldValue } from "../contract/field.js";
import { showValue, valueAt } from "../running/plain-data.js";
import { readField } from "./read-field.js";

type Fields = Readonly<Record<string, FieldSchema>>;

export interface FieldError {
  readonly name: string;
  /** A whole sentence, which names the field. */
  readonly message: string;
}

export type FieldsReading =
  | { readonly valid: true; readonly values: Record<string, FieldValue> }
  | { readonly valid: false; readonly errors: readonly FieldError[] };

/**
 * A value for every field, or one error for each field that is bad, missing or unknown. Text is read by the field's type.
 * A field that is not given takes its entry in `defaults`, which holds the rendered templates, or else its constant default.
 */
export function readFields(
  fields: Fields,
  given: Readonly<Record<string, unknown>>,
  defaults: Readonly<Record<string, unknown>> = {},
): FieldsReading {
  const fallbacks = { ...constantDefaults(fields), ...defaults };
  const values: [string, FieldValue][] = [];
  const errors: FieldError[] = [];
  for (const [name, field] of Object.entries(fields)) {
    const isGiven = valueAt(given, [name]) !== undefined;
    const value = valueAt(isGiven ? given : fallbacks, [name]);
    const reading = value === undefined ? undefined : readField(field, value);
    if (!reading) errors.push({ name, message: `"${name}" is required. Give it a value.` });
    else if ("value" in reading) values.push([name, reading.value]);
    else errors.push({ name, message: `${isGiven ? "" : "The default of "}"${name}" ${reading.problem}` });
  }
  for (const name of Object.keys(given)) {
    if (!Object.hasOwn(fields, name)) errors.push({ name, message: unknownField(name, Object.keys(fields)) });
  }
  return errors.length > 0 ? { valid: false, errors } : { valid: true, values: Object.fromEntries(values) };
}

/** The defaults that need no rendering. Each other default is a template. */
export function constantDefaults(fields: Fields): Record<string, FieldValue> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, { default: value }]) =>
      value === undefined || isTemplate(value) ? [] : [[name, value]],
    ),
  );
}

export function isTemplate(value: FieldValue): boolean {
  return typeof value === "string" && /\{[{%#]/.test(value);
}

function unknownField(name: string, known: readonly string[]): string {
  const meant = closestName(name, known);
  const listed = known.length > 0 ? `The fields are: ${known.join(", ")}.` : "Leave it out.";
  return `There is no field ${showValue(name)}. ${meant ? `Did you mean "${meant}"?` : listed}`;
}
