import { splitEnvText } from "../env.js";
import type { Place } from "../errors.js";
import { charge, current } from "../rendering.js";
import { type Body, type Expression, type If, literalText, type Statement, valuesOf } from "../syntax/ast.js";
import { deciding, masked } from "../values/mask.js";
import { toText } from "../values/printing.js";
import { isTruthy, type Value } from "../values/value.js";
import { compileCall, compileFilter } from "./calls.js";
import { compileExpression, sizeOf } from "./expressions.js";
import { compileLoop } from "./loops.js";
import { compileMacro } from "./macros.js";
import { expandedPieces, Output } from "./output.js";
import { Scope } from "./scope.js";

export type Write = (scope: Scope, output: Output) => void;

export function compileBody(body: Body): Write {
  const statements = body.children.map(compileStatement);
  return (scope, output) => {
    charge(statements.length + 1);
    for (const write of statements) write(scope, output);
  };
}

export function compileText(text: string, place: Place): Write {
  const envText = splitEnvText(text);
  return (_scope, output) => {
    current.place = place;
    const pieces = envText && expandedPieces(envText, "author", "env");
    if (pieces) for (const piece of pieces) output.writeText(piece.text, piece.mark);
    else output.writeText(text);
  };
}

function compileStatement(node: Statement): Write {
  switch (node.typename) {
    case "NodeList":
      return compileBody(node);
    case "Output": {
      const [child] = node.children;
      return child.typename === "TemplateData" ? compileText(child.value, child) : compilePrint(child);
    }
    case "If":
      return compileIf(node);
    case "For":
      return compileLoop(node);
    case "Set": {
      const evaluate = compileExpression(node.value);
      return (scope) => scope.assign(node.target, evaluate(scope));
    }
    case "Do":
      return compileExpression(node.value);
    case "Capture":
      return compileCapture(node);
    case "With": {
      const bindings = node.bindings.map(([target, value]) => ({ target, evaluate: compileExpression(value) }));
      const body = compileBody(node.body);
      return (scope, output) => {
        const inner = new Scope(scope);
        for (const { target, evaluate } of bindings) inner.assign(target, evaluate(scope));
        body(inner, output);
      };
    }
    case "Macro": {
      const makeMacro = compileMacro(node);
      return (scope) => scope.set(node.name, makeMacro(scope));
    }
    case "CallBlock": {
      const call = compileCall(node.call, compileMacro(node.caller));
      const cost = sizeOf(node.call);
      return (scope, output) => {
        charge(cost);
        output.writeValue(call(scope));
      };
    }
  }
}

function compilePrint(node: Expression): Write {
  const evaluate = compileExpression(node);
  const isComma = isOptionalComma(node);
  return (scope, output) => {
    const value = masked(evaluate(scope));
    if (isComma && current.options.escape === "json") output.writeText(toText(value));
    else output.writeValue(value);
  };
}

/** `{{ "," if not loop.last }}` is how people separate JSON items; it is not a string to put in quotes. */
function isOptionalComma(node: Expression): boolean {
  if (node.typename !== "InlineIf") return false;
  const branches = [literalText(node.body), node.else_ ? literalText(node.else_) : ""];
  return branches.every((text) => text !== undefined && /^(?:, *)?$/.test(text)) && branches.some(Boolean);
}

function compileIf(node: If): Write {
  const condition = deciding(compileExpression(node.cond));
  const body = compileBody(node.body);
  const otherwise = node.else_ && compileStatement(node.else_);
  return (scope, output) => (isTruthy(condition(scope)) ? body(scope, output) : otherwise?.(scope, output));
}

function compileCapture(node: Extract<Statement, { typename: "Capture" }>): Write {
  const filters = node.filters.map((filter) => compileFilter(filter));
  const cost = node.filters
    .flatMap((filter) => valuesOf(filter.args))
    .reduce((sum, arg) => sum + sizeOf(arg), filters.length);
  const body = compileBody(node.body);
  return (scope, output) => {
    charge(cost);
    const inner = new Output();
    body(new Scope(scope), inner);
    const value = filters.reduce<Value>((text, apply) => apply(text, scope), inner.capture());
    current.place = node;
    if (node.target) scope.assign(node.target, value);
    else output.writeValue(value);
  };
}
