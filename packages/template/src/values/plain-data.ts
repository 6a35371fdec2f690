import { fromBigInt } from "@stepgate/json-fields";
import { charge, checkSize, deeper, fail } from "../rendering.js";
import { dictOf } from "./comparison.js";
import { isFloat, isNumeric, toNumber } from "./numbers.js";
import { toText } from "./printing.js";
import { marked } from "./text.js";
import {
  BoxedNumber,
  isList,
  isMapping,
  isText,
  listItems,
  Missing,
  mappingEntries,
  plainText,
  Sequence,
  TemplateObject,
  type Value,
} from "./value.js";

/** A copy made of strings, numbers, booleans, null, arrays and objects. It counts towards the size limit. */
export function toPlainData(root: Value): unknown {
  let size = 0;

  function copyText(text: string): string {
    size += text.length;
    checkSize(size);
    return text;
  }

  function copy(value: Value, depth: number): unknown {
    if (value === null || typeof value === "boolean") return value;
    if (isText(value)) return copyText(plainText(value));
    if (typeof value === "bigint") return fromBigInt(value);
    if (isNumeric(value)) return toNumber(value);
    if (value instanceof Missing) return depth === 0 ? undefined : null;
    if (value instanceof TemplateObject)
      return copyText(value.text?.() ?? fail("runtime", `A ${value.typeName} is not data.`));
    const inner = deeper(depth);
    if (isList(value)) return listItems(value).map((item) => copy(item, inner));
    // fromEntries defines properties, so a key called __proto__ stays data.
    return Object.fromEntries(mappingEntries(value).map(([key, item]) => [copyText(toText(key)), copy(item, inner)]));
  }

  return copy(root, 0);
}

/** A copy in which every string and number remembers that the author wrote it. */
export function toTrusted(value: Value, depth = 0): Value {
  charge(1);
  if (typeof value === "string") return marked(value, "trusted");
  if (typeof value === "number") return new BoxedNumber(value, isFloat(value), true);
  if (isList(value)) return new Sequence(listItems(value).map((item) => toTrusted(item, deeper(depth))));
  if (!isMapping(value)) return value;
  return dictOf(mappingEntries(value).map(([key, item]) => [toTrusted(key), toTrusted(item, deeper(depth))]));
}
