import type { JsonValue } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";

// The stored form of masked data. It says where each secret stood and which variable held it, and holds no secret.

/** One `***` in a text. `length` is set for a secret that was cut short. */
export type Mask = readonly [offset: number, variable: string, checksum: string, length?: number];

/** It has the shape of the data that it describes, less the parts with nothing masked. */
export interface Masks {
  readonly text?: readonly Mask[];
  /** Set if the text was a number. */
  readonly isNumber?: true;
  readonly entries?: readonly MaskedEntry[];
}

export interface MaskedEntry {
  /** The key or the position, as it is stored. */
  readonly at: string;
  /** For a key that is masked. `text` is the masked key, before it was numbered to tell it from others. */
  readonly key?: { readonly text: string; readonly masks: readonly Mask[] };
  readonly value?: Masks;
}

export interface Masked<Value> {
  readonly value: Value;
  readonly masks: Masks | undefined;
}

export function masksAt(masks: Masks | undefined, key: string): Masks | undefined {
  return masks?.entries?.find(({ at }) => at === key)?.value;
}

/** For a column that holds any JSON, and so has no other place for masks. Most values are stored as they are. */
export function pack({ value, masks }: Masked<JsonValue>): JsonValue {
  return masks || isPacked(value) ? ({ $masked: value, $masks: masks ?? null } as JsonValue) : value;
}

export function unpack(stored: JsonValue): Masked<JsonValue> {
  if (!isPacked(stored)) return { value: stored, masks: undefined };
  return { value: stored.$masked, masks: (stored.$masks ?? undefined) as Masks | undefined };
}

function isPacked(value: JsonValue): value is { $masked: JsonValue; $masks: JsonValue } {
  return isRecord(value) && Object.hasOwn(value, "$masked") && Object.hasOwn(value, "$masks");
}
