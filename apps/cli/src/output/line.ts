export type Tone = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Colour is kept apart from text until the last moment, so that all text can be made harmless in one place. */
export type Part = string | { readonly tone: Tone; readonly text: string };
export type Line = readonly Part[];

/** Control characters, and those that reorder the text around them. */
export const UNPRINTABLE: RegExp = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

const CODES: Readonly<Record<Tone, number>> = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function paint(tone: Tone, text: string): Part {
  return { tone, text };
}

export function textOf(part: Part): string {
  return typeof part === "string" ? part : part.text;
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line that a terminal shows and does not obey. */
export function printable(text: string): string {
  return text.replace(/\r?\n|\t/g, " ").replace(UNPRINTABLE, unicodeEscape);
}

export function renderLine(line: Line, colour: boolean): string {
  return line
    .map((part) => {
      const text = printable(textOf(part));
      return colour && text && typeof part !== "string" ? `\x1b[${CODES[part.tone]}m${text}\x1b[0m` : text;
    })
    .join("");
}
