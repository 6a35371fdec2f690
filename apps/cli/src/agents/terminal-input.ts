import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { setTimeout as sleep, setImmediate as yieldToInput } from "node:timers/promises";
import type { Answer } from "@stepgate/server/internal";
import { count } from "../output/format.js";
import { printable } from "../output/line.js";
import type { ChatInput, Entry } from "./chat-input.js";
import { PasteSplitter, type Typed } from "./paste-splitter.js";

const CTRL_C = "\x03";
/** Longer than the gap in an answer that is typed twice. */
const QUIET_MS = 1000;
const LOOK_MS = 50;
const QUESTION = "Allow it? [y/N] ";
const PASTE_LABEL = /\[paste \d+: [\d,]+ lines?\]/g;
const LONGEST_INLINE_PASTE = 1000;

/**
 * The keyboard, for as long as the chat lasts. readline edits each line, but takes a line break in a paste for Enter,
 * so it is given the keys from here and never sees a paste.
 */
export class TerminalInput implements ChatInput {
  readonly #closed = new AbortController();
  /** By the label that stands for each on the line, and so in the history. */
  readonly #pastes = new Map<string, string>();
  readonly #history: string[] = [];
  #splitter = new PasteSplitter();
  /** What no line has taken yet. */
  #ahead: Typed[] = [];
  #lastKeyAt = 0;
  #editor: { readonly isQuestion: boolean; take(typed: Typed): string } | undefined;

  constructor(private readonly onInterrupt: () => void) {
    process.stdin.setEncoding("utf8").on("data", this.#onData).on("end", this.close).on("error", this.close);
    process.on("exit", this.close);
    setRaw(true);
  }

  async read(): Promise<Entry | undefined> {
    const line = await this.#edit("> ", false, this.#closed.signal);
    if (line === undefined) return undefined;
    const text = line.replace(PASTE_LABEL, (label) => this.#pastes.get(label) ?? label);
    return { text, isLiteral: text !== line };
  }

  async confirm(withdrawn: AbortSignal): Promise<Answer> {
    const signal = AbortSignal.any([withdrawn, this.#closed.signal]);
    // Keys that were on their way before the question could be read are not an answer to it.
    this.#lastKeyAt = performance.now();
    while (!signal.aborted && performance.now() - this.#lastKeyAt < QUIET_MS) {
      await sleep(LOOK_MS);
      await yieldToInput();
    }
    if (signal.aborted) return { approved: false };
    this.#ahead = [];
    const line = (await this.#edit(QUESTION, true, signal))?.trim() ?? "";
    if (/^y(es)?$/i.test(line)) return { approved: true };
    return { approved: false, comment: line.replace(/^no?([\s,.:]+|$)/i, "") || undefined };
  }

  readonly close = (): void => {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    process.stdin.off("data", this.#onData).pause();
    setRaw(false);
  };

  readonly #onData = (chunk: string): void => {
    this.#lastKeyAt = performance.now();
    // The way out of a paste whose end never comes.
    if (chunk === CTRL_C) this.#splitter = new PasteSplitter();
    const parts = this.#splitter.split(chunk);
    if (!this.#editor && parts.some(({ text, isPaste }) => !isPaste && text.includes(CTRL_C))) {
      this.#ahead = [];
      this.onInterrupt();
    } else if (!this.#editor?.isQuestion || !parts.some(looksPasted)) this.#ahead.push(...parts);
    this.#feed();
  };

  #feed(): void {
    while (this.#editor) {
      const typed = this.#ahead.shift();
      if (!typed) return;
      const rest = this.#editor.take(typed);
      if (rest) this.#ahead.unshift({ text: rest, isPaste: false });
    }
  }

  /** Undefined if the input ends, or the signal aborts. */
  #edit(prompt: string, isQuestion: boolean, signal: AbortSignal): Promise<string | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    const input = new PassThrough();
    const history = isQuestion ? [] : this.#history;
    const editor = createInterface({ input, output: process.stderr, terminal: true, prompt, history });
    const stop = (): void => editor.close();
    return new Promise((resolve) => {
      let entered: string | undefined;
      editor.on("line", (line) => {
        entered = line;
        editor.close();
      });
      editor.on("close", () => {
        this.#editor = undefined;
        signal.removeEventListener("abort", stop);
        if (entered === undefined) process.stderr.write("\n");
        resolve(entered);
      });
      editor.on("SIGINT", () => {
        if (isQuestion || editor.line === "") return this.onInterrupt();
        editor.write(null, { ctrl: true, name: "e" });
        editor.write(null, { ctrl: true, name: "u" });
      });
      editor.on("SIGTSTP", () => {
        setRaw(false);
        // Returns when the shell has brought the process back.
        process.kill(process.pid, "SIGTSTP");
        setRaw(true);
        editor.prompt(true);
      });
      signal.addEventListener("abort", stop);
      this.#editor = {
        isQuestion,
        take: ({ text, isPaste }) => {
          if (isPaste) {
            editor.write(this.#standIn(text));
            return "";
          }
          // Up to the next control key, which may end the line. What follows is then for the next one.
          const [keys = ""] = /^\P{Cc}*\p{Cc}?/u.exec(text) ?? [];
          for (const key of keys) input.emit("data", key);
          return text.slice(keys.length);
        },
      };
      editor.prompt();
      this.#feed();
    });
  }

  /** A short line stands for itself. */
  #standIn(pasted: string): string {
    const text = pasted.replace(/\r\n?/g, "\n");
    const line = text.replace(/\n$/, "");
    if (line.length <= LONGEST_INLINE_PASTE && printable(line) === line) return line;
    const label = `[paste ${this.#pastes.size + 1}: ${count(line.split("\n").length, "line")}]`;
    this.#pastes.set(label, text);
    return label;
  }
}

/** A terminal that marks no pastes still gives one of several lines away, by sending them at once. */
function looksPasted({ text, isPaste }: Typed): boolean {
  return isPaste || /[\r\n][^\r\n]/.test(text);
}

/** Raw mode, with the terminal marking pastes. */
function setRaw(isOn: boolean): void {
  process.stdin.setRawMode(isOn);
  process.stderr.write(isOn ? "\x1b[?2004h" : "\x1b[?2004l");
}
