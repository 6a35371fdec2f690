import type { Action, Chat, Reply } from "@stepgate/server/internal";
import { hasKeyboard } from "../approvals/keyboard.js";
import { messageOf } from "../errors.js";
import { paint } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { isChatCommand, runChatCommand, showLocation, showTokens } from "./chat-commands.js";
import { type ChatInput, type Entry, lineInput } from "./chat-input.js";
import { TerminalInput } from "./terminal-input.js";
import { TurnView } from "./turn-view.js";

const RECAP_LINES = 10;

interface SessionOptions {
  /** Aborts when the process is told to end. */
  readonly signal: AbortSignal;
  readonly json: boolean;
  readonly first: Entry | undefined;
  /** The server that holds the conversation, if one does. */
  readonly url: string | undefined;
}

/** Reads messages until the input ends, for a conversation in this process or on a server. */
export async function runChat(chat: Chat, { signal, json, first, url }: SessionOptions): Promise<void> {
  introduce(chat, url);
  let turn: AbortController | undefined;
  const interrupt = (): void => (turn ? turn.abort(new Error("The turn was stopped.")) : input.close());
  const input: ChatInput = hasKeyboard() ? new TerminalInput(interrupt) : lineInput();
  process.on("SIGINT", interrupt);
  signal.addEventListener("abort", input.close);

  const perform = async (action: Action): Promise<Reply | undefined> => {
    turn = new AbortController();
    const stopped = AbortSignal.any([signal, turn.signal]);
    const view = new TurnView(json);
    try {
      return await chat.perform(action, {
        signal: stopped,
        onEvent: (event) => view.show(event),
        ask(question, withdrawn) {
          view.showQuestion(question);
          return input.confirm(AbortSignal.any([stopped, withdrawn]));
        },
      });
    } finally {
      view.endText();
      turn = undefined;
    }
  };
  const send = async (text: string): Promise<void> => {
    const reply = await perform({ type: "message", text });
    if (json) stdout.json({ ...reply, conversation: chat.state.id });
    if (reply?.cutOff) stderr.line(paint("yellow", "The reply ran into the model's token limit."));
    else if (reply?.text.trim() === "")
      stderr.line(paint("yellow", "The model's reply was empty. Ask again, or try another model with /model."));
    showTokens(chat.state);
  };

  try {
    for (let entry = first ?? (await input.read()); entry && !signal.aborted; ) {
      const line = entry.text.trim();
      const isCommand = !entry.isLiteral && isChatCommand(line);
      if (isCommand && /^\/(exit|quit)$/i.test(line)) break;
      try {
        if (isCommand) await runChatCommand(line, (action) => perform(action).then(() => chat.state));
        else if (line) await send(entry.isLiteral ? entry.text.trimEnd() : line);
      } catch (error) {
        // A script must not go on after a /cd that failed.
        if (!process.stdin.isTTY) throw error;
        stderr.text(`error: ${messageOf(error)}`);
      }
      entry = process.stdin.readableEnded && entry === first ? undefined : await input.read();
    }
  } finally {
    input.close();
  }
}

function introduce({ state, recap }: Chat, url: string | undefined): void {
  const about = `Conversation ${state.id}${url ? ` on ${url}` : ""}, with the agent ${state.agent} on ${state.model}. /help lists the commands.`;
  stderr.line(paint("dim", about));
  showLocation(state);
  for (const { role, text } of recap) {
    const lines = text.trim().split(/\r?\n/);
    const shown = lines.length > RECAP_LINES ? [...lines.slice(0, RECAP_LINES), "…"] : lines;
    stderr.lines(shown.map((line) => [paint("dim", role === "user" ? `> ${line}` : line)]));
  }
  if (state.warning) stderr.line(paint("yellow", state.warning));
}
