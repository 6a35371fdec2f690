import { posix } from "node:path";

/** Programs and keywords whose first operand is another command. */
export const WRAPPERS: ReadonlySet<string> = new Set(
  `builtin busybox chroot chrt command coproc doas env exec flock ionice nice nohup nsenter parallel runuser setsid stdbuf
  strace sudo systemd-run taskset time timeout unshare watch xargs`.split(/\s+/),
);
/** Programs that read an argument as a script. */
export const SHELLS: ReadonlySet<string> = new Set("ash bash dash eval fish ksh script sh ssh su trap zsh".split(" "));

const BEFORE_COMMAND = /^(!|\{|do|elif|else|if|then|until|while|\w+\+?=.*)$/s;
const FIND_ACTION = /^-(exec|ok)(dir)?$/;
/** Bounds the work on scripts inside scripts, as a multiple of the whole. */
const MAX_READINGS = 8;
const MAX_STARTS = 32;

/**
 * The words of each command that a script seems to run. It is a guess, for `deny` alone: it never refuses a script, and
 * does not know what a variable holds.
 */
export function findCommands(script: string): string[][] {
  const commands: string[][] = [];
  const scripts = new Set([script]);
  let budget = script.length * MAX_READINGS;
  // A set's iterator also visits what is added on the way.
  for (const text of scripts) {
    budget -= text.length;
    if (budget < 0) break;
    for (const words of new Splitter(text).split()) {
      for (const start of startsIn(words)) {
        const [program = "", ...rest] = words.slice(start);
        commands.push([program, ...rest]);
        if (!SHELLS.has(posix.basename(program))) continue;
        const operands = rest.filter((word) => !word.startsWith("-"));
        for (const inner of program === "eval" ? [rest.join(" ")] : operands) scripts.add(inner);
      }
    }
  }
  return commands;
}

/** Where a program's name may stand. */
function startsIn(words: readonly string[]): number[] {
  const starts: number[] = [];
  let expectsProgram = true;
  for (const [index, word] of words.entries()) {
    if (FIND_ACTION.test(word)) expectsProgram = true;
    if (!expectsProgram || BEFORE_COMMAND.test(word) || /^(-|[\d.]+[smhd]?$)/.test(word)) continue;
    if (starts.push(index) === MAX_STARTS) break;
    // The word after a wrapper's option may be that option's value, as in `sudo -u root rm`.
    const before = words[index - 1] ?? "";
    expectsProgram = WRAPPERS.has(posix.basename(word)) || (/^--?\w[\w-]*$/.test(before) && !FIND_ACTION.test(before));
  }
  return starts;
}

/** A command that is being read. A substitution sets it aside until `closer`. */
interface Frame {
  readonly closer?: string;
  words: string[];
  word?: string;
  inQuotes?: boolean;
  /** The next word is a redirection's file. */
  isTarget?: boolean;
}

class Splitter {
  readonly #commands: string[][] = [];
  readonly #outer: Frame[] = [];
  #frame: Frame = { words: [] };
  #at = 0;

  constructor(private readonly script: string) {}

  split(): string[][] {
    while (this.#at < this.script.length) this.#read(this.script.charAt(this.#at++));
    while (this.#outer.length > 0) this.#leave();
    this.#endCommand();
    return this.#commands;
  }

  #read(character: string): void {
    const frame = this.#frame;
    if (character === "\\") this.#escaped(this.script.charAt(this.#at++));
    else if (character === frame.closer && !frame.inQuotes) this.#leave();
    else if (character === "`") this.#enter("`");
    else if (character === "$" && this.#takes("(")) this.#enter(")");
    else if (character === '"') {
      frame.inQuotes = !frame.inQuotes;
      this.#add("");
    } else if (frame.inQuotes) this.#add(character);
    else this.#unquoted(character);
  }

  #unquoted(character: string): void {
    const frame = this.#frame;
    if (character === "'" || (character === "$" && this.#takes("'"))) this.#add(this.#upTo("'"));
    else if (character === "#" && frame.word === undefined) {
      this.#upTo("\n");
      this.#endCommand();
    } else if (character === "(") {
      this.#endCommand();
      this.#enter(")");
    } else if (character === "<" || character === ">") {
      if (/^\d+$/.test(frame.word ?? "")) frame.word = undefined;
      this.#endWord();
      this.#takes("&");
      frame.isTarget = true;
    } else if (";&|)\n".includes(character)) this.#endCommand();
    else if (" \t\r".includes(character)) this.#endWord();
    else this.#add(character);
  }

  #escaped(character: string): void {
    if (character !== "\n") this.#add(character);
  }

  #takes(character: string): boolean {
    const isNext = this.script[this.#at] === character;
    if (isNext) this.#at++;
    return isNext;
  }

  #upTo(end: string): string {
    const found = this.script.indexOf(end, this.#at);
    const text = this.script.slice(this.#at, found === -1 ? undefined : found);
    this.#at += text.length + 1;
    return text;
  }

  #add(text: string): void {
    this.#frame.word = (this.#frame.word ?? "") + text;
  }

  #enter(closer: string): void {
    this.#outer.push(this.#frame);
    this.#frame = { closer, words: [] };
  }

  #leave(): void {
    this.#endCommand();
    this.#frame = this.#outer.pop() ?? this.#frame;
  }

  #endWord(): void {
    const frame = this.#frame;
    if (frame.word === undefined) return;
    if (!frame.isTarget) frame.words.push(frame.word);
    [frame.word, frame.isTarget] = [undefined, false];
  }

  #endCommand(): void {
    this.#endWord();
    if (this.#frame.words.length > 0) this.#commands.push(this.#frame.words);
    [this.#frame.words, this.#frame.isTarget] = [[], false];
  }
}
