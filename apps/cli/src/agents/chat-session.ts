import { createInterface } from "node:readline";
import type { TraceEvent } from "@stepgate/core";
import { messageOf } from "../errors.js";
import { paint, type Tone } from "../output/line.js";
import { stderr, stdout } from "../output/streams.js";
import { isChatCommand, runChatCommand, showLocation } from "./chat-commands.js";
import type { Conversation } from "./conversation-host.js";
import type { Agents } from "./with-agents.js";

const PREVIEW_CHARACTERS = 200;

/** Reads messages until the input ends. Replies go to stdout, and all else to stderr. */
export async function runChat(
  conversation: Conversation,
  { signal, mask, reload }: Agents,
  json: boolean,
): Promise<void> {
  const interactive = process.stdin.isTTY === true;
  const { provider, model } = conversation.model;
  stderr.line(paint("dim", mask(`Agent ${conversation.agent} on ${provider}/${model}. /help lists the commands.`)));
  showLocation(conversation);

  const lines = createInterface({ input: process.stdin, output: interactive ? process.stderr : undefined, signal });
  let turn: AbortController | undefined;
  let open = true;
  lines.once("close", () => {
    open = false;
  });
  const interrupt = (): void => (turn ? turn.abort(new Error("The turn was stopped.")) : lines.close());
  lines.on("SIGINT", interrupt);
  process.on("SIGINT", interrupt);
  const prompt = (): void => {
    if (interactive && open) lines.prompt();
  };

  const send = async (message: string): Promise<void> => {
    turn = new AbortController();
    const onTrace = (event: TraceEvent): void => showEvent(event, mask, json);
    const reply = await conversation.send(message, { signal: AbortSignal.any([signal, turn.signal]), onTrace });
    if (json) stdout.json({ ...reply, text: mask(reply.text) });
    if (reply.cutOff) stderr.line(paint("yellow", "The reply ran into the model's token limit."));
  };

  prompt();
  for await (const typed of lines) {
    const line = typed.trim();
    if (line === "/exit" || line === "/quit" || signal.aborted) break;
    try {
      if (isChatCommand(line)) await runChatCommand(line, conversation, reload);
      else if (line) await send(line);
    } catch (error) {
      // A script must not go on after a /cd that failed.
      if (!interactive) throw error;
      stderr.text(`error: ${mask(messageOf(error))}`);
    } finally {
      turn = undefined;
    }
    prompt();
  }
  lines.close();
}

function showEvent(event: TraceEvent, mask: Agents["mask"], json: boolean): void {
  const indent = "  ".repeat(Number(event.depth ?? 0));
  const note = (tone: Tone, text: string): void => {
    const flat = mask(text).replace(/\s+/g, " ").trim();
    stderr.line(indent, paint(tone, flat.length > PREVIEW_CHARACTERS ? `${flat.slice(0, PREVIEW_CHARACTERS)}…` : flat));
  };
  if (event.type === "text" && !indent && !json) stdout.text(mask(String(event.content)));
  if (event.type === "tool_call") note("cyan", `${event.name} ${JSON.stringify(event.input)}`);
  if (event.rewritten_input) note("yellow", `A hook changed it to ${JSON.stringify(event.rewritten_input)}`);
  if (event.type === "tool_result") note(event.is_error ? "red" : "dim", `→ ${event.content}`);
  if (event.type === "llm_retry") note("yellow", `Trying again in ${event.delay_seconds} s. ${event.error}`);
  if (event.type === "model_fallback") note("yellow", `Going on with ${event.to_model}. ${event.error}`);
}
