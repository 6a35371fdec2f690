const START = "\x1b[200~";
const END = "\x1b[201~";

export interface Typed {
  readonly text: string;
  readonly isPaste: boolean;
}

/** Tells keys from pastes, by the marks that a terminal puts around a paste. A mark may be split between reads. */
export class PasteSplitter {
  #rest = "";
  #paste: string | undefined;

  split(chunk: string): Typed[] {
    const found: Typed[] = [];
    this.#rest += chunk;
    for (;;) {
      const mark = this.#paste === undefined ? START : END;
      const at = this.#rest.indexOf(mark);
      const text = this.#rest.slice(0, at >= 0 ? at : this.#rest.length - partAtEnd(this.#rest, mark));
      this.#rest = this.#rest.slice(at >= 0 ? at + mark.length : text.length);
      if (this.#paste !== undefined) this.#paste += text;
      else if (text) found.push({ text, isPaste: false });
      if (at < 0) return found;
      if (this.#paste !== undefined) found.push({ text: this.#paste, isPaste: true });
      this.#paste = this.#paste === undefined ? "" : undefined;
    }
  }
}

/** How much of the mark's start the text ends with. */
function partAtEnd(text: string, mark: string): number {
  let length = mark.length - 1;
  while (length > 0 && !text.endsWith(mark.slice(0, length))) length--;
  return length;
}
