import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { charge, fail } from "../rendering.js";
import { Duration, Time } from "../time/time.js";
import { clampIndex, iterate, lookUp } from "../values/access.js";
import { dictOf, equals, hashOf, mappingGet, setEntry } from "../values/comparison.js";
import { asInteger } from "../values/numbers.js";
import { toText } from "../values/printing.js";
import {
  Dict,
  describeType,
  isList,
  isMapping,
  isText,
  isTruthy,
  type List,
  listItems,
  type Mapping,
  Missing,
  mappingEntries,
  type NamedArguments,
  Sequence,
  TemplateObject,
  tuple,
  type Value,
} from "../values/value.js";
import { type Builtin, define } from "./builtin.js";
import { sortBy } from "./collection-filters.js";
import { entriesFrom } from "./globals.js";
import { STRING_METHODS } from "./string-methods.js";
import { DURATION_METHODS, TIME_METHODS } from "./times.js";

const LIST_METHODS: ReadonlyMap<string, Builtin<List>> = new Map(
  define<List>({
    "index(value)": indexOf,
    "count(value)": (list, value) => listItems(list).filter((item) => equals(item, value)).length,
    "copy()": (list) => new Sequence([...listItems(list)]),
    "append(value)": (list, value) => returnsNone(ownItems(list).push(value)),
    "extend(items)": (list, more) => {
      const items = ownItems(list);
      for (const item of [...iterate(more)]) items.push(item);
      return null;
    },
    "insert(index, value)": (list, index, value) =>
      returnsNone(ownItems(list, true).splice(clampIndex(asInteger(index), ownItems(list).length), 0, value)),
    "pop(index?)": (list, position = -1) => {
      const index = asInteger(position);
      const items = ownItems(list, index !== -1);
      if (items.at(index) === undefined) fail("runtime", `The list has no item ${index} to pop.`);
      return items.splice(index, 1)[0] ?? null;
    },
    "remove(value)": (list, value) => returnsNone(ownItems(list).splice(indexOf(list, value), 1)),
    "clear()": (list) => returnsNone(ownItems(list).splice(0)),
    "reverse()": (list) => returnsNone(ownItems(list, true).reverse()),
    "sort(reverse?)": (list, reverse = false) => {
      const items = ownItems(list, true);
      for (const [index, item] of sortBy(items, (key) => key, isTruthy(reverse)).entries()) items[index] = item;
      return null;
    },
  }),
);

const DICT_METHODS: ReadonlyMap<string, Builtin<Mapping>> = new Map([
  ["update", update],
  ...define<Mapping>({
    "keys()": (dict) =>
      new Sequence(
        mappingEntries(dict).map(([key]) => key),
        "dict_keys",
      ),
    "values()": (dict) =>
      new Sequence(
        mappingEntries(dict).map(([, value]) => value),
        "dict_values",
      ),
    "items()": (dict) =>
      new Sequence(
        mappingEntries(dict).map((entry) => tuple(...entry)),
        "dict_items",
      ),
    "get(key, default?)": (dict, key, fallback = null) => {
      const value = mappingGet(dict, key);
      return value === undefined ? fallback : value;
    },
    "copy()": (dict) => dictOf(mappingEntries(dict)),
    "setdefault(key, default?)": (dict, key, fallback = null) => {
      if (mappingGet(dict, key) === undefined) setEntry(ownDict(dict), key, fallback);
      return mappingGet(dict, key) ?? null;
    },
    "pop(key, default?)": (dict, key, fallback?: Value) => {
      const value = mappingGet(dict, key);
      if (ownDict(dict).entries.delete(hashOf(key))) return value ?? null;
      return fallback === undefined ? fail("runtime", `The dict has no key ${quoted(toText(key))} to pop.`) : fallback;
    },
    "clear()": (dict) => returnsNone(ownDict(dict).entries.clear()),
  }),
]);

/** `self.name(…)`. Data cannot be called, so a field never hides the method of the same name here. */
export function callMethod(self: Value, name: string, args: readonly Value[], named: NamedArguments): Value {
  if (isText(self)) return (STRING_METHODS.get(name) ?? noMethod(self, name, STRING_METHODS))(self, args, named);
  if (isList(self)) return (LIST_METHODS.get(name) ?? noMethod(self, name, LIST_METHODS))(self, args, named);
  if (self instanceof Time) return (TIME_METHODS.get(name) ?? noMethod(self, name, TIME_METHODS))(self, args, named);
  if (self instanceof Duration)
    return (DURATION_METHODS.get(name) ?? noMethod(self, name, DURATION_METHODS))(self, args, named);
  if (self instanceof Missing || self instanceof TemplateObject)
    return callValue(lookUp(self, name, false), args, named);
  if (!isMapping(self)) return noMethod(self, name, new Map());
  const method = DICT_METHODS.get(name);
  if (method) return method(self, args, named);
  const field = mappingGet(self, name);
  return field === undefined ? noMethod(self, name, DICT_METHODS) : callValue(field, args, named);
}

export function callValue(callee: Value, args: readonly Value[], named: NamedArguments): Value {
  if (callee instanceof TemplateObject && callee.call) return callee.call(args, named);
  if (callee instanceof Missing) callee.raise();
  return fail("runtime", `Cannot call ${describeType(callee)}. Only macros and built-in functions can be called.`);
}

function noMethod(self: Value, name: string, methods: ReadonlyMap<string, unknown>): never {
  return fail(
    "undefined",
    `There is no method ${quoted(name)} on ${describeType(self)}.${didYouMean(name, methods.keys())}`,
  );
}

function returnsNone(_result: unknown): null {
  return null;
}

function indexOf(list: List, value: Value): number {
  const index = listItems(list).findIndex((item) => equals(item, value));
  return index < 0 ? fail("runtime", 'The value is not in the list. Check with "in" first.') : index;
}

/** The items of a list that may be changed: one the template made. */
function ownItems(list: List, movesItems = false): Value[] {
  if (!(list instanceof Sequence) || list.kind !== "list") {
    fail("runtime", "A template can change only its own lists. Make a copy first: {% set mine = items | list %}.");
  }
  if (movesItems) charge(Math.ceil(list.items.length / 16));
  return list.items;
}

function ownDict(dict: Mapping): Dict {
  if (dict instanceof Dict) return dict;
  return fail("runtime", "A template can change only its own dicts. Make a copy first: {% set mine = dict(labels) %}.");
}

function update(dict: Mapping, args: readonly Value[], named: NamedArguments): null {
  const own = ownDict(dict);
  for (const [key, value] of entriesFrom(args, named)) setEntry(own, key, value);
  return null;
}
