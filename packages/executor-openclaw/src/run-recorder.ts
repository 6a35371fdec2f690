import { lenient } from "@stepgate/agent-socket";
import type { ExecutionContext } from "@stepgate/core";
import { z } from "zod";

const DEFAULT_TRACE_CHARS = 3000;

const count = z.number().nonnegative().catch(0);
export const usageSchema = z.object({ input: count, output: count, cacheRead: count, cacheWrite: count });
const blocksSchema = z.array(z.object({ text: lenient(z.string()) }));

/** Turns what OpenClaw tells of a run into trace events of the shape that all executors use, and into reports. */
export class RunRecorder {
  #iteration = 0;
  /** Text that is still being streamed. Each event repeats all of it, so only the last is kept. */
  #pending: { type: string; content: string; itemId: unknown } | undefined;
  /** The only count that comes before the result, for a run that never has one. */
  #streamedOutputTokens: number | undefined;

  constructor(
    private readonly context: ExecutionContext,
    private readonly maxChars: number = DEFAULT_TRACE_CHARS,
  ) {}

  /** Takes the `stream` and `data` of a live `agent` event. */
  hear(stream: unknown, data: Record<string, unknown>, protocol: number): void {
    const { phase, text, itemId } = data;
    if ((stream === "assistant" || stream === "thinking") && typeof text === "string") {
      const type = stream === "assistant" ? "text" : "thinking";
      if (this.#pending?.type !== type || this.#pending.itemId !== itemId) this.#flush();
      this.#pending = { type, content: text, itemId };
    } else if (stream === "item" && data.kind === "preamble" && phase === "end") {
      if (data.progressText !== this.#pending?.content) this.say("text", data.progressText);
    } else if (stream === "tool" && phase === "start") {
      this.toolCall(data.name, data.args);
    } else if (stream === "tool" && phase === "result") {
      this.toolResult(data.name, data.result, data.isError);
    } else if (stream === "usage" && typeof data.outputTokens === "number") {
      this.#streamedOutputTokens = data.outputTokens;
    } else if (stream === "lifecycle" && phase === "model" && typeof data.model === "string") {
      this.modelCall();
      this.account({ model: data.model, provider: typeof data.provider === "string" ? data.provider : undefined });
    } else if (stream === "lifecycle" && phase === "start" && protocol < 4) {
      // Protocol 3 does not announce its model calls.
      this.modelCall();
    }
  }

  modelCall(): void {
    this.#flush();
    this.context.trace({ type: "llm_call", iteration: ++this.#iteration });
  }

  say(type: "text" | "thinking", content: unknown): void {
    this.#flush();
    if (content) this.context.trace({ type, content });
  }

  toolCall(name: unknown, input: unknown): void {
    this.#flush();
    this.context.trace({ type: "tool_call", name: String(name), input });
  }

  toolResult(name: unknown, result: unknown, isError: unknown): void {
    this.#flush();
    const text = textOf(result);
    const content = text.length > this.maxChars ? `${text.slice(0, this.maxChars)}… [truncated]` : text;
    this.context.trace({ type: "tool_result", name: String(name), content, is_error: isError === true });
  }

  account({
    provider,
    model,
    usage,
  }: {
    provider?: string;
    model?: string;
    usage?: z.infer<typeof usageSchema>;
  }): void {
    if (model) this.context.report({ provider, model });
    if (!usage) return;
    this.#streamedOutputTokens = undefined;
    // OpenClaw counts cached input apart from the rest, and its own total is wrong in protocol 3.
    const input_tokens = usage.input + usage.cacheRead + usage.cacheWrite;
    this.context.report({ usage: { input_tokens, output_tokens: usage.output } });
  }

  /** Hands over what is still held back. Call it however the run ends. */
  finish(): void {
    this.#flush();
    if (this.#streamedOutputTokens) this.context.report({ usage: { output_tokens: this.#streamedOutputTokens } });
    this.#streamedOutputTokens = undefined;
  }

  #flush(): void {
    if (this.#pending?.content) this.context.trace({ type: this.#pending.type, content: this.#pending.content });
    this.#pending = undefined;
  }
}

function textOf(result: unknown): string {
  if (result == null || typeof result === "string") return result ?? "";
  const blocks = z.object({ content: blocksSchema }).safeParse(result).data?.content;
  return blocks ? blocks.flatMap(({ text }) => text ?? []).join("\n") : JSON.stringify(result);
}
