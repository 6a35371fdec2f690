import { errorAt } from "../errors.js";
import {
  type Argument,
  type ArithmeticOperator,
  type ComparisonOperator,
  type Expression,
  type FilterCall,
  placeOf,
} from "./ast.js";
import { decodeString, readLiteral } from "./literals.js";
import { TokenReader } from "./token-reader.js";

const COMPARISONS: readonly ComparisonOperator[] = ["==", "!=", "<", "<=", ">", ">="];
const WORDS_AFTER_A_TEST = new Set(["else", "or", "and", "if", "is", "recursive"]);

/** nunjucks parses `or`, `and` and `not`. Below them its precedence is JavaScript's, so Jinja2's takes over. */
export class ExpressionParser extends TokenReader {
  override parseExpression(): Expression {
    return this.nested(() => super.parseExpression());
  }

  override parseInlineIf(): Expression {
    let body = this.parseOr();
    while (this.skipSymbol("if")) {
      const cond = this.parseOr();
      const else_ = this.skipSymbol("else") ? this.parseInlineIf() : undefined;
      body = { typename: "InlineIf", ...placeOf(body), cond, body, else_ };
    }
    return body;
  }

  override parseIn(): Expression {
    const first = this.parseSum();
    const rest: { operator: ComparisonOperator; value: Expression }[] = [];
    for (let operator = this.takeComparison(); operator; operator = this.takeComparison()) {
      rest.push({ operator, value: this.parseSum() });
    }
    return rest.length === 0 ? first : { typename: "Compare", ...placeOf(first), first, rest };
  }

  /** One expression, or several with commas and no brackets. */
  protected parseTuple(parseItem: () => Expression = () => this.parseExpression()): Expression {
    const first = parseItem();
    if (!this.isAt(",")) return first;
    const items = [first];
    while (this.skipOperator(",") && !this.isAt(")") && !this.peek().type.endsWith("-end")) items.push(parseItem());
    return { typename: "List", ...placeOf(first), items, isTuple: true };
  }

  protected parseFilterCall(): FilterCall {
    const name = this.expectType("symbol", "the name of a filter");
    return { ...placeOf(name), name: name.value, args: this.isAt("(") ? this.parseArguments() : [] };
  }

  private takeComparison(): ComparisonOperator | undefined {
    if (this.skipSymbol("in")) return "in";
    if (this.skipSymbol("not")) return this.skipSymbol("in") ? "not in" : this.unexpected('"in"');
    return this.takeOperator(COMPARISONS);
  }

  private takeOperator<T extends string>(operators: readonly T[]): T | undefined {
    const operator = operators.find((candidate) => this.isAt(candidate));
    if (operator) this.take();
    return operator;
  }

  private parseSum(): Expression {
    return this.parseArithmetic(["+", "-"], () => {
      const first = this.parseProduct();
      const items = [first];
      while (this.skipOperator("~")) items.push(this.parseProduct());
      return items.length === 1 ? first : { typename: "Concat", ...placeOf(first), items };
    });
  }

  private parseProduct(): Expression {
    return this.parseArithmetic(["*", "/", "//", "%"], () =>
      this.parseArithmetic(["**"], () => this.parseFiltersAndTests(this.parseSigned())),
    );
  }

  private parseArithmetic(operators: readonly ArithmeticOperator[], parseOperand: () => Expression): Expression {
    let left = parseOperand();
    for (;;) {
      const token = this.peek();
      const operator = this.takeOperator(operators);
      if (!operator) return left;
      left = { typename: "Arithmetic", ...placeOf(token), operator, left, right: parseOperand() };
    }
  }

  private parseSigned(): Expression {
    const token = this.peek();
    const sign = this.takeOperator(["-", "+"]);
    if (!sign) return this.parseSuffixes(this.parseAtom());
    return {
      typename: "Sign",
      ...placeOf(token),
      negative: sign === "-",
      target: this.nested(() => this.parseSigned()),
    };
  }

  private parseAtom(): Expression {
    const place = placeOf(this.peek());
    if (this.peek().type === "string") {
      let [value, inRegex] = ["", ""];
      while (this.peek().type === "string") {
        inRegex += decodeString(this.peek(), /^\\[1-9b]/);
        value += decodeString(this.take());
      }
      return { typename: "Literal", ...place, value, inRegex };
    }
    const literal = readLiteral(this.peek());
    if (literal || this.peek().type === "symbol") {
      const { value } = this.take();
      return literal ?? { typename: "Symbol", ...place, value };
    }
    if (this.skipOperator("[")) {
      return {
        typename: "List",
        ...place,
        items: this.parseSeparated("]", () => this.parseExpression()),
        isTuple: false,
      };
    }
    if (this.skipOperator("{"))
      return { typename: "Dict", ...place, pairs: this.parseSeparated("}", () => this.parsePair()) };
    if (!this.skipOperator("(")) return this.unexpected("a value");
    const inner: Expression = this.isAt(")")
      ? { typename: "List", ...place, items: [], isTuple: true }
      : this.parseTuple();
    this.expectOperator(")");
    return inner;
  }

  private parsePair(): [Expression, Expression] {
    const key = this.parseExpression();
    this.expectOperator(":");
    return [key, this.parseExpression()];
  }

  private parseSuffixes(start: Expression): Expression {
    let target = start;
    for (;;) {
      const place = placeOf(target);
      if (this.skipOperator(".")) target = { typename: "Lookup", ...place, target, key: this.parseFieldName() };
      else if (this.skipOperator("[")) target = this.parseSubscript(target);
      else if (this.isAt("(")) target = { typename: "Call", ...place, callee: target, args: this.parseArguments() };
      else return target;
    }
  }

  private parseFieldName(): Expression {
    const token = this.peek().type === "int" ? this.take() : this.expectType("symbol", 'a name after "."');
    const value = token.type === "int" ? Number(token.value.replaceAll("_", "")) : token.value;
    return { typename: "Literal", ...placeOf(token), value };
  }

  private parseSubscript(target: Expression): Expression {
    const parseBound = (): Expression | undefined =>
      this.isAt(":") || this.isAt("]") ? undefined : this.parseExpression();
    const key = this.isAt(":") ? undefined : this.parseTuple();
    const bounds = [key];
    while (bounds.length < 3 && this.skipOperator(":")) bounds.push(parseBound());
    this.expectOperator("]");
    if (key && bounds.length === 1) return { typename: "Lookup", ...placeOf(target), target, key };
    return { typename: "Slice", ...placeOf(target), target, bounds };
  }

  private parseFiltersAndTests(start: Expression): Expression {
    let target = start;
    for (;;) {
      const place = placeOf(target);
      if (this.skipOperator("|")) target = { typename: "Filter", ...place, target, filter: this.parseFilterCall() };
      else if (this.skipSymbol("is")) target = this.parseTest(target);
      else return target;
    }
  }

  private parseTest(target: Expression): Expression {
    const negated = this.skipSymbol("not");
    const name = this.expectType("symbol", "the name of a test");
    const test = { ...placeOf(name), name: name.value, args: this.parseTestArguments() };
    const node: Expression = { typename: "Test", ...placeOf(target), target, test };
    return negated ? { typename: "Not", ...placeOf(target), target: node } : node;
  }

  /** A test's one argument needs no brackets: `n is divisibleby 3`. */
  private parseTestArguments(): Argument[] {
    if (this.isAt("(")) return this.parseArguments();
    const { type, value } = this.peek();
    const isAtom = type === "symbol" ? !WORDS_AFTER_A_TEST.has(value) : ["string", "int", "float"].includes(type);
    if (!isAtom && !this.isAt("[") && !this.isAt("{")) return [];
    return [{ name: undefined, value: this.parseSuffixes(this.parseAtom()) }];
  }

  private parseArguments(): Argument[] {
    this.expectOperator("(");
    let sawName = false;
    return this.parseSeparated(")", (): Argument => {
      const spread = this.takeOperator(["*", "**"]);
      const value = this.parseExpression();
      if (spread) return { name: spread, value };
      if (value.typename === "Symbol" && this.skipOperator("=")) {
        sawName = true;
        return { name: value.value, value: this.parseExpression() };
      }
      if (sawName) throw errorAt(value, "syntax", "An argument without a name must come before the named ones.");
      return { name: undefined, value };
    });
  }
}
