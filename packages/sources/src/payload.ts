// Vendors add and drop fields, so a source reads the few that it needs and refuses only what it cannot do without.
import { createHash } from "node:crypto";
import { StepgateError } from "@stepgate/core";
import { isRecord, valueAt } from "@stepgate/core/host";

const MAX_EVENTS = 10_000;
const MAX_COPIED_FIELDS = 1_000_000;

export function badEvent(message: string): StepgateError {
  return new StepgateError(message, { code: "bad_event" });
}

/** Whether a path such as `issue.title` leads to something other than null. */
export function has(body: unknown, path: string): boolean {
  return valueAt(body, path.split(".")) != null;
}

/** The first of these paths that leads to a number, or to text that is not empty. */
export function textAt(body: unknown, ...paths: readonly string[]): string | undefined {
  return paths
    .map((path) => valueAt(body, path.split(".")))
    .map((value) => (typeof value === "string" || typeof value === "number" ? String(value) : ""))
    .find(Boolean);
}

/** The labels that have a value. */
export function toLabels(labels: Readonly<Record<string, string | undefined>>): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** The body's fields, for the metadata of `count` events. The engine's own limit applies only after they are copied. */
export function fieldsToCopy(body: unknown, count: number): object {
  const fields = isRecord(body) ? body : {};
  const most = Math.min(MAX_EVENTS, Math.floor(MAX_COPIED_FIELDS / Object.keys(fields).length));
  if (count > most) throw badEvent(`The request holds ${count} events. Send at most ${most} at once.`);
  return fields;
}
