import { charge, chargeText, fail } from "../rendering.js";
import { attributeReader, iterate, lengthOf, lookUp, slice } from "../values/access.js";
import { calculate } from "../values/arithmetic.js";
import { equals, hashOf, order } from "../values/comparison.js";
import { asInteger } from "../values/numbers.js";
import { asString, asText, join, stringify } from "../values/text.js";
import {
  isList,
  isMapping,
  isText,
  isTruthy,
  Missing,
  mappingEntries,
  plainText,
  Sequence,
  tuple,
  type Value,
  wrongType,
} from "../values/value.js";
import { define, type Table } from "./builtin.js";
import { split } from "./strings.js";

type KeyOf = (item: Value) => Value;

const NO_ITEM = new Missing(() => "The list is empty, so it has no such item.");

export const COLLECTION_FILTERS: Table = define({
  "length|count()": lengthOf,
  "list()": (value) => new Sequence([...iterate(value)]),
  "first()": (value) => itemAt(value, 0),
  "last()": (value) => itemAt(value, -1),
  "reverse()": (value) => (isText(value) ? slice(value, null, null, -1) : new Sequence(iterate(value).toReversed())),
  "join(d?, attribute?)": (value, separator = "", attribute = null) =>
    join(iterate(value).map(attributeReader(attribute, false)).map(stringify), stringify(separator)),
  "items()": (value) => new Sequence(value instanceof Missing ? [] : entriesOf(value).map((entry) => tuple(...entry))),
  "sum(attribute?, start?)": (value, attribute = null, start = 0) =>
    iterate(value)
      .map(attributeReader(attribute, false))
      .reduce((sum, item) => calculate("+", sum, item), start),
  "min(case_sensitive?, attribute?)": (value, cased = false, attribute = null) =>
    extreme(value, keyReader(attribute, cased), -1),
  "max(case_sensitive?, attribute?)": (value, cased = false, attribute = null) =>
    extreme(value, keyReader(attribute, cased), 1),
  "sort(reverse?, case_sensitive?, attribute?)": (value, reverse = false, cased = false, attribute = null) => {
    const readers = (isText(attribute) ? split(attribute, ",", -1, false) : [attribute]).map((part) =>
      keyReader(part, cased),
    );
    return new Sequence(
      sortBy(iterate(value), (item) => new Sequence(readers.map((read) => read(item))), isTruthy(reverse)),
    );
  },
  "dictsort(case_sensitive?, by?, reverse?)": (value, cased = false, by = "key", reverse = false) => {
    const position = ["key", "value"].indexOf(asString(by));
    if (position < 0) fail("runtime", 'dictsort sorts by "key" or "value".');
    const pairs = entriesOf(value).map((entry) => tuple(...entry));
    return new Sequence(sortBy(pairs, keyReader(position, cased), isTruthy(reverse)));
  },
  "unique(case_sensitive?, attribute?)": (value, cased = false, attribute = null) => {
    const keyOf = keyReader(attribute, cased);
    const seen = new Set<string>();
    return new Sequence(iterate(value).filter((item) => seen.size < seen.add(hashOf(keyOf(item))).size));
  },
  "groupby(attribute, default?, case_sensitive?)": (value, attribute, fallback = null, cased = false) =>
    groupBy(iterate(value), keyReader(attribute, cased, fallback), attributeReader(attribute, false, fallback)),
  "batch(linecount, fill_with?)": (value, count, fill = null) => batch(iterate(value), atLeastOne(count), fill),
  "slice(slices, fill_with?)": (value, count, fill = null) => columns(iterate(value), atLeastOne(count), fill),
  "attr(name)": (value, name) => lookUp(value, asText(name), false),
  "d|default(default_value?, boolean?)": (value, fallback = "", boolean = false) =>
    value instanceof Missing || (isTruthy(boolean) && !isTruthy(value)) ? fallback : value,
});

/** Stable, also in reverse, as Python's sort is. */
export function sortBy(items: readonly Value[], keyOf: KeyOf, reverse: boolean): Value[] {
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => {
      charge(1);
      return reverse ? order(b.key, a.key) : order(a.key, b.key);
    })
    .map(({ item }) => item);
}

function keyReader(attribute: Value, caseSensitive: Value, fallback: Value = null): KeyOf {
  const read = attributeReader(attribute, false, fallback);
  if (isTruthy(caseSensitive)) return read;
  return (item) => {
    const key = read(item);
    if (!isText(key)) return key;
    chargeText(plainText(key).length);
    return plainText(key).toLowerCase();
  };
}

function entriesOf(value: Value): (readonly [Value, Value])[] {
  return isMapping(value) ? mappingEntries(value) : wrongType("a dict", value);
}

function itemAt(value: Value, index: 0 | -1): Value {
  const items = isList(value) || isText(value) ? value : new Sequence([...iterate(value)]);
  return lengthOf(items) === 0 ? NO_ITEM : lookUp(items, index, false);
}

function extreme(value: Value, keyOf: KeyOf, direction: 1 | -1): Value {
  let best: { item: Value; key: Value } | undefined;
  for (const item of iterate(value)) {
    const key = keyOf(item);
    if (!best || order(key, best.key) * direction > 0) best = { item, key };
  }
  return best ? best.item : NO_ITEM;
}

function groupBy(items: readonly Value[], keyOf: KeyOf, labelOf: KeyOf): Sequence {
  const groups: Sequence[] = [];
  let open: { key: Value; members: Value[] } | undefined;
  for (const item of sortBy(items, keyOf, false)) {
    const key = keyOf(item);
    if (!open || !equals(open.key, key)) {
      open = { key, members: [] };
      groups.push(new Sequence([labelOf(item), new Sequence(open.members)], "tuple", ["grouper", "list"]));
    }
    open.members.push(item);
  }
  return new Sequence(groups);
}

function atLeastOne(count: Value): number {
  return asInteger(count) < 1 ? fail("runtime", "Expected a count of at least 1.") : asInteger(count);
}

function batch(items: readonly Value[], size: number, fill: Value): Sequence {
  const rows: Sequence[] = [];
  for (let start = 0; start < items.length; start += size) {
    const row = items.slice(start, start + size);
    charge(fill === null ? 1 : size);
    while (fill !== null && row.length < size) row.push(fill);
    rows.push(new Sequence(row));
  }
  return new Sequence(rows);
}

function columns(items: readonly Value[], count: number, fill: Value): Sequence {
  charge(count * 4);
  const size = Math.floor(items.length / count);
  const longer = items.length % count;
  const startOf = (index: number): number => index * size + Math.min(index, longer);
  return new Sequence(
    Array.from({ length: count }, (_, index) => {
      const column = items.slice(startOf(index), startOf(index + 1));
      return new Sequence(fill !== null && index >= longer ? [...column, fill] : column);
    }),
  );
}
