const KEPT_BYTES = 1024 * 1024;
const PAGE_BYTES = 16 * 1024;

export interface OutputPage {
  readonly text: string;
  /** Where the next page starts. */
  readonly cursor: number;
  /** The bytes before this page that were asked for and are no longer kept. */
  readonly dropped: number;
}

/** The last megabyte of a command's output. A cursor counts bytes from the start of all of it. */
export class OutputLog {
  #buffer: Buffer = Buffer.alloc(0);
  #used = 0;
  #total = 0;

  get length(): number {
    return this.#total;
  }

  append(chunk: Buffer): void {
    this.#total += chunk.length;
    const added = chunk.subarray(-KEPT_BYTES);
    if (this.#used + added.length > this.#buffer.length) {
      const kept = this.#buffer.subarray(Math.max(0, this.#used - KEPT_BYTES), this.#used);
      const size = Math.min(2 * KEPT_BYTES, 2 * (kept.length + added.length));
      if (size > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(size);
      this.#used = kept.copy(this.#buffer);
    }
    this.#used += added.copy(this.#buffer, this.#used);
  }

  /** A page never ends inside a character, unless the output itself does and `ended` is set. */
  read(cursor: number, ended: boolean): OutputPage {
    const start = Math.min(this.#total, Math.max(cursor, this.#total - KEPT_BYTES));
    const rest = this.#buffer.subarray(this.#used - (this.#total - start), this.#used);
    const page = ended && rest.length <= PAGE_BYTES ? rest : wholeCharacters(rest.subarray(0, PAGE_BYTES));
    return { text: page.toString(), cursor: start + page.length, dropped: Math.max(0, start - cursor) };
  }
}

function wholeCharacters(bytes: Buffer): Buffer {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    // A first byte starts with as many ones as its character has bytes; the others start with one.
    const ones = Math.clz32(~((bytes[bytes.length - back] as number) << 24));
    if (ones !== 1) return ones > back ? bytes.subarray(0, -back) : bytes;
  }
  return bytes;
}
