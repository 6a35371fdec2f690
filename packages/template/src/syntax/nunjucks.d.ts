// The part of nunjucks's parser that we build on. It publishes no types for it; the version is pinned.
declare module "nunjucks/src/parser.js" {
  type Token = import("./lexer.js").Token;
  type Body = import("./ast.js").Body;
  type Expression = import("./ast.js").Expression;
  type Statement = import("./ast.js").Statement;

  class Parser {
    constructor(tokens: { nextToken(): Token | null; tags: { VARIABLE_START: string } });
    breakOnBlocks: string[] | null;
    nextToken(): Token | null;
    peekToken(): Token | null;
    pushToken(token: Token): void;
    skipValue(type: Token["type"], value: string): boolean;
    skipSymbol(name: string): boolean;
    error(message: string): Error;
    fail(message: string): never;
    advanceAfterBlockEnd(name?: string): void;
    advanceAfterVariableEnd(): void;
    parse(): Body;
    parseUntilBlocks(...names: string[]): Body;
    parseStatement(): Statement | null;
    parseIf(): Statement;
    parseExpression(): Expression;
    parseInlineIf(): Expression;
    /** Goes on to `and`, then `not`, then `parseIn`. */
    parseOr(): Expression;
    parseNot(): Expression;
    parseIn(): Expression;
  }

  const parser: { Parser: typeof Parser };
  export default parser;
}
