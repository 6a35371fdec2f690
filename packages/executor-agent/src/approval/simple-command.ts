/** One word of a command, with its quotes removed. */
export interface Word {
  readonly text: string;
  /** The text, split at each unquoted `*`. */
  readonly parts: readonly string[];
  /** The unquoted characters from which bash may make other words: `*`, `?`, `[` and `~`. */
  readonly expanding: string;
  /** As it was typed. */
  readonly source: string;
}

/** `refusal` completes the sentence "It is not a single simple command: …". */
export type Reading = { readonly words: readonly Word[]; readonly refusal?: undefined } | { readonly refusal: string };

const KEYWORDS: ReadonlySet<string> = new Set(
  "! [[ ]] { } case coproc do done elif else esac fi for function if in select then time until while".split(" "),
);

/**
 * Every builtin but cd, echo, false, kill, pwd, true and type. Many run their arguments, or evaluate a subscript in
 * them, as `test -v 'a[$(x)]'` does. The rest only change a shell that is about to exit.
 */
const BUILTINS: ReadonlySet<string> = new Set(
  `. : [ alias bg bind break builtin caller command compgen complete compopt continue declare dirs disown enable eval
  exec exit export fc fg getopts hash help history jobs let local logout mapfile popd printf pushd read readarray
  readonly return set shift shopt source suspend test times trap typeset ulimit umask unalias unset wait`.split(/\s+/),
);

const PLAIN = /[\w@%+=:,./^!#~*?[\]\p{L}\p{M}\p{N}-]/u;
/** Inside double quotes, a `$` before one of these is only a dollar sign, as in "error$". */
const AFTER_PLAIN_DOLLAR = '"|)/ ';

class Refusal extends Error {}

/** The words of a command that starts one program, with no help from the shell but globs and `~`. */
export function readSimpleCommand(command: string): Reading {
  const reading = readWords(command);
  if (reading.refusal !== undefined) return reading;
  const refusal = refuseProgram(reading.words[0]);
  return refusal === undefined ? reading : { refusal };
}

/** Why bash would not simply start a program of this name. */
export function refuseProgram(word: Word | undefined): string | undefined {
  if (!word?.text) return "it names no program";
  if (KEYWORDS.has(word.text)) return `it starts with the keyword ${word.text}`;
  if (isBuiltin(word.text)) return `it starts with the builtin ${word.text}`;
  if (word.text.includes("=")) return "it starts with an assignment";
  if (word.text.startsWith("%")) return "it starts with the name of a job";
  return word.expanding ? `its program's name has an unquoted ${word.expanding[0]}` : undefined;
}

export function isBuiltin(name: string): boolean {
  return BUILTINS.has(name);
}

/** Knows blanks, quotes and backslashes, and refuses all else that bash gives a meaning to. */
export function readWords(command: string): Reading {
  const characters = [...command];
  while (isBlank(characters.at(-1)) || characters.at(-1) === "\n") characters.pop();
  const line = characters.join("").replace(/^[ \t\n]+/, "");
  if (line.includes("\n")) return { refusal: "it has a second line" };
  if (/(?!\t)[\p{Cc}\p{Cs}]/u.test(line)) return { refusal: "it has a control character" };
  // In a locale such as GBK, bash would take the backslash for the second byte of that character.
  if (/\P{ASCII}\\/u.test(line)) return { refusal: "it has a backslash right after a character outside ASCII" };
  try {
    return { words: new WordReader([...line]).readAll() };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    throw error;
  }
}

class WordReader {
  #at = 0;

  constructor(private readonly characters: readonly string[]) {}

  readAll(): Word[] {
    const words: Word[] = [];
    while (this.#at < this.characters.length) {
      if (isBlank(this.characters[this.#at])) this.#at++;
      else words.push(this.#word());
    }
    return words;
  }

  #word(): Word {
    const start = this.#at;
    if (this.characters[start] === "#") throw new Refusal("it has a comment");
    const parts: string[] = [];
    let [part, expanding] = ["", ""];
    while (this.#at < this.characters.length && !isBlank(this.characters[this.#at])) {
      const before = this.#at === start ? undefined : this.characters[this.#at - 1];
      const character = this.#next();
      if (character === "'") part += this.#singleQuoted();
      else if (character === '"') part += this.#doubleQuoted();
      else if (character === "\\") part += this.#next();
      // Braces too: {Z..a} makes a backslash, which undoes the quote that follows it.
      else if (!PLAIN.test(character)) throw new Refusal(`it has an unquoted ${nameOf(character)}`);
      else {
        const isHome = character === "~" && (before === undefined || before === "=" || before === ":");
        if (isHome || "*?[".includes(character)) expanding += character;
        if (character === "*") parts.push(part);
        part = character === "*" ? "" : part + character;
      }
    }
    parts.push(part);
    return { text: parts.join("*"), parts, expanding, source: this.characters.slice(start, this.#at).join("") };
  }

  #singleQuoted(): string {
    let text = "";
    for (let character = this.#next(); character !== "'"; character = this.#next()) text += character;
    return text;
  }

  #doubleQuoted(): string {
    let text = "";
    for (let character = this.#next(); character !== '"'; character = this.#next()) {
      const following = this.characters[this.#at] ?? "";
      if (character === "`" || (character === "$" && !AFTER_PLAIN_DOLLAR.includes(following))) {
        throw new Refusal(`it has a ${character} inside double quotes`);
      }
      text += character === "\\" && '$`"\\'.includes(following) ? this.#next() : character;
    }
    return text;
  }

  #next(): string {
    const character = this.characters[this.#at++];
    if (character === undefined) throw new Refusal("it ends inside quotes or after a backslash");
    return character;
  }
}

function isBlank(character: string | undefined): boolean {
  return character === " " || character === "\t";
}

function nameOf(character: string): string {
  return /[!-~]/.test(character) ? character : codePointOf(character);
}

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
