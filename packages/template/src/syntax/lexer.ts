import { errorAt, type Place, quoted } from "../errors.js";

/** In the form that nunjucks's parser reads. */
export interface Token extends Place {
  readonly type:
    | "data"
    | "block-start"
    | "block-end"
    | "variable-start"
    | "variable-end"
    | "symbol"
    | "string"
    | "int"
    | "float"
    | "operator";
  readonly value: string;
}

const TAG_START = /\{[{%#][-+]?/g;
const RAW_START = /\s*raw\s*(-?)%\}/y;
const RAW_END = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const WHITESPACE = /\s*/y;
const TAG_END = { "block-end": /[-+]?%\}/y, "variable-end": /-?\}\}/y };
const CODE: readonly (readonly [Token["type"], RegExp])[] = [
  ["symbol", /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  ["operator", /\*\*|\/\/|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
  ["float", /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[-+]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy],
  ["int", /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9]\d*(?:_\d+)*|0+(?:_0+)*/iy],
  ["string", /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
];
const HINTS = new Map([
  ["&", ' Write "and" instead of "&&".'],
  ["!", ' Write "not" instead of "!".'],
  ["?", ' Write "a if condition else b".'],
  ["$", " Inside a tag, ${NAME} goes in quotes."],
]);

export function hasTags(source: string): boolean {
  return /\{[{%#]/.test(source);
}

/** As Jinja2 does: every line end becomes `\n`, and a final one is dropped. */
export function normaliseNewlines(source: string): string {
  const text = source.replace(/\r\n?/g, "\n");
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}

/**
 * Jinja2's lexical rules. nunjucks's own lexer departs from them in string escapes, numbers, `}}` inside a dict,
 * raw blocks, and by reading `r/2` as a regular expression.
 */
export class Lexer {
  private readonly tokens: Token[] = [];
  private readonly source: string;
  private position = 0;
  private lineno = 0;
  private lineStart = 0;
  private nextNewline: number;

  constructor(source: string) {
    this.source = normaliseNewlines(source);
    this.nextNewline = this.source.indexOf("\n");
  }

  readTemplate(): Token[] {
    for (let tag = this.match(TAG_START); tag; tag = this.match(TAG_START)) {
      const [opener] = tag;
      this.readText(tag.index, opener.endsWith("-"));
      const place = this.place();
      this.position += opener.length;
      if (opener[1] === "#") this.skipComment(place);
      else if (opener[1] === "{") this.readTag("variable-start", "variable-end", place);
      else if (!this.readRaw(place)) this.readTag("block-start", "block-end", place);
    }
    this.readText(this.source.length, false);
    return this.tokens;
  }

  /** An expression with no braces around it. */
  readExpression(): Token[] {
    while (this.skipWhitespace()) this.readCode();
    this.add("variable-end", "");
    return this.tokens;
  }

  private readText(end: number, trimEnd: boolean): void {
    const text = this.source.slice(this.position, end);
    const value = trimEnd ? text.trimEnd() : text;
    if (value) this.add("data", value);
    this.position = end;
  }

  private skipComment(place: Place): void {
    const end = this.source.indexOf("#}", this.position);
    if (end < 0) {
      throw errorAt(
        place,
        "syntax",
        'This comment is never closed. Add "#}", or put a literal "{#" in {% raw %}…{% endraw %}.',
      );
    }
    const trim = end > this.position && this.source[end - 1] === "-";
    this.position = end + 2;
    if (trim) this.skipWhitespace();
  }

  private readRaw(place: Place): boolean {
    const start = this.match(RAW_START);
    if (!start) return false;
    this.position += start[0].length;
    if (start[1]) this.skipWhitespace();
    const end = this.match(RAW_END);
    if (!end) throw errorAt(place, "syntax", "This {% raw %} is never closed. Add {% endraw %}.");
    this.readText(end.index, end[1] === "-");
    this.position += end[0].length;
    if (end[2] === "-") this.skipWhitespace();
    return true;
  }

  private readTag(start: Token["type"], end: keyof typeof TAG_END, place: Place): void {
    this.tokens.push({ type: start, value: "", ...place });
    let openBraces = 0;
    while (this.skipWhitespace()) {
      const closer = openBraces > 0 ? undefined : this.match(TAG_END[end])?.[0];
      if (closer) {
        this.add(end, closer);
        if (closer.startsWith("-")) this.skipWhitespace();
        return;
      }
      const code = this.readCode();
      if (code === "{") openBraces++;
      if (code === "}" && --openBraces < 0) break;
    }
    throw errorAt(place, "syntax", `This tag is never closed. End it with "${end === "block-end" ? "%}" : "}}"}".`);
  }

  private readCode(): string {
    for (const [type, pattern] of CODE) {
      const text = this.match(pattern)?.[0];
      if (text === undefined) continue;
      this.add(type, text);
      return text;
    }
    const [character = ""] = this.source.slice(this.position, this.position + 2);
    if (character === '"' || character === "'") {
      throw errorAt(this.place(), "syntax", `This string is never closed. End it with ${character}.`);
    }
    throw errorAt(this.place(), "syntax", `Unexpected character ${quoted(character)}.${HINTS.get(character) ?? ""}`);
  }

  /** Returns whether any source is left. */
  private skipWhitespace(): boolean {
    this.position += this.match(WHITESPACE)?.[0].length ?? 0;
    return this.position < this.source.length;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source);
  }

  private add(type: Token["type"], value: string): void {
    const { lineno, colno } = this.place();
    this.tokens.push({ type, value, lineno, colno });
    this.position += value.length;
  }

  private place(): Place {
    while (this.nextNewline >= 0 && this.nextNewline < this.position) {
      this.lineno++;
      this.lineStart = this.nextNewline + 1;
      this.nextNewline = this.source.indexOf("\n", this.lineStart);
    }
    return { lineno: this.lineno, colno: this.position - this.lineStart };
  }
}
