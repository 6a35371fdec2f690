// A condition's `and`, `or` and `not` follow Kleene's three-valued logic, as SQL's do.
import { current } from "../rendering.js";
import type { Expression } from "../syntax/ast.js";
import { isTruthy } from "../values/value.js";
import { compileExpression } from "./expressions.js";
import type { Scope } from "./scope.js";

/** Unknown is thrown: it is whatever the caller's `isUnknown` recognises. */
type Decide = (scope: Scope) => boolean;

export function compileLogic(node: Expression, isNegated = false): Decide {
  if (node.typename === "Not") {
    const target = compileLogic(node.target, !isNegated);
    return (scope) => !target(scope);
  }
  if (node.typename === "InlineIf" && node.else_) {
    const cond = compileLogic(node.cond);
    const [body, otherwise] = [compileLogic(node.body, isNegated), compileLogic(node.else_, isNegated)];
    return (scope) => (cond(scope) ? body(scope) : otherwise(scope));
  }
  if (node.typename !== "And" && node.typename !== "Or") {
    const evaluate = compileExpression(node);
    return (scope) => isTruthy(evaluate(scope));
  }
  const [left, right] = [compileLogic(node.left, isNegated), compileLogic(node.right, isNegated)];
  const decisive = node.typename === "Or";
  // In `a and b`, `a` often guards `b`, and with `a` unknown no value of `b` could make the condition hold.
  const leftMayGuard = decisive === isNegated;
  return (scope) => {
    try {
      if (left(scope) === decisive) return decisive;
    } catch (unknown) {
      if (!recover(unknown)) throw unknown;
      try {
        if (right(scope) === decisive) return decisive;
      } catch (thrown) {
        if (!recover(thrown) && !leftMayGuard) throw thrown;
      }
      throw unknown;
    }
    return right(scope);
  };
}

function recover(thrown: unknown): boolean {
  if (!current.options.isUnknown?.(thrown)) return false;
  current.inCallback = false;
  return true;
}
