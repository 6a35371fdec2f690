import { isUtf8 } from "node:buffer";
import { toolError } from "../tools/tool.js";

export interface Line {
  /** As `read_file` shows it. */
  readonly text: string;
  /** One byte to a character, so that a line that is kept stays the same in any encoding. */
  readonly bytes: string;
  readonly end: string;
}

const BOM = "\xEF\xBB\xBF";

/** A file's lines, and the format in which a patch must write it back. */
export class TextFile {
  readonly lines: readonly Line[];
  readonly #bom: string;
  readonly #isUtf8: boolean;
  readonly #usualEnd: string;

  constructor(
    private readonly path: string,
    content: Buffer,
  ) {
    if (isUtf16(content)) throw this.#refusal("is in UTF-16, which a patch cannot write");
    const whole = content.toString("latin1");
    this.#bom = whole.startsWith(BOM) ? BOM : "";
    this.#isUtf8 = isUtf8(content);
    this.lines = splitLines(whole.slice(this.#bom.length));
    const crlf = this.lines.filter(({ end }) => end === "\r\n").length;
    this.#usualEnd = crlf * 2 >= Math.max(1, this.lines.length - 1) ? "\r\n" : "\n";
  }

  /** The bytes do not say which other encoding a file has, so only ASCII is safe to add to one. */
  newLine(text: string): Line {
    const [foreign] = (!this.#isUtf8 && /\P{ASCII}/u.exec(text)) || [];
    if (foreign) throw this.#refusal(`is not in UTF-8, so a patch can add only ASCII to it, and "${foreign}" is not`);
    return { text, bytes: Buffer.from(text).toString("latin1"), end: this.#usualEnd };
  }

  toBytes(lines: readonly Line[], endsInNewline: boolean): Buffer {
    const texts = lines.map(
      ({ bytes, end }, index) => bytes + (!endsInNewline && index === lines.length - 1 ? "" : end || this.#usualEnd),
    );
    return Buffer.from(this.#bom + texts.join(""), "latin1");
  }

  #refusal(problem: string): Error {
    return toolError(
      `${this.path} ${problem}. No file was changed. Edit it with a command that keeps its encoding, such as one that uses iconv.`,
    );
  }
}

/** By its byte order mark. */
export function isUtf16(content: Buffer): boolean {
  return ["fffe", "feff"].includes(content.toString("hex", 0, 2));
}

function splitLines(whole: string): Line[] {
  return (whole === "" ? [] : whole.split(/(?<=\n)/)).map((line) => {
    const end = line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
    const bytes = line.slice(0, line.length - end.length);
    return { text: /\P{ASCII}/u.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes, bytes, end };
  });
}
