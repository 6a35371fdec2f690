// Reading fields, items and slices, and going through a value.
import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { callBack, charge, current, fail } from "../rendering.js";
import { isHashable, isTuple, mappingGet } from "./comparison.js";
import { asInteger, isFloat, isNumeric, toNumber } from "./numbers.js";
import { toPlainData } from "./plain-data.js";
import { toText } from "./printing.js";
import { asString, codePoints, sliceText, textLength } from "./text.js";
import {
  describeType,
  isDataList,
  isDataObject,
  isList,
  isMapping,
  isText,
  listItems,
  listLength,
  Missing,
  mappingEntries,
  otherKeys,
  plainText,
  readOwn,
  Sequence,
  TemplateObject,
  type Value,
  wrongType,
} from "./value.js";

/** `container.key` or `container[key]`. `guarded` says that the template is ready for it to be missing. */
export function lookUp(container: Value, key: Value, guarded: boolean): Value {
  const found = find(container, key);
  if (found !== undefined) {
    if (current.options.onRead) callBack(current.options.onRead, { container, key: nameOf(key) });
    return found;
  }
  if (container instanceof Missing) container.raise();
  const name = nameOf(key);
  if (current.options.onMissing && !(container instanceof TemplateObject)) {
    const isData = typeof container === "string" || isDataObject(container) || isDataList(container);
    callBack(current.options.onMissing, { container: isData ? container : toPlainData(container), key: name, guarded });
  }
  return new Missing(() => {
    const what = typeof name === "number" ? `item ${name}` : `field ${quoted(name)}`;
    const hint = isDataObject(container) ? didYouMean(String(name), otherKeys(container, String(name))) : "";
    return `There is no ${what} in ${describeType(container).replace(/^a /, "this ")}.${hint}`;
  });
}

function nameOf(key: Value): string | number {
  return isNumeric(key) ? toNumber(key) : toText(key);
}

function find(container: Value, key: Value): Value | undefined {
  if (isMapping(container)) return isHashable(key) ? mappingGet(container, key) : undefined;
  if (isText(key)) {
    if (container instanceof TemplateObject) return container.field?.(asString(key));
    return container instanceof Sequence ? container.items[container.names.indexOf(asString(key))] : undefined;
  }
  if (!isNumeric(key) || isFloat(key)) return undefined;
  const index = toNumber(key);
  if (isText(container)) return codePoints(plainText(container)).at(index);
  if (container instanceof Sequence) return container.items.at(index);
  return isDataList(container) ? readOwn(container, index < 0 ? container.length + index : index) : undefined;
}

/** The `attribute` argument of a filter: a key, or a path such as `labels.team` or `hosts.0`. */
export function attributeReader(attribute: Value, guarded: boolean, fallback: Value = null): (item: Value) => Value {
  if (attribute === null) return (item) => item;
  if (isText(attribute)) charge(plainText(attribute).length);
  const path = isText(attribute)
    ? plainText(attribute)
        .split(".")
        .map((part) => (/^\d+$/.test(part) ? Number(part) : part))
    : [attribute];
  return (item) => {
    charge(path.length);
    return path.reduce<Value>((container, key, index) => {
      const value = lookUp(container, key, fallback !== null || (guarded && index === path.length - 1));
      return fallback !== null && value instanceof Missing ? fallback : value;
    }, item);
  };
}

export function iterate(value: Value): readonly Value[] {
  if (isList(value)) return listItems(value);
  if (isMapping(value)) return mappingEntries(value).map(([key]) => key);
  if (value instanceof Missing) return [];
  if (!isText(value)) return wrongType("a list, dict or string", value);
  charge(plainText(value).length);
  return [...plainText(value)];
}

export function lengthOf(value: Value): number {
  if (isText(value)) return textLength(plainText(value));
  return isList(value) ? listLength(value) : iterate(value).length;
}

/** Where a slice's bound falls in something of this length. */
export function clampIndex(index: number, length: number, lowest = 0): number {
  return Math.max(lowest, Math.min(index < 0 ? index + length : index, length + lowest));
}

export function slice(value: Value, from: Value, to: Value, by: Value): Value {
  if (!isText(value) && !isList(value)) return wrongType("a string or list to slice", value);
  const length = lengthOf(value);
  const step = by === null ? 1 : asInteger(by);
  if (step === 0) fail("runtime", "The step of a slice cannot be 0.");
  const lowest = step < 0 ? -1 : 0;
  const start = from === null ? (step < 0 ? length - 1 : 0) : clampIndex(asInteger(from), length, lowest);
  const end = to === null ? (step < 0 ? -1 : length) : clampIndex(asInteger(to), length, lowest);
  if (isText(value) && step === 1) return sliceText(value, start, end);
  const points = isText(value) ? codePoints(plainText(value)) : undefined;
  const items: Value[] = [];
  charge(Math.max(0, Math.ceil((end - start) / step)));
  for (let index = start; step < 0 ? index > end : index < end; index += step) {
    items.push((points ? points[index] : find(value, index)) ?? null);
  }
  return isText(value) ? items.join("") : new Sequence(items, isTuple(value) ? "tuple" : "list");
}
