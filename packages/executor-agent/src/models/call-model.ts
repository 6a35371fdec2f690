import type { Logger } from "@stepgate/core";
import type { ToolOutput } from "@stepgate/environments";
import type { AssistantContent, JSONSchema7 } from "ai";
import type { ThinkingLevel } from "./model-name.js";
import { providerError } from "./provider-error.js";
import type { Provider } from "./providers.js";
import { createModel, thinkingOptions } from "./sdk-model.js";
import { toMessages } from "./to-messages.js";

/** What servers say for an answer that the model itself ended, besides the words that the SDK knows. */
const NATURAL_END = /^(stop|eos|end|complete|tool)/i;

export interface Usage {
  /** With the cached ones. */
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
}

export interface OfferedTool {
  readonly name: string;
  readonly description: string;
  readonly jsonSchema: object;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** Text, if the model's arguments were not JSON. */
  readonly input: unknown;
}

/** A part of a history. `model` is `provider/model`, and `outputs` are the results of the answer's calls so far. */
export type Said =
  | { readonly kind: "user"; readonly text: string }
  | {
      readonly kind: "answer";
      readonly model: string;
      readonly answer: ModelAnswer;
      readonly outputs: readonly ToolOutput[];
    };

export interface ModelRequest {
  readonly system: string;
  readonly history: readonly Said[];
  readonly tools: readonly OfferedTool[];
  readonly thinkingLevel: ThinkingLevel | undefined;
  readonly maxOutputTokens: number | undefined;
  readonly signal: AbortSignal;
  readonly logger: Logger;
  /** Called also for an answer that broke off, if the provider gave a count. */
  onUsage(usage: Usage): void;
  /** Hears the answer's text as it arrives. */
  onText?(text: string): void;
}

/** Plain JSON, because it is stored. */
export interface ModelAnswer {
  /** To be sent back as it is, since thinking is signed. */
  readonly content: Exclude<AssistantContent, string>;
  readonly thinking: string;
  readonly text: string;
  readonly calls: readonly ToolCall[];
  readonly ending: "whole" | "cut_off" | "refused";
  /** The size of the request, if the provider counted it. */
  readonly inputTokens?: number;
}

/** One request, with no retry. The SDK gets no way to run a tool, so none can get past the hooks. */
export async function callModel(provider: Provider, model: string, request: ModelRequest): Promise<ModelAnswer> {
  const { signal } = request;
  const { jsonSchema, streamText } = await import("ai");
  const tools = request.tools.map(({ name, description, jsonSchema: schema }) => [
    name,
    { description, inputSchema: jsonSchema(schema as JSONSchema7) },
  ]);
  try {
    const result = streamText({
      model: await createModel(provider, model, request.logger),
      system: request.system,
      messages: toMessages(request.history, `${provider.name}/${model}`),
      tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
      maxOutputTokens: request.maxOutputTokens,
      providerOptions: thinkingOptions(provider, model, request.thinkingLevel),
      maxRetries: 0,
      abortSignal: signal,
      // Errors come in the stream too. The default prints them.
      onError: (): void => {},
    });
    const errors: unknown[] = [];
    for await (const part of result.fullStream) {
      if (part.type === "error") errors.push(part.error);
      if (part.type === "text-delta") request.onText?.(part.text);
      if (part.type !== "finish-step") continue;
      const { inputTokens, outputTokens } = part.usage;
      if (inputTokens !== undefined || outputTokens !== undefined) {
        request.onUsage({ input_tokens: inputTokens ?? 0, output_tokens: outputTokens ?? 0 });
      }
      // What came so far may look complete, and yet be a draft that the model was about to take back.
      const { finishReason, rawFinishReason: reason } = part;
      if (reason === undefined) errors.push(new Error("it ended without a reason for stopping"));
      else if ((finishReason === "other" || finishReason === "error") && !NATURAL_END.test(reason)) {
        errors.push(new Error(`it stopped with ${JSON.stringify(reason)}`));
      }
    }
    signal.throwIfAborted();
    if (errors.length > 0) throw errors[0];

    const [step] = await result.steps;
    if (!step) throw new Error("it was empty");
    const written = step.response.messages.find((message) => message.role === "assistant")?.content;
    const { finishReason } = step;
    return {
      content: Array.isArray(written) ? written : [],
      thinking: step.reasoningText ?? "",
      text: step.text,
      inputTokens: step.usage.inputTokens,
      calls: step.toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input })),
      ending: finishReason === "length" ? "cut_off" : finishReason === "content-filter" ? "refused" : "whole",
    };
  } catch (error) {
    signal.throwIfAborted();
    throw providerError(error, provider, `${provider.name}/${model}`);
  }
}
