import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";
import type { Answer } from "@stepgate/server/internal";

export interface Entry {
  readonly text: string;
  /** Set if it is a message whatever it starts with. */
  readonly isLiteral?: boolean;
}

/** Where a chat's messages and answers come from. */
export interface ChatInput {
  /** Undefined when the input has ended. */
  read(): Promise<Entry | undefined>;
  /** Whether to allow the call that has just been shown. */
  confirm(signal: AbortSignal): Promise<Answer>;
  close(): void;
}

/** A message for each line. No line answers a question, since it was written before the question was seen. */
export function lineInput(): ChatInput {
  const reader = createInterface({ input: process.stdin });
  const lines = reader[Symbol.asyncIterator]();
  return {
    async read() {
      const { done, value } = await lines.next();
      return done ? undefined : { text: value };
    },
    confirm: async () => ({ approved: false, comment: "There is no terminal to ask on." }),
    close: () => reader.close(),
  };
}

/** The prompt from the command line, with what is piped in below it, as in `tail app.log | stepgate chat "Why?"`. */
export async function withPipedText(prompt: string): Promise<Entry> {
  const piped = process.stdin.isTTY ? "" : await readAll(process.stdin);
  return { text: piped.trim() ? `${prompt}\n\n${piped}` : prompt, isLiteral: true };
}
