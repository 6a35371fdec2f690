import type { Logger } from "@stepgate/core";
import type { ToolOutput } from "@stepgate/environments";
import type { AssistantContent, JSONSchema7 } from "ai";
import type { ChatReasoning } from "./chat-reasoning.js";
import { charactersOf, checkNothingDropped } from "./dropped-input.js";
import type { ThinkingLevel } from "./model-name.js";
import { providerError } from "./provider-error.js";
import { providerOptions } from "./provider-options.js";
import type { Provider } from "./providers.js";
import { type Quirks, withQuirks } from "./quirks.js";
import { type Reading, readAnswer } from "./read-answer.js";
import { createModel } from "./sdk-model.js";
import { toMessages } from "./to-messages.js";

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
  /** The parts in their order, with their signatures. A call's arguments are only in `calls`. */
  readonly content: Exclude<AssistantContent, string>;
  readonly thinking: string;
  readonly text: string;
  readonly calls: readonly ToolCall[];
  readonly ending: "whole" | "cut_off" | "refused";
  /** The size of the request, if the provider counted it. */
  readonly inputTokens?: number;
  /** The length of the request's text, which tells whether a later request still begins with it. */
  readonly inputCharacters?: number;
  readonly chatReasoning?: ChatReasoning;
}

/** One paid request, with no retry. */
export async function callModel(provider: Provider, model: string, request: ModelRequest): Promise<ModelAnswer> {
  const label = `${provider.name}/${model}`;
  try {
    const { answer, isOllama } = await withQuirks(provider, model, request.logger, (quirks) =>
      send(provider, model, request, quirks),
    );
    const { inputTokens: tokens } = answer;
    if (tokens === undefined) return answer;
    if (provider.detect_dropped_input) checkNothingDropped(request, { provider, label, tokens, isOllama });
    return { ...answer, inputCharacters: charactersOf(request) };
  } catch (error) {
    request.signal.throwIfAborted();
    throw providerError(error, provider, label);
  }
}

/** The SDK gets no way to run a tool, so none can get past the hooks. */
async function send(provider: Provider, model: string, request: ModelRequest, quirks: Quirks): Promise<Reading> {
  const { jsonSchema, streamText } = await import("ai");
  const { protocol } = provider;
  // Responses would otherwise make every optional argument a required one.
  const strict = protocol === "openai" ? false : undefined;
  const tools = request.tools.map(({ name, description, jsonSchema: schema }) => [
    name,
    { description, inputSchema: jsonSchema(schema as JSONSchema7), strict },
  ]);
  const withThinking = !(quirks.has("bound_thinking") && request.thinkingLevel === "off");
  const result = streamText({
    model: await createModel(provider, model, quirks, request.logger),
    system: request.system,
    messages: toMessages(request.history, `${provider.name}/${model}`, withThinking),
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
    maxOutputTokens: request.maxOutputTokens,
    providerOptions: providerOptions(provider, model, request.thinkingLevel, quirks),
    includeRawChunks: protocol === "openai" || protocol === "openai_chat",
    maxRetries: 0,
    abortSignal: request.signal,
    // Errors come in the stream too. The default prints them.
    onError: (): void => {},
  });
  return readAnswer(result, provider, request);
}
