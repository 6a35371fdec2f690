import { splitEnvText } from "../env.js";
import { charge, current } from "../rendering.js";
import { type Expression, type Literal, operandsOf } from "../syntax/ast.js";
import { lookUp, slice } from "../values/access.js";
import { calculate, negate } from "../values/arithmetic.js";
import { COMPARISONS, dictOf } from "../values/comparison.js";
import { BLANK, derived, gapOf } from "../values/gaps.js";
import { deciding, masked } from "../values/mask.js";
import { float } from "../values/numbers.js";
import { concat, stringify } from "../values/text.js";
import { isList, isText, isTruthy, MarkedText, NOTHING, Sequence, type Value } from "../values/value.js";
import { compileCall, compileFiltered, compileTest } from "./calls.js";
import { expandedPieces } from "./output.js";
import { readVariable, type Scope } from "./scope.js";

export type Evaluate = (scope: Scope) => Value;

/** A whole expression, which is charged one operation for each of its parts every time it runs. */
export function compileExpression(node: Expression): Evaluate {
  const evaluate = compileOperand(node);
  const cost = sizeOf(node);
  return (scope) => {
    current.place = node;
    charge(cost);
    const value = evaluate(scope);
    current.place = node;
    return value;
  };
}

export function sizeOf(node: Expression): number {
  return operandsOf(node).reduce((size, operand) => size + sizeOf(operand), 1);
}

/** `guarded` says that the value goes straight to `default` or `is defined`. */
export function compileOperand(node: Expression, guarded = false): Evaluate {
  switch (node.typename) {
    case "Literal":
      return compileLiteral(node);
    case "Symbol":
      return (scope) => {
        const local = scope.find(node.value);
        return local === undefined ? readVariable(node.value, guarded) : local;
      };
    case "Lookup":
      return combine(node, node.target, node.key, (container, key) => {
        const value = lookUp(container, key, guarded);
        // An item has its list's own gap, and none of its neighbours'.
        return isList(container) && !gapOf(container) ? value : derived(value, [container]);
      });
    case "Arithmetic":
      return combine(node, node.left, node.right, (left, right) =>
        derived(calculate(node.operator, left, right), [left, right]),
      );
    case "List":
      return collect(node, node.items, (items) => new Sequence(items, node.isTuple ? "tuple" : "list"));
    case "Concat":
      return collect(node, node.items, (items) => derived(concat(items.map(stringify), true), items));
    case "Sign":
      return collect(node, [node.target], ([value = null]) => (node.negative ? negate(value) : negate(negate(value))));
    case "Slice":
      return collect(node, [node.target, ...node.bounds], ([value = null, from = null, to = null, by = null]) =>
        derived(slice(isText(value) ? masked(value) : value, from, to, by), [value]),
      );
    case "Dict":
      return collect(node, node.pairs.flat(), (items) =>
        dictOf(node.pairs.map((_, index) => [items[index * 2] ?? null, items[index * 2 + 1] ?? null])),
      );
    case "Not": {
      const target = compileOperand(node.target);
      return (scope) => !isTruthy(target(scope));
    }
    case "And":
    case "Or": {
      const [left, right] = [compileOperand(node.left), compileOperand(node.right)];
      const stopsAt = node.typename === "Or";
      return (scope) => {
        const value = left(scope);
        return isTruthy(value) === stopsAt ? value : right(scope);
      };
    }
    case "InlineIf": {
      const [body, cond] = [compileOperand(node.body, guarded), deciding(compileOperand(node.cond))];
      const otherwise: Evaluate = node.else_ ? compileOperand(node.else_, guarded) : () => NOTHING;
      return (scope) => (isTruthy(cond(scope)) ? body(scope) : otherwise(scope));
    }
    case "Compare":
      return deciding(compileComparison(node));
    case "Filter":
      return compileFiltered(node, guarded);
    case "Test":
      return deciding(compileTest(node));
    case "Call":
      return compileCall(node);
  }
}

function compileLiteral(node: Literal): Evaluate {
  const value = node.isFloat ? float(Number(node.value)) : node.value;
  if (value === "") return () => (current.options.strict ? BLANK : value);
  const envText = typeof value === "string" && splitEnvText(value);
  if (!envText) return () => value;
  return () => {
    current.place = node;
    const pieces = expandedPieces(envText, "data", "trusted");
    return pieces ? new MarkedText(pieces) : value;
  };
}

function combine(
  node: Expression,
  first: Expression,
  second: Expression,
  operate: (a: Value, b: Value) => Value,
): Evaluate {
  const [left, right] = [compileOperand(first), compileOperand(second)];
  return (scope) => {
    const a = left(scope);
    const b = right(scope);
    current.place = node;
    return operate(a, b);
  };
}

/** An operand that was left out, such as a slice's bound, is None. */
function collect(
  node: Expression,
  operands: readonly (Expression | undefined)[],
  operate: (values: Value[]) => Value,
): Evaluate {
  const parts = operands.map((operand) => operand && compileOperand(operand));
  return (scope) => {
    const values = parts.map((part) => (part ? part(scope) : null));
    current.place = node;
    return operate(values);
  };
}

function compileComparison(node: Extract<Expression, { typename: "Compare" }>): Evaluate {
  const first = compileOperand(node.first);
  const rest = node.rest.map(({ operator, value }) => ({
    holds: COMPARISONS[operator],
    evaluate: compileOperand(value),
  }));
  return (scope) => {
    let left = first(scope);
    for (const { holds, evaluate } of rest) {
      const right = evaluate(scope);
      current.place = node;
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}
