import { type Line, printable, renderLine, UNPRINTABLE, unicodeEscape } from "./line.js";

/** The only way to stdout and stderr. Whatever text it is given, no control sequence gets through. */
export class Output {
  /** Whether it is a terminal that can be redrawn. */
  readonly isTerminal: boolean;
  /** Why writing failed. A reader that has left, as `head` does, is no failure. */
  failure: Error | undefined;
  readonly #colour: boolean;
  #footer = "";

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.isTerminal = stream.isTTY === true && process.env.TERM !== "dumb";
    this.#colour = this.isTerminal && !process.env.NO_COLOR;
    stream.on("error", (error: NodeJS.ErrnoException): void => {
      if (error.code !== "EPIPE") this.failure ??= error;
    });
  }

  get columns(): number {
    return this.stream.columns || 80;
  }

  get rows(): number {
    return this.stream.rows || 24;
  }

  /** Exactly one line: a line break in a part becomes a space. */
  line(...parts: Line): void {
    this.lines([parts]);
  }

  lines(lines: readonly Line[]): void {
    this.#write(lines.map((line) => `${renderLine(line, this.#colour)}\n`).join(""));
  }

  /** Keeps the text's line breaks. */
  text(text: string, indent = ""): void {
    this.lines(text.split(/\r?\n/).map((line) => [indent, line]));
  }

  /** Part of a text, which need not end its line. */
  piece(text: string): void {
    this.#write(text.split(/\r?\n/).map(printable).join("\n"));
  }

  json(value: unknown): void {
    const escaped = JSON.stringify(value, null, 2).replace(UNPRINTABLE, (found) =>
      found === "\n" ? found : unicodeEscape(found),
    );
    this.#write(`${escaped}\n`);
  }

  /** On a terminal, lines that stay below all others until they are replaced. The cursor rests after `prompt`. */
  setFooter(lines: readonly Line[], prompt: Line = []): void {
    if (!this.isTerminal) return;
    const erase = this.#erase();
    // With wrapping off each takes one row, however wide its characters are.
    const text = [...lines, prompt].map((line) => renderLine(line, this.#colour)).join("\n");
    this.#footer = text && `\x1b[?7l${text}\x1b[?7h`;
    if (erase || this.#footer) this.stream.write(erase + this.#footer);
  }

  /** Resolves once a pipe has taken everything. */
  flush(): Promise<void> {
    return new Promise((resolve) => this.stream.write("", () => setImmediate(resolve)));
  }

  #write(text: string): void {
    if (text) this.stream.write(this.#erase() + text + this.#footer);
  }

  #erase(): string {
    const rows = this.#footer.split("\n").length - 1;
    return this.#footer && `\r${rows > 0 ? `\x1b[${rows}A` : ""}\x1b[J`;
  }
}

/** For results. */
export const stdout: Output = new Output(process.stdout);
/** For progress, logs and errors. */
export const stderr: Output = new Output(process.stderr);
