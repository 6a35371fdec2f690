import { posix } from "node:path";
import { readWords, type Word } from "./simple-command.js";

export const BASH_PREFIX = "bash:";

export interface CommandPattern {
  /** Without a last `*`. None for `bash:*`. */
  readonly words: readonly Word[];
  /** Whether a last `*` takes any further words. */
  readonly isOpen: boolean;
}

/** The `bash:` patterns in a list. */
export function commandPatterns(patterns: readonly string[]): (CommandPattern & { readonly written: string })[] {
  return patterns.flatMap((written) => {
    const reading = written.startsWith(BASH_PREFIX) ? readWords(written.slice(BASH_PREFIX.length)) : undefined;
    return !reading || reading.refusal !== undefined ? [] : { ...toPattern(reading.words), written };
  });
}

export function toPattern(words: readonly Word[]): CommandPattern {
  const isOpen = words.at(-1)?.source === "*";
  return { words: isOpen ? words.slice(0, -1) : words, isOpen };
}

export function namesTool(pattern: string, name: string): boolean {
  return !pattern.startsWith(BASH_PREFIX) && fits(pattern.split("*"), name);
}

/** Strict: a word that bash may expand fits only a last `*`, since nobody knows what it becomes. */
export function allowsCommand({ words: wanted, isOpen }: CommandPattern, words: readonly Word[]): boolean {
  if (!isOpen && words.length !== wanted.length) return false;
  return wanted.every(({ parts }, index) => {
    const word = words[index];
    if (!word || word.expanding || !fits(parts, word.text)) return false;
    if (parts.length === 1) return true;
    // A `*` stands for a name: it neither turns the word into an option, nor climbs out of a folder.
    return !(parts[0] === "" && word.text.startsWith("-")) && !/(^|[/=])\.\.(\/|$)/.test(word.text);
  });
}

/** Loose: the program may be in any folder, and options may come between the pattern's words. */
export function deniesCommand({ words: wanted, isOpen }: CommandPattern, words: readonly string[]): boolean {
  const [program, ...rest] = wanted;
  if (!program) return isOpen;
  const name = words[0] ?? "";
  const base = posix.basename(program.parts.join("\0")).split("\0");
  if (!fits(program.parts, name) && !(base.join("") !== "" && fits(base, posix.basename(name)))) return false;
  let at = 1;
  for (const { parts, text } of rest) {
    const mayPass = (): boolean => [text, words[at], words[at - 1]].some((word) => word?.startsWith("-"));
    while (at < words.length && !fits(parts, words[at] ?? "") && mayPass()) at++;
    if (at === words.length || !fits(parts, words[at++] ?? "")) return false;
  }
  return isOpen || at === words.length;
}

/** Whether the text is these parts with anything between them. Not a RegExp, which a long text could stall. */
function fits([first = "", ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
