import { STARTED } from "../started.js";
import { calculate } from "../values/arithmetic.js";
import { COMPARISONS, equals } from "../values/comparison.js";
import { isFloat, isNumeric } from "../values/numbers.js";
import { toText } from "../values/printing.js";
import {
  isDataObject,
  isList,
  isMapping,
  isText,
  MarkedText,
  Missing,
  TemplateObject,
  type Value,
} from "../values/value.js";
import { define, meteredByText, type Table } from "./builtin.js";
import { isEscapedForHtml } from "./encoding-filters.js";
import { isLower, isUpper } from "./strings.js";

export const VALUE_TESTS: Table = [
  ...define({
    "defined()": (value) => !(value instanceof Missing),
    "undefined()": (value) => value instanceof Missing,
    "started()": (value) => isDataObject(value) && Object.getOwnPropertyDescriptor(value, STARTED)?.value === true,
    "none()": (value) => value === null,
    "true()": (value) => value === true,
    "false()": (value) => value === false,
    "boolean()": (value) => typeof value === "boolean",
    "number()": isNumeric,
    "integer()": (value) => isNumeric(value) && typeof value !== "boolean" && !isFloat(value),
    "float()": (value) => isNumeric(value) && isFloat(value),
    "string()": isText,
    "mapping()": isMapping,
    "iterable|sequence()": (value) => isText(value) || isList(value) || isMapping(value) || value instanceof Missing,
    "callable()": (value) => value instanceof TemplateObject && value.call !== undefined,
    "odd()": (value) => leaves(value, 2, 1),
    "even()": (value) => leaves(value, 2, 0),
    "divisibleby(num)": (value, divisor) => leaves(value, divisor, 0),
    "sameas(other)": (value, other) => value === other,
    "in(seq)": COMPARISONS.in,
    "eq|equalto|==(other)": COMPARISONS["=="],
    "ne|!=(other)": COMPARISONS["!="],
    "lt|lessthan|<(other)": COMPARISONS["<"],
    "le|<=(other)": COMPARISONS["<="],
    "gt|greaterthan|>(other)": COMPARISONS[">"],
    "ge|>=(other)": COMPARISONS[">="],
  }),
  ...meteredByText(
    define({
      "lower()": (value) => isLower(toText(value)),
      "upper()": (value) => isUpper(toText(value)),
      "escaped()": (value) => value instanceof MarkedText && value.pieces.every(isEscapedForHtml),
    }),
  ),
];

function leaves(value: Value, divisor: Value, remainder: number): boolean {
  return equals(calculate("%", value, divisor), remainder);
}
