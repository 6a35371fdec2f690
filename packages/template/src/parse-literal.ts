import { fromBigInt, parseLossless } from "@stepgate/json-fields";
import { errorAt } from "./errors.js";
import type { Expression } from "./syntax/ast.js";
import { guardNesting, parseExpression } from "./syntax/parse.js";

/**
 * Reads JSON, or a Python literal such as a template prints for a list or dict. Nothing is evaluated. A whole number
 * beyond 2^53 becomes text, so that it keeps every digit.
 */
export function parseLiteral(text: string): unknown {
  try {
    return parseLossless(text);
  } catch {
    return guardNesting(() => literalValue(parseExpression(text)));
  }
}

function literalValue(node: Expression): unknown {
  switch (node.typename) {
    case "Literal":
      return typeof node.value === "bigint" ? fromBigInt(node.value) : node.value;
    case "List":
      return node.items.map(literalValue);
    case "Dict":
      return Object.fromEntries(node.pairs.map(([key, value]) => [literalKey(key), literalValue(value)]));
    case "Symbol":
      if (node.value === "null") return null;
      break;
    case "Sign": {
      const value = node.target.typename === "Literal" && node.target.value;
      if (typeof value === "bigint") return fromBigInt(node.negative ? -value : value);
      if (typeof value === "number") return node.negative ? 0 - value : value;
    }
  }
  throw errorAt(node, "syntax", "Expected a literal: a list, a dict, a quoted string, a number, True, False or None.");
}

function literalKey(node: Expression): string {
  const key = literalValue(node);
  if (typeof key === "object" && key !== null) throw errorAt(node, "syntax", "A list or dict cannot be a dict's key.");
  return String(key);
}
