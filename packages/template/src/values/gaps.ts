// With the `strict` option, whatever is made from an undefined value or None remembers that gap until it is printed.
import { current } from "../rendering.js";
import { isFloat } from "./numbers.js";
import {
  BoxedNumber,
  type Gap,
  isList,
  isText,
  listItems,
  MarkedText,
  Missing,
  NOTHING,
  plainText,
  Sequence,
  type Value,
} from "./value.js";

/** Empty text that the author asked for. */
export const BLANK: MarkedText = new MarkedText([{ text: "", mark: "data", mayBeEmpty: true }]);

/** Text keeps a gap in the piece that has it, so that a URL's query can be told from its path. */
const OF_OTHER_VALUES = new WeakMap<object, Gap>();

export function gapOf(value: Value): Gap | undefined {
  if (value === null || value instanceof Missing) return value === NOTHING ? undefined : (value ?? "none");
  if (value instanceof MarkedText) return value.pieces.find(({ gap }) => gap)?.gap;
  return typeof value === "object" ? OF_OTHER_VALUES.get(value) : undefined;
}

/** `result`, with any gap in the operands that it was made from. A list's items count once they are made into text. */
export function derived(result: Value, operands: readonly Value[]): Value {
  if (!current.options.strict || current.isDeciding || gapOf(result)) return result;
  const sources = isText(result)
    ? operands.flatMap((one) => (isList(one) ? [one, ...listItems(one)] : [one]))
    : operands;
  const gap = sources.map(gapOf).find(Boolean);
  if (!gap) return isEmptyText(result) && staysBlank(operands) ? BLANK : result;
  if (isText(result)) {
    const text = typeof result === "string" ? new MarkedText([{ text: result, mark: "data" }]) : result;
    const [first = { text: "", mark: "data" }, ...rest] = text.pieces;
    return new MarkedText([{ ...first, gap }, ...rest], text.isBlock);
  }
  const copy = copyOf(result);
  if (copy) OF_OTHER_VALUES.set(copy, gap);
  return copy ?? result;
}

/** For the result of `default`: with an empty fallback, the author accepts an empty value. */
export function defaulted(result: Value, fallback: Value): Value {
  return current.options.strict && isEmptyText(result) && isEmptyText(fallback) && !gapOf(result) ? BLANK : result;
}

/** As in `id | default("") | trim`, but not in `"" ~ id` or `"".join(ids)`. */
function staysBlank(operands: readonly Value[]): boolean {
  return operands[0] === BLANK && operands.every((one) => one === BLANK || !(isEmptyText(one) || isList(one)));
}

function isEmptyText(value: Value): boolean {
  return isText(value) && plainText(value) === "";
}

function copyOf(value: Value): BoxedNumber | Sequence | undefined {
  if (typeof value === "number") return new BoxedNumber(value, isFloat(value));
  if (value instanceof BoxedNumber) return new BoxedNumber(value.value, value.isFloat, value.isTrusted);
  return value instanceof Sequence ? new Sequence(value.items, value.kind, value.names) : undefined;
}
