import { errorAt } from "../errors.js";
import type { Body, Expression } from "./ast.js";
import { Lexer } from "./lexer.js";
import { StatementParser } from "./statement-parser.js";

const MAX_SOURCE_CHARACTERS = 1024 * 1024;

export function parseTemplate(source: string): Body {
  return new StatementParser(lexerFor(source).readTemplate()).parse();
}

export function parseExpression(source: string): Expression {
  return new StatementParser(lexerFor(source).readExpression()).parseBareExpression();
}

/** A chain of thousands of operators has no brackets to count, yet makes a tree too deep to walk. */
export function guardNesting<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw errorAt(
      undefined,
      "limit",
      "The template goes past the nesting limit: an expression is too long. Simplify it.",
    );
  }
}

function lexerFor(source: string): Lexer {
  if (source.length <= MAX_SOURCE_CHARACTERS) return new Lexer(source);
  throw errorAt(
    undefined,
    "limit",
    "The template's source is longer than the limit of 1 MB. Pass long text in as a variable.",
  );
}
