import type { Path } from "@stepgate/core";

/** Each value in a tree that is neither a list nor a mapping, with its path. */
export function leavesOf(value: unknown, path: Path = []): (readonly [leaf: unknown, path: Path])[] {
  if (typeof value !== "object" || value === null) return [[value, path]];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, item]) => leavesOf(item, [...path, key]));
}
