/// <reference path="./nunjucks.d.ts" />
// Only the parser is loaded. nunjucks's compiler pastes names into generated code, so it must never run.
import nunjucks from "nunjucks/src/parser.js";
import { errorAt, quoted } from "../errors.js";
import type { Token } from "./lexer.js";

const MAX_NESTING = 100;

/** nunjucks's parser, reading our tokens and raising our errors. */
export class TokenReader extends nunjucks.Parser {
  private readonly end: Token;
  private depth = 0;

  constructor(tokens: readonly Token[]) {
    let next = 0;
    super({ nextToken: () => tokens[next++] ?? null, tags: { VARIABLE_START: "{{" } });
    this.end = { lineno: 0, colno: 0, ...tokens.at(-1), type: "variable-end", value: "" };
  }

  override error(message: string): Error {
    return errorAt(this.peek(), "syntax", message);
  }

  override advanceAfterVariableEnd(): void {
    this.expectType("variable-end", "an operator or the end of the expression");
  }

  /** With no name, the tag's own name has yet to be read. */
  override advanceAfterBlockEnd(name?: string): void {
    if (!name) this.expectName();
    this.expectType("block-end", '"%}"');
  }

  protected peek(): Token {
    return this.peekToken() ?? this.end;
  }

  protected take(): Token {
    return this.nextToken() ?? this.end;
  }

  protected isAt(operator: string): boolean {
    const token = this.peek();
    return token.type === "operator" && token.value === operator;
  }

  protected skipOperator(operator: string): boolean {
    return this.skipValue("operator", operator);
  }

  protected expectOperator(operator: string): void {
    if (!this.skipOperator(operator)) this.unexpected(`"${operator}"`);
  }

  protected expectName(): Token {
    return this.expectType("symbol", "a name");
  }

  protected expectType(type: Token["type"], description: string): Token {
    return this.peek().type === type ? this.take() : this.unexpected(description);
  }

  protected unexpected(wanted: string): never {
    const { type, value } = this.peek();
    const found = value === "" ? "nothing more" : type === "string" ? "a string" : quoted(value);
    const hint = value === "=" ? ' To compare, write "==".' : value === "|" ? ' Write "or" instead of "||".' : "";
    return this.fail(`Expected ${wanted}, but found ${found}.${hint}`);
  }

  /** Items with commas between them, and perhaps after the last, up to and including `closer`. */
  protected parseSeparated<T>(closer: string, parseItem: () => T): T[] {
    const items: T[] = [];
    while (!this.skipOperator(closer)) {
      items.push(parseItem());
      if (!this.skipOperator(",") && !this.isAt(closer)) this.unexpected(`"," or "${closer}"`);
    }
    return items;
  }

  protected nested<T>(parse: () => T): T {
    if (++this.depth > MAX_NESTING) {
      throw errorAt(
        this.peek(),
        "limit",
        `The template is nested past the limit of ${MAX_NESTING} levels. Simplify it.`,
      );
    }
    const result = parse();
    this.depth--;
    return result;
  }
}
