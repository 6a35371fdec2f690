import type { PipelineEvent } from "@stepgate/core";
import type { Matcher, Trigger } from "../loading/definition.js";

type Search = (text: string) => boolean;

const searches = new WeakMap<object, Search>();

/** RE2 runs in linear time, so no alert's text can stall the engine. */
export async function compileSearch(pattern: string): Promise<Search> {
  const { RE2JS } = await import("re2js");
  const compiled = RE2JS.compile(pattern);
  return (text) => compiled.matcher(text).find();
}

export async function matches({ match }: Trigger, event: PipelineEvent): Promise<boolean> {
  for (const [key, matcher] of Object.entries(match)) {
    const value = valueFor(key, event);
    // A missing value fails even `ne` and `not_in`.
    if (value === undefined || !holds(matcher, value)) return false;
    if (typeof matcher === "string" || matcher.regex === undefined) continue;
    if (!searches.has(matcher)) searches.set(matcher, await compileSearch(matcher.regex));
    if (!searches.get(matcher)?.(value)) return false;
  }
  return true;
}

function valueFor(key: string, event: PipelineEvent): string | undefined {
  const own =
    key === "source" || key === "severity" || key === "summary" || key === "team" || key === "pipeline"
      ? event[key]
      : null;
  return own ?? (Object.hasOwn(event.labels, key) ? event.labels[key] : undefined);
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
