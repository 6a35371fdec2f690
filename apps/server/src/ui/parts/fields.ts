import type { FieldSchema, FieldValue } from "@stepgate/core";
import { constantDefaults, type FieldError, valueAt } from "@stepgate/core/host";
import { html } from "hono/html";
import type { Form } from "../visit.js";
import type { Html } from "./elements.js";

type Fields = Readonly<Record<string, FieldSchema>>;
type Values = Readonly<Record<string, FieldValue>>;

export interface FieldsState {
  /** Unique on the page. The ids of the controls start with it. */
  readonly id: string;
  /** What the controls start with. Default: the constant defaults. */
  readonly initial?: Values;
  /** The form as it was posted, if it was refused. */
  readonly typed?: Form;
  readonly errors?: readonly FieldError[];
}

/** The name of a field's control, which no other control of the form can have. */
export function controlName(name: string): string {
  return `field.${name}`;
}

/** A labelled control for each field. The server alone checks them, so that every route gives the same messages. */
export function fieldControls(fields: Fields, state: FieldsState): Html[] {
  const { initial = constantDefaults(fields), typed, errors = [] } = state;
  return Object.entries(fields).map(([name, field]) => {
    const id = `${state.id}.${controlName(name)}`;
    const start = valueAt(initial, [name]);
    const text = typed ? typed(controlName(name)) : String(start ?? "");
    const error = errors.find((error) => error.name === name)?.message;
    const isRequired = start === undefined && field.default === undefined;
    const hint = hintFor(field, start === undefined);
    const describedBy = [hint && `${id}.hint`, error && `${id}.error`].filter(Boolean).join(" ");
    const attributes = html`id="${id}" name="${controlName(name)}" aria-required="${String(isRequired)}"
      ${describedBy && html`aria-describedby="${describedBy}"`} ${error && html`aria-invalid="true"`}`;
    return html`<div class="field">
      <label for="${id}">${name}</label>
      ${control(field, attributes, text, start === undefined)}
      ${hint && html`<small id="${id}.hint">${hint}</small>`}
      ${error && html`<small class="error" id="${id}.error">${error}</small>`}
    </div>`;
  });
}

/**
 * What was posted, for `readFields`. A control that began empty and stayed so is left out, and takes its default. One that
 * was emptied is given as empty, because the person did not want what it held.
 */
export function postedFields(fields: Fields, form: Form, initial: Values = constantDefaults(fields)): Values {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, field]): [string, FieldValue][] => {
      const [text, start] = [form(controlName(name)), valueAt(initial, [name]) as FieldValue | undefined];
      // A form trims its text, which must not change a value that nobody edited.
      const meant = [start, ...(field.enum ?? [])].find((value) => value !== undefined && asPosted(value) === text);
      return text === "" && start === undefined ? [] : [[name, meant ?? text]];
    }),
  );
}

function asPosted(value: FieldValue): string {
  return String(value).replaceAll(/\r\n?/g, "\n").trim();
}

function control(field: FieldSchema, attributes: Html, text: string, beginsEmpty: boolean): Html {
  // A checkbox could not tell "no" from "not answered".
  const choices = field.enum ?? (field.type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const options = choices
      .map(String)
      .map(
        (choice) => html`<option value="${choice}" ${choice.trim() === text.trim() && "selected"}>${choice}</option>`,
      );
    const blank = field.default === undefined ? "Choose…" : "The default";
    return html`<select ${attributes}>${beginsEmpty && html`<option value="">${blank}</option>`}${options}</select>`;
  }
  // An input drops line breaks.
  if (/[\r\n]/.test(text)) return html`<textarea ${attributes} rows="3" autocapitalize="off">${text}</textarea>`;
  // Not type="number", which posts a typo as empty. A phone's keypad has no minus sign.
  const hasKeypad = field.type !== "string" && (field.minimum ?? -1) >= 0;
  const mode = hasKeypad ? (field.type === "integer" ? "numeric" : "decimal") : "text";
  return html`<input ${attributes} value="${text}" inputmode="${mode}" autocapitalize="off" autocomplete="off">`;
}

function hintFor(field: FieldSchema, beginsEmpty: boolean): string {
  const { type, description, minimum, maximum, minLength, maxLength, pattern } = field;
  const [size, length] = [range(minimum, maximum), range(minLength, maxLength)];
  const limits = [
    (type === "integer" || type === "number") &&
      `${type === "integer" ? "A whole number" : "A number"}${size && `, ${size}`}.`,
    length && `Length: ${length}.`,
    pattern && `Must match ${pattern}`,
  ];
  const whenEmpty = field.default === undefined ? "Required." : `If empty: ${field.default}`;
  const sentences = [description?.replace(/[^.!?]$/, "$&."), beginsEmpty && whenEmpty, ...(field.enum ? [] : limits)];
  return sentences.filter(Boolean).join(" ");
}

function range(least: number | undefined, most: number | undefined): string {
  if (least === undefined) return most === undefined ? "" : `at most ${most}`;
  return most === undefined ? `at least ${least}` : `from ${least} to ${most}`;
}
