import type { Expression } from "./ast.js";

const NUMBER_FILTERS = new Set(["abs", "count", "float", "int", "length", "round", "sum"]);

/** The type of an expression's value, where its text alone shows that it is a number or a boolean. */
export function resultType(node: Expression): "number" | "boolean" | undefined {
  switch (node.typename) {
    case "Literal":
      return typeof node.value === "number" ? "number" : typeof node.value === "boolean" ? "boolean" : undefined;
    case "Filter":
      return node.filter.name === "bool" ? "boolean" : NUMBER_FILTERS.has(node.filter.name) ? "number" : undefined;
    case "Compare":
    case "Not":
    case "Test":
      return "boolean";
    case "Sign":
      return "number";
    case "Arithmetic": {
      // `*` also repeats a text, and `%` formats one.
      const [left, right] = [resultType(node.left) === "number", resultType(node.right) === "number"];
      return (node.operator === "*" || node.operator === "%" ? left && right : left || right) ? "number" : undefined;
    }
    case "And":
    case "Or":
      return common(node.left, node.right);
    case "InlineIf":
      return node.else_ && common(node.body, node.else_);
    default:
      return undefined;
  }
}

function common(first: Expression, second: Expression): "number" | "boolean" | undefined {
  const type = resultType(first);
  return type === resultType(second) ? type : undefined;
}
