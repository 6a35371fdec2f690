import { readFile } from "node:fs/promises";
import { StepgateError } from "@stepgate/core";
import { type Directive as Parsed, parse } from "ssh-config";

/** One line of an OpenSSH client config. */
export interface Directive {
  /** In lower case. */
  readonly keyword: string;
  /** What follows the keyword. */
  readonly text: string;
  /** `file:line`. */
  readonly place: string;
}

export function configError(place: string, problem: string): StepgateError {
  return new StepgateError(`${place}: ${problem}`, { code: "ssh_config" });
}

export async function readDirectives(file: string): Promise<Directive[]> {
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw configError(file, `The file cannot be read (${code}). Check that it is a file that this user may read.`);
  });
  const lines = new TextDecoder().decode(bytes).split("\n");
  return lines.flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const place = `${file}:${index + 1}`;
    const [, keyword, text] = /^(\w+)(?:\s*=\s*|\s+)(.+)$/.exec(line.trim()) ?? [];
    if (!keyword || !text) throw configError(place, "This is not a keyword and a value in UTF-8. Correct the line.");
    return [{ keyword: keyword.toLowerCase(), text, place }];
  });
}

/**
 * A directive's arguments. Only the lines that matter are parsed, so that an odd one for another host does no harm.
 * The library's `compute` is not used: it runs commands, skips Include, and lets `?` stand for no character.
 */
export function wordsOf({ text, place }: Directive): string[] {
  // The library knows only double quotes, and outside them it also ends a word at # and =.
  const quoted = text.replace(/"(?:\\.|[^"\\])*"|'([^'"]*)'|\\([ '\\])|(?<=^|\s)#.*|([#=])/g, (whole, ...parts) => {
    const literal: string | undefined = parts[0] ?? parts[1] ?? parts[2];
    if (literal === "\\") throw configError(place, "A doubled backslash is not supported. Write a single one.");
    return literal !== undefined ? `"${literal}"` : whole.startsWith("#") ? "" : whole;
  });
  try {
    // Host takes a list, so its arguments come back one by one.
    const { value } = parse(`Host ${quoted}`)[0] as Parsed;
    return typeof value === "string" ? [value] : value.map(({ val }) => val);
  } catch {
    throw configError(place, "The value is missing, or has a quote that is not closed. Correct the line.");
  }
}

export function wordOf(directive: Directive): string {
  const [word, ...more] = wordsOf(directive);
  if (word !== undefined && more.length === 0) return word;
  throw configError(directive.place, "This keyword takes one value. Put it in double quotes if it has a space.");
}
