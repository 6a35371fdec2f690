import type { LanguageModelUsage, streamText } from "ai";
import type { ModelAnswer, ModelRequest, Usage } from "./call-model.js";
import { addChatReasoning, type ChatReasoning } from "./chat-reasoning.js";
import type { Provider } from "./providers.js";
import { toStoredContent } from "./stored-content.js";

/** What servers say for an answer that the model itself ended, besides the words that the SDK knows. */
const NATURAL_END = /^(stop|eos|end|complete|tool)/i;

export interface Reading {
  readonly answer: ModelAnswer;
  readonly isOllama: boolean;
}

/** Reads a stream to its end, and throws unless the answer came whole or ended for a reason that it can state. */
export async function readAnswer(
  result: Pick<ReturnType<typeof streamText>, "fullStream" | "steps">,
  { protocol }: Provider,
  request: ModelRequest,
): Promise<Reading> {
  const errors: unknown[] = [];
  let chatReasoning: ChatReasoning | undefined;
  let isOllama = false;
  let completed: "completed" | undefined;
  for await (const part of result.fullStream) {
    if (part.type === "error") errors.push(part.error);
    if (part.type === "text-delta") request.onText?.(part.text);
    if (part.type === "raw") {
      const chunk = Object(part.rawValue);
      chatReasoning = addChatReasoning(chatReasoning, chunk);
      isOllama ||= chunk.system_fingerprint === "fp_ollama";
      // Responses gives a reason only for an answer that is incomplete.
      if (chunk.type === "response.completed") completed = "completed";
    }
    if (part.type !== "finish-step") continue;
    if (part.usage.inputTokens !== undefined || part.usage.outputTokens !== undefined)
      request.onUsage(toUsage(part.usage));
    const fault = faultOf(part.finishReason, part.rawFinishReason ?? completed);
    if (fault) errors.push(new Error(fault));
  }
  request.signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];

  const [step] = await result.steps;
  if (!step) throw new Error("it was empty");
  const written = step.response.messages.find((message) => message.role === "assistant")?.content;
  const { finishReason, usage } = step;
  const answer: ModelAnswer = {
    content: toStoredContent(Array.isArray(written) ? written : [], protocol),
    thinking: step.reasoningText ?? "",
    text: step.text,
    calls: step.toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input })),
    ending: finishReason === "length" ? "cut_off" : finishReason === "content-filter" ? "refused" : "whole",
    ...(usage.inputTokens ? { inputTokens: usage.inputTokens } : {}),
    ...(chatReasoning && { chatReasoning }),
  };
  return { answer, isOllama };
}

/** What came so far may look complete, and yet be a draft that the model was about to take back. */
function faultOf(kind: string, reason: string | undefined): string | undefined {
  if (reason === undefined) return "it ended without a reason for stopping";
  const isKnown = kind === "stop" || kind === "content-filter" || kind === "length";
  // The SDK takes a full context for the limit on output.
  const isFine =
    NATURAL_END.test(reason) || reason === "function_call" || (isKnown && reason !== "model_context_window_exceeded");
  return isFine ? undefined : `it stopped with ${JSON.stringify(reason)}`;
}

function toUsage({ inputTokens = 0, outputTokens = 0, inputTokenDetails, raw }: LanguageModelUsage): Usage {
  // Chat Completions servers add counts that the SDK does not read. Gemini's thinking is only in its total.
  const chat = raw && "prompt_tokens" in raw ? Object(raw) : {};
  const read = inputTokenDetails.cacheReadTokens || Number(chat.prompt_cache_hit_tokens);
  const written = inputTokenDetails.cacheWriteTokens || Number(chat.prompt_tokens_details?.cache_write_tokens);
  return {
    input_tokens: inputTokens,
    output_tokens: Math.max(outputTokens, (chat.total_tokens ?? 0) - inputTokens),
    ...(read > 0 && { cache_read_tokens: read }),
    ...(written > 0 && { cache_write_tokens: written }),
  };
}
