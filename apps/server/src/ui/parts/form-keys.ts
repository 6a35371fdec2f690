import { createHash, randomUUID } from "node:crypto";
import { html } from "hono/html";
import type { Form, Visit } from "../visit.js";
import type { Html } from "./elements.js";

/** Records whom a form was drawn for, so that it never acts in another's name. */
export function userField({ caller }: Visit): Html {
  return html`<input type="hidden" name="user" value="${caller?.name}">`;
}

/** Tells one drawing of a form from another, so that a double click or a resent form starts one run. */
export function onceField(): Html {
  return html`<input type="hidden" name="once" value="${randomUUID()}">`;
}

/** A form that is filled in anew is another request, so the key covers the named fields too. */
export function onceKeyOf(form: Form, fields: readonly string[] = []): string | undefined {
  return form("once") ? JSON.stringify(["once", ...fields].map(form)) : undefined;
}

/** Records what a form acts on, as it was when the form was drawn. */
export function versionField(subject: unknown): Html {
  return html`<input type="hidden" name="version" value="${versionOf(subject)}">`;
}

/** A request with no version was not made from a drawing of the subject, so it cannot be out of date. */
export function isStale(form: Form, subject: unknown): boolean {
  return form("version") !== "" && form("version") !== versionOf(subject);
}

function versionOf(subject: unknown): string {
  return createHash("sha256").update(JSON.stringify(subject)).digest("base64url").slice(0, 22);
}
