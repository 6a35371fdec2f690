import { didYouMean } from "../closest-name.js";
import { errorAt, type Place, quoted } from "../errors.js";
import {
  type Body,
  type Expression,
  type FilterCall,
  type Macro,
  type Parameter,
  placeOf,
  type Statement,
  type Target,
} from "./ast.js";
import { ExpressionParser } from "./expression-parser.js";
import type { Token } from "./lexer.js";
import { readLiteral } from "./literals.js";

const BLOCK_TAGS = ["if", "for", "set", "macro", "call", "filter", "with", "raw"];
const CLOSING_TAGS = ["elif", "else", ...BLOCK_TAGS.map((tag) => `end${tag}`)];
const FILE_TAGS = ["include", "import", "from", "extends", "block"];

/** nunjucks walks the text and tags, and parses `if`. The other tags have forms in Jinja2 that it lacks. */
export class StatementParser extends ExpressionParser {
  private readonly openTags: Token[] = [];
  private atStartOfPrint = false;

  parseBareExpression(): Expression {
    const expression = this.parseTuple();
    this.advanceAfterVariableEnd();
    return expression;
  }

  /** nunjucks calls this for a whole `{{ }}` too, which in Jinja2 may hold a tuple with no brackets. */
  override parseExpression(): Expression {
    if (!this.atStartOfPrint) return super.parseExpression();
    this.atStartOfPrint = false;
    return this.parseTuple();
  }

  override nextToken(): Token | null {
    const token = super.nextToken();
    if (token) this.atStartOfPrint = token.type === "variable-start";
    return token;
  }

  override parseUntilBlocks(...names: string[]): Body {
    // nunjucks also takes "elseif", which Jinja2 does not.
    const body = this.nested(() => super.parseUntilBlocks(...names.filter((name) => name !== "elseif")));
    if (this.peekToken()) return body;
    const open = this.openTags.at(-1);
    throw errorAt(open, "syntax", `This {% ${open?.value} %} is never closed. Add {% end${open?.value} %}.`);
  }

  override parseStatement(): Statement | null {
    const tag = this.peek();
    if (tag.type !== "symbol") return this.unexpected("the name of a tag, such as if, for or set");
    if (this.breakOnBlocks?.includes(tag.value)) return null;
    this.openTags.push(tag);
    const statement = tag.value === "if" ? this.parseIf() : this.parseTag(this.take());
    this.openTags.pop();
    return statement;
  }

  private parseTag(tag: Token): Statement {
    const place = placeOf(tag);
    switch (tag.value) {
      case "for":
        return this.parseLoop(place);
      case "set":
        return this.parseAssignment(place);
      case "macro":
        return this.parseMacroNamed(this.expectName().value, place);
      case "call":
        return this.parseCallBlock(place);
      case "with":
        return this.parseWith(place);
      case "filter": {
        const filters = [this.parseFilterCall(), ...this.parseFilterChain()];
        return { typename: "Capture", ...place, target: undefined, filters, body: this.parseBlockBody("endfilter") };
      }
      case "do": {
        const value = this.parseTuple();
        this.advanceAfterBlockEnd("do");
        return { typename: "Do", ...place, value };
      }
      default:
        throw errorAt(tag, "syntax", this.explainUnknownTag(tag.value));
    }
  }

  private explainUnknownTag(name: string): string {
    if (FILE_TAGS.includes(name))
      return `{% ${name} %} is not supported: a template cannot use other files. Use a macro.`;
    if (name === "break" || name === "continue")
      return `There is no {% ${name} %}. Filter the loop: {% for x in items if … %}.`;
    if (name === "raw") return "{% raw %} takes no arguments.";
    if (!CLOSING_TAGS.includes(name)) {
      const meant = name === "elseif" ? "elif" : name;
      return `Unknown tag ${quoted(name)}.${didYouMean(meant, [...BLOCK_TAGS, ...CLOSING_TAGS])}`;
    }
    const open = this.openTags.at(-2);
    if (!open) return `Unexpected {% ${name} %}: no block is open here.`;
    return `Unexpected {% ${name} %}: the {% ${open.value} %} on line ${open.lineno + 1} needs {% end${open.value} %} first.`;
  }

  /** From the end of the opening tag to the end of the closing one. */
  private parseBlockBody(closer: string): Body {
    this.advanceAfterBlockEnd(closer);
    const body = this.parseUntilBlocks(closer);
    this.advanceAfterBlockEnd();
    return body;
  }

  private parseLoop(place: Place): Statement {
    const target = this.parseTargets(false);
    if (!this.skipSymbol("in")) this.unexpected('"in"');
    const items = this.parseTuple(() => this.parseOr());
    const cond = this.skipSymbol("if") ? this.parseExpression() : undefined;
    const recursive = this.skipSymbol("recursive");
    this.advanceAfterBlockEnd("for");
    const body = this.parseUntilBlocks("else", "endfor");
    const else_ = this.skipSymbol("else") ? this.parseBlockBody("endfor") : undefined;
    if (!else_) this.advanceAfterBlockEnd();
    return { typename: "For", ...place, target, items, cond, recursive, body, else_ };
  }

  private parseAssignment(place: Place): Statement {
    const target = this.parseTargets(true);
    if (!this.skipOperator("=")) {
      return {
        typename: "Capture",
        ...place,
        target,
        filters: this.parseFilterChain(),
        body: this.parseBlockBody("endset"),
      };
    }
    const value = this.parseTuple();
    this.advanceAfterBlockEnd("set");
    return { typename: "Set", ...place, target, value };
  }

  private parseFilterChain(): FilterCall[] {
    const filters: FilterCall[] = [];
    while (this.skipOperator("|")) filters.push(this.parseFilterCall());
    return filters;
  }

  private parseWith(place: Place): Statement {
    const bindings: [Target, Expression][] = [];
    while (this.peek().type !== "block-end") {
      if (bindings.length > 0) this.expectOperator(",");
      const target = this.parseTargets(false);
      this.expectOperator("=");
      bindings.push([target, this.parseExpression()]);
    }
    return { typename: "With", ...place, bindings, body: this.parseBlockBody("endwith") };
  }

  private parseTargets(allowField: boolean): Target {
    const first = this.parseTarget(allowField);
    const targets = [first];
    while (this.skipOperator(",")) targets.push(this.parseTarget(allowField));
    return targets.length === 1 ? first : { typename: "Unpack", ...placeOf(first), targets };
  }

  private parseTarget(allowField: boolean): Target {
    if (this.skipOperator("(")) {
      const inner = this.nested(() => this.parseTargets(false));
      this.expectOperator(")");
      return inner;
    }
    if (readLiteral(this.peek())) this.unexpected("a name to assign to");
    const name = this.expectName();
    const field = allowField && this.skipOperator(".") ? this.expectName().value : undefined;
    return { typename: "Name", ...placeOf(name), name: name.value, field };
  }

  private parseMacroNamed(name: string, place: Place): Macro {
    return {
      typename: "Macro",
      ...place,
      name,
      parameters: this.parseParameters(),
      body: this.parseBlockBody("endmacro"),
    };
  }

  private parseCallBlock(place: Place): Statement {
    const parameters = this.isAt("(") ? this.parseParameters() : [];
    const call = this.parseExpression();
    if (call.typename !== "Call")
      throw errorAt(call, "syntax", "{% call %} needs a call of a macro: {% call name() %}.");
    const caller: Macro = {
      typename: "Macro",
      ...place,
      name: "caller",
      parameters,
      body: this.parseBlockBody("endcall"),
    };
    return { typename: "CallBlock", ...place, call, caller };
  }

  private parseParameters(): Parameter[] {
    this.expectOperator("(");
    return this.parseSeparated(")", () => ({
      name: this.expectName().value,
      fallback: this.skipOperator("=") ? this.parseExpression() : undefined,
    }));
  }
}
