import { createHash } from "node:crypto";
import { StepgateError } from "@stepgate/core";
import { LRUCache } from "lru-cache/raw";
import { merge } from "../merge.js";
import { copy, hasSharedParts, isShared, SHARED_FROM_BYTES } from "../shared-parts.js";
import { type Dialect, query } from "./dialect.js";
import type { RunRow } from "./rows.js";

// A shared part of an event is stored once, under its hash. The run's own JSON has a null there, and lists the places.

/** Whoever stores or deletes parts locks this name. */
export const PARTS_LOCK = "event_parts";

interface Part {
  readonly hash: string;
  readonly json: string;
  readonly value: unknown;
}

export type PlacedPart = Part & { readonly path: readonly string[] };

/** By value for writing, and by hash for reading. */
const recent = new LRUCache<object | string, Part>({
  maxSize: 64_000_000,
  sizeCalculation: ({ json }) => json.length,
  ttl: 60_000,
  ttlAutopurge: true,
});

/** A text cannot be frozen, so any long one in a child's event counts as shared. */
export function partsOf({ normalised_context, masks, parent_run_id }: RunRow): PlacedPart[] {
  const parts: PlacedPart[] = [];
  const find = (value: unknown, path: string[]): void => {
    if (isShared(value) || (parent_run_id !== null && typeof value === "string" && value.length >= SHARED_FROM_BYTES))
      parts.push({ ...toPart(value), path });
    else if (typeof value === "object" && value !== null)
      for (const [key, item] of Object.entries(value)) find(item, [...path, key]);
  };
  if (parent_run_id !== null || hasSharedParts(normalised_context)) find(merge(normalised_context, { masks }), []);
  return parts;
}

function toPart(value: object | string): Part {
  const known = recent.get(value);
  if (known) return known;
  const json = JSON.stringify(value);
  const part = { hash: createHash("sha256").update(json).digest("base64url"), json, value };
  recent.set(value, part);
  return part;
}

/** Parses a stored event, and puts its parts back. */
export async function readEvent(dialect: Dialect, stored: string): Promise<Record<string, unknown>> {
  const { shared_parts: places = [], ...event } = JSON.parse(stored);
  for (const [path, hash] of places as [string[], string][]) {
    const holder = path.slice(0, -1).reduce((inner, key) => inner[key], event);
    holder[path.at(-1) as string] = (recent.get(hash) ?? (await loadPart(dialect, hash))).value;
  }
  return event;
}

async function loadPart(dialect: Dialect, hash: string): Promise<Part> {
  const [[row] = []] = await dialect.load([query("SELECT body FROM event_parts WHERE hash = ?", hash)]);
  if (!row) throw new StepgateError("The run was deleted while it was read. Try again.", { code: "not_found" });
  // Another read may have loaded it meanwhile.
  const part = recent.get(hash) ?? {
    hash,
    json: String(row.body),
    value: copy(JSON.parse(String(row.body)), Object.freeze),
  };
  recent.set(hash, part);
  return part;
}
