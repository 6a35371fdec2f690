import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { charge, current, fail } from "../rendering.js";

/** The caller's own arrays and objects are used in place, read-only, through `readOwn`. */
export type DataList = readonly unknown[];
export type DataObject = { readonly [key: string]: unknown };

export type Text = string | MarkedText;
export type List = DataList | Sequence;
export type Mapping = DataObject | Dict;
export type Value = Text | number | bigint | BoxedNumber | boolean | null | Missing | List | Mapping | TemplateObject;
export type NamedArguments = ReadonlyMap<string, Value>;

/** Jinja2's Undefined: prints as nothing and is false, but any real use of it is an error. */
export class Missing {
  constructor(private readonly explain: () => string) {}

  get reason(): string {
    return this.explain();
  }

  raise(): never {
    return fail("undefined", this.reason);
  }
}

/** The value of `a if condition` when the condition is false. */
export const NOTHING: Missing = new Missing(() => 'An inline "if" was false and has no "else".');

/** A number with something to remember: that it is a float though whole (`2.0`), or that the author wrote it. */
export class BoxedNumber {
  constructor(
    readonly value: number,
    readonly isFloat: boolean,
    readonly isTrusted: boolean = false,
  ) {}
}

/**
 * Where a piece of text came from, which decides how it is escaped:
 * `author` is a template's own text, `safe` went through `| safe`, `env` is a `${NAME}` in the author's text,
 * `trusted` is from a trusted variable, and `json`, `url` and `html` have been encoded that way by a filter.
 */
export type Mark = "data" | "author" | "safe" | "env" | "trusted" | "json" | "url" | "html";

/** Why there is no real value. */
export type Gap = Missing | "none";

export interface Piece {
  readonly text: string;
  readonly mark: Mark;
  /** The value that was printed, when it was not a string, so that JSON can keep its type. */
  readonly value?: Value;
  /** For the `strict` option: the gap that the text was made from, and whether its author lets it be empty. */
  readonly gap?: Gap;
  readonly mayBeEmpty?: boolean;
}

/** Text that is not all plain data. Nothing is escaped until it reaches the output, where its context is known. */
export class MarkedText {
  readonly text: string;
  /** Where each piece ends in `text`. */
  readonly ends: number[] = [];

  constructor(
    readonly pieces: readonly Piece[],
    /** Whether it holds the output of a macro or block. */
    readonly isBlock: boolean = false,
  ) {
    charge(Math.ceil(pieces.length / 4));
    let text = "";
    for (const piece of pieces) {
      text += piece.text;
      this.ends.push(text.length);
    }
    this.text = text;
  }
}

export type SequenceKind = "list" | "tuple" | "range" | "dict_keys" | "dict_values" | "dict_items";

/** A list or tuple that the template made. */
export class Sequence {
  constructor(
    readonly items: Value[],
    readonly kind: SequenceKind = "list",
    /** Names for the items of a named tuple. */
    readonly names: readonly string[] = [],
  ) {}
}

/** A dict that the template made. Entries are stored under `hashOf(key)`, as keys need not be strings. */
export class Dict {
  readonly entries: Map<string, readonly [Value, Value]> = new Map();
}

/** A macro, `loop`, a namespace, a time and their like. These are the only things that a template can call. */
export abstract class TemplateObject {
  abstract readonly typeName: string;
  field?(name: string): Value | undefined;
  call?(args: readonly Value[], named: NamedArguments): Value;
  /** How it is printed, and what stands for it in data. */
  text?(): string;
  isTrue?(): boolean;
  /** Negative, zero or positive. Undefined if the two have no order. */
  orderWith?(other: Value): number | undefined;
  /** `+` with a sign of 1, and `-` with -1. Undefined if the two cannot be combined. */
  add?(other: Value, sign: bigint): Value | undefined;
}

export function tuple(...items: Value[]): Sequence {
  return new Sequence(items, "tuple");
}

export function isText(value: Value): value is Text {
  return typeof value === "string" || value instanceof MarkedText;
}

export function plainText(text: Text): string {
  return typeof text === "string" ? text : text.text;
}

export function isDataList(value: unknown): value is DataList {
  return Array.isArray(value);
}

export function isDataObject(value: unknown): value is DataObject {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // The last case is a plain object from another realm, such as a test runner's sandbox.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isList(value: Value): value is List {
  return value instanceof Sequence || isDataList(value);
}

export function isMapping(value: Value): value is Mapping {
  return value instanceof Dict || isDataObject(value);
}

/** The only way into the caller's data. Getters, inherited properties, functions and class instances are not there. */
export function readOwn(container: object, key: string | number): Value | undefined {
  const value: unknown = Object.getOwnPropertyDescriptor(container, key)?.value;
  switch (typeof value) {
    case "string":
    case "number":
    case "boolean":
      return value;
    case "bigint":
      return Number.isSafeInteger(Number(value)) ? Number(value) : value;
    default:
      if (value === null || isDataList(value) || isDataObject(value)) return value;
      return typeof value === "object"
        ? (current.options.readInstance?.(value, current.options.mask !== undefined) as Value | undefined)
        : undefined;
  }
}

export function listItems(list: List): readonly Value[] {
  if (list instanceof Sequence) {
    charge(list.items.length);
    return list.items;
  }
  charge(list.length);
  const items: Value[] = [];
  for (let index = 0; index < list.length; index++) items.push(readOwn(list, index) ?? null);
  return items;
}

export function listLength(list: List): number {
  return list instanceof Sequence ? list.items.length : list.length;
}

export function mappingEntries(mapping: Mapping): (readonly [Value, Value])[] {
  if (mapping instanceof Dict) {
    charge(mapping.entries.size);
    return [...mapping.entries.values()];
  }
  const keys = Object.keys(mapping);
  charge(keys.length * 2);
  const entries: [Value, Value][] = [];
  for (const key of keys) {
    const value = readOwn(mapping, key);
    if (value !== undefined) entries.push([key, value]);
  }
  return entries;
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (value instanceof Missing) return false;
  if (value instanceof MarkedText) return value.text !== "";
  if (value instanceof BoxedNumber) return value.value !== 0;
  if (value instanceof TemplateObject) return value.isTrue?.() ?? true;
  if (isList(value)) return listLength(value) > 0;
  return value instanceof Dict ? value.entries.size > 0 : mappingEntries(value).length > 0;
}

/** For messages: "a string", "a list", "None". */
export function describeType(value: Value): string {
  if (value === null) return "None";
  if (isText(value)) return "a string";
  if (typeof value === "boolean") return "a boolean";
  if (typeof value !== "object" || value instanceof BoxedNumber) return "a number";
  if (value instanceof Missing) return "an undefined value";
  if (value instanceof TemplateObject) return `a ${value.typeName}`;
  if (value instanceof Sequence && value.kind === "tuple") return "a tuple";
  return isList(value) ? "a list" : "a dict";
}

export function wrongType(wanted: string, value: Value): never {
  if (value instanceof Missing) value.raise();
  return fail("runtime", `Expected ${wanted}, but got ${describeType(value)}.`);
}

export function undefinedName(name: string, variables: object): Missing {
  return new Missing(() => `${quoted(name)} is undefined.${didYouMean(name, otherKeys(variables, name))}`);
}

export function otherKeys(container: object, key: string): string[] {
  return Object.keys(container)
    .slice(0, 500)
    .filter((other) => other !== key);
}
