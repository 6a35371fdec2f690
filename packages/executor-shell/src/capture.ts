import type { Readable } from "node:stream";

const TAIL_BYTES = 2048;

/** Reads a stream of any length to its end, and keeps only its start and its last few lines. */
export class Capture {
  readonly ended: Promise<void>;
  readonly #head: Buffer[] = [];
  #tail: Buffer = Buffer.alloc(0);
  #total = 0;

  constructor(
    stream: Readable,
    private readonly maxBytes: number,
  ) {
    stream.on("data", (chunk: Buffer) => {
      if (this.#total < maxBytes) this.#head.push(chunk.subarray(0, maxBytes - this.#total));
      this.#total += chunk.length;
      this.#tail = Buffer.concat([this.#tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    });
    this.ended = new Promise((resolve) => stream.once("end", resolve).once("close", resolve));
  }

  get overflowed(): boolean {
    return this.#total > this.maxBytes;
  }

  /** Bytes that are not UTF-8 read as U+FFFD. */
  get head(): string {
    return Buffer.concat(this.#head).toString();
  }

  get tail(): string {
    return this.#tail.toString();
  }
}

/** Never cuts a character in two. */
export function firstCharacters(text: string, count: number): string {
  return text.length <= count
    ? text
    : Array.from(text.slice(0, count * 2))
        .slice(0, count)
        .join("");
}
