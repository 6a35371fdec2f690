import { setTimeout as sleep } from "node:timers/promises";
import { isInForeground } from "../output/foreground.js";
import { stderr } from "../output/streams.js";

const LOOK_MS = 50;
const [CTRL_C, CTRL_D, CTRL_U] = ["\x03", "\x04", "\x15"];

export function hasKeyboard(): boolean {
  return process.stdin.isTTY === true && !process.stdin.readableEnded && stderr.isTerminal && isInForeground();
}

/**
 * Reads one line, and calls `show` with the text so far. Undefined if the signal aborts or the input ends. Keys that
 * are pressed before the keyboard has been still for `quietMs` are dropped, so that a stray "y" approves nothing.
 */
export async function readLine(
  show: (typed: string) => void,
  signal: AbortSignal,
  quietMs: number,
): Promise<string | undefined> {
  const { stdin } = process;
  let typed: string | undefined;
  let lastKeyAt = performance.now();
  let isFinished = false;
  let finish: (line?: string) => void = () => {};
  const finished = new Promise<string | undefined>((resolve) => {
    finish = (line?: string): void => {
      isFinished = true;
      resolve(line);
    };
  });
  const giveUp = (): void => finish();
  const onKeys = (keys: string): void => {
    lastKeyAt = performance.now();
    for (const key of keys) {
      // In raw mode the terminal leaves this to the program.
      if (key === CTRL_C) process.kill(process.pid, "SIGINT");
      else if (key === CTRL_D) finish();
      else if (typed === undefined) continue;
      else if (key === "\r" || key === "\n") finish(typed);
      else if (key === "\x7f" || key === "\b") typed = typed.slice(0, -1);
      else typed = key === CTRL_U ? "" : typed + key;
    }
    if (typed !== undefined) show(typed);
  };
  signal.addEventListener("abort", giveUp);
  stdin.on("error", giveUp).on("end", giveUp);
  stdin.setRawMode(true).setEncoding("utf8").on("data", onKeys).resume();
  try {
    while (!isFinished && performance.now() - lastKeyAt < quietMs) {
      await sleep(LOOK_MS);
      // Timers come before input in the event loop, so on a busy machine the old keys may not have been read yet.
      await new Promise(setImmediate);
    }
    if (isFinished || signal.aborted) return undefined;
    typed = "";
    show(typed);
    return await finished;
  } finally {
    signal.removeEventListener("abort", giveUp);
    stdin.setRawMode(false).off("data", onKeys).off("end", giveUp).off("error", giveUp).pause();
  }
}
