import type { PipelineEvent } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import type { TriggerMiss } from "../api/events.js";
import type { Matcher, Trigger } from "../definition/definition.js";

type Search = (text: string) => boolean;

const searches = new WeakMap<object, Search>();

const EVENT_FIELDS = ["source", "severity", "summary", "team", "pipeline"] as const;

/** RE2 runs in linear time, so no alert's text can stall the engine. */
export async function compileSearch(pattern: string): Promise<Search> {
  const { RE2JS } = await import("re2js");
  const compiled = RE2JS.compile(pattern);
  return (text) => compiled.matcher(text).find();
}

/** Undefined if the trigger matches the event. */
export async function findMismatch(
  { match }: Pick<Trigger, "match">,
  event: PipelineEvent,
): Promise<Pick<TriggerMiss, "key" | "expected" | "actual"> | undefined> {
  for (const [key, matcher] of Object.entries(match)) {
    const value = valueFor(key, event);
    // A missing value fails even `ne` and `not_in`.
    if (value === undefined || !(await compileMatcher(matcher))(value))
      return { key, expected: JSON.stringify(matcher), actual: value ?? null };
  }
  return undefined;
}

export async function compileMatcher(matcher: Matcher): Promise<Search> {
  if (typeof matcher === "string" || matcher.regex === undefined) return (value) => holds(matcher, value);
  const search = searches.get(matcher) ?? (await compileSearch(matcher.regex));
  searches.set(matcher, search);
  return (value) => holds(matcher, value) && search(value);
}

/** A key of `match` that names one of the event's own fields, and a label only where that field is empty. */
export function isEventField(key: string): key is (typeof EVENT_FIELDS)[number] {
  return EVENT_FIELDS.some((field) => field === key);
}

function valueFor(key: string, event: PipelineEvent): string | undefined {
  const { labels, metadata } = event;
  // A label may itself be called `metadata.name`.
  const value = (isEventField(key) ? event[key] : null) ?? valueAt(labels, [key]) ?? follow({ labels, metadata }, key);
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

/** The last key of the path may hold dots, as `app.kubernetes.io/name` does. */
function follow(node: unknown, path: string): unknown {
  const dot = path.indexOf(".");
  const whole = valueAt(node, [path]);
  if (node === undefined || whole !== undefined || dot === -1) return whole;
  return follow(valueAt(node, [path.slice(0, dot)]), path.slice(dot + 1));
}

function holds(matcher: Matcher, value: string): boolean {
  if (typeof matcher === "string") return matcher === value;
  const { eq, ne, in: among, not_in, gt, gte, lt, lte } = matcher;
  const number = value.trim() === "" ? Number.NaN : Number(value);
  return (
    (eq === undefined || value === eq) &&
    (ne === undefined || value !== ne) &&
    (among === undefined || among.includes(value)) &&
    !not_in?.includes(value) &&
    (gt === undefined || number > gt) &&
    (gte === undefined || number >= gte) &&
    (lt === undefined || number < lt) &&
    (lte === undefined || number <= lte)
  );
}
