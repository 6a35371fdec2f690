import type { PipelineEvent } from "@stepgate/core";

// The runs of an alert group, or the children of a run, have the same large values in their events. Such a value is
// frozen, so that it can be masked, stored and read once for all of them.

export const SHARED_FROM_BYTES = 4_000;

type Fields = Record<string, unknown>;

export function isShared(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.isFrozen(value);
}

/** A frozen copy, if the value is large. */
export function share<Value>(value: Value): Value {
  return weigh(value) < SHARED_FROM_BYTES ? value : copy(value, Object.freeze);
}

/** Shares each large entry of its metadata, and each other large field. */
export function shareEvent(event: PipelineEvent): PipelineEvent {
  return mapValues(event, (value, key) => (key === "metadata" ? mapValues(value, share) : share(value)));
}

export function hasSharedParts(data: unknown): boolean {
  return [data, (data as Fields)?.metadata].some((fields) => Object.values(fields ?? {}).some(isShared));
}

/** For outside code, which may change what it is given. A shared part is copied when it is first read. */
export function withOwnParts<Data>(data: Data): Data {
  if (!hasSharedParts(data)) return data;
  const own = mapValues(data, (value, key) => (key === "metadata" && !isShared(value) ? withOwnParts(value) : value));
  for (const [key, part] of Object.entries(own as Fields)) {
    if (!isShared(part)) continue;
    const set = (value: unknown): Fields => Object.defineProperty(own as Fields, key, { value, writable: true });
    Object.defineProperty(own, key, { set, get: () => set(copy(part))[key] });
  }
  return own;
}

/** About how many bytes some plain data takes in memory, without what it shares. */
export function weigh(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null || isShared(value)) return 0;
  let bytes = 0;
  for (const item of Object.values(value)) bytes += 16 + weigh(item);
  return bytes;
}

export function copy<Value>(value: Value, finish = (made: unknown): unknown => made): Value {
  const inner = (item: unknown): unknown => copy(item, finish);
  const made = Array.isArray(value) ? value.map(inner) : mapValues(value, inner);
  return (made === value ? value : finish(made)) as Value;
}

/** Anything but a plain object stays as it is, such as a value that is withheld. */
function mapValues<Data>(data: Data, change: (value: unknown, key: string) => unknown): Data {
  if (!data || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, change(value, key)])) as Data;
}
