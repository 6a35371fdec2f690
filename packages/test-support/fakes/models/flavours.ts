import assert from "node:assert/strict";
import { type Body, type Call, type Dialect, halves, type Seen } from "./dialect.js";
import { isSignature, MISSING_SIGNATURE } from "./google.js";

/** How one vendor's Chat Completions differs from the others'. */
export interface Flavour extends Partial<Pick<Dialect, "errorBody" | "overflow">> {
  /** What it takes in a message and in a call, besides the standard keys. */
  messageKeys?: string;
  callKeys?: string;
  head?: object;
  /** The deltas that carry it. */
  thinking(text: string, calls: Call[]): object[];
  firstCall?(name: string): object;
  check?(body: Body): void;
}

const inField = (field: string) => (text: string) => (text ? halves(text).map((part) => ({ [field]: part })) : []);

/** The answers with calls since the user last spoke. */
function presentTurn({ messages }: Body): Body[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "user")).filter(({ tool_calls }) => tool_calls);
}

export const FLAVOURS = {
  plain: { messageKeys: "reasoning_content", thinking: inField("reasoning_content") },
  openai: {
    thinking: () => [],
    check({ model, max_tokens, tools, reasoning_effort }) {
      assert(
        max_tokens === undefined,
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      );
      assert(
        !tools || reasoning_effort === "none",
        `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
      );
    },
  },
  gemini: {
    callKeys: "extra_content",
    errorBody: (code, message) => [{ error: { code, message, status: "INVALID_ARGUMENT" } }],
    thinking: () => [],
    firstCall: (name) => ({ extra_content: { google: { thought_signature: `signed:${name}` } } }),
    check(body) {
      for (const {
        tool_calls: [first],
      } of presentTurn(body))
        assert(isSignature(first.extra_content?.google.thought_signature, first.function.name), MISSING_SIGNATURE);
    },
  },
  openrouter: {
    messageKeys: "reasoning reasoning_details",
    errorBody: (code, message) => ({
      error: { message: "Provider returned error", code, metadata: { raw: JSON.stringify({ error: { message } }) } },
    }),
    thinking: (text, [call]) => [
      ...(text ? halves(text) : []).map((part) => ({
        reasoning: part,
        reasoning_details: [{ type: "reasoning.text", text: part, index: 0 }],
      })),
      ...(text ? [{ reasoning_details: [{ type: "reasoning.text", signature: `signed:${text}`, index: 0 }] }] : []),
      ...(call
        ? [{ reasoning_details: [{ type: "reasoning.encrypted", data: `signed:${call.name}`, index: 1 }] }]
        : []),
    ],
    check(body) {
      for (const { tool_calls, reasoning_details: details = [] } of presentTurn(body)) {
        assert(
          details.some(({ data }) => isSignature(data, tool_calls[0].function.name)),
          "Gemini models require OpenRouter reasoning details to be preserved in each request.",
        );
        for (const { type, text, signature } of details)
          assert(type !== "reasoning.text" || signature === `signed:${text}`, "Invalid signature.");
      }
    },
  },
  cerebras: {
    messageKeys: "reasoning",
    errorBody: (_, message, code = "wrong_api_format") => ({ message, type: "invalid_request_error", code }),
    overflow: () => ({
      message: "Please reduce the length of the messages or completion.",
      code: "context_length_exceeded",
    }),
    thinking: inField("reasoning"),
  },
  /** A gateway that renames the field on its way out, but not on its way back. */
  cerebras_gateway: { messageKeys: "reasoning", thinking: inField("reasoning_content") },
  deepseek: {
    messageKeys: "reasoning_content",
    thinking: inField("reasoning_content"),
    check({ messages }) {
      for (const { tool_calls, reasoning_content } of messages)
        assert(
          !tool_calls || reasoning_content,
          "The `reasoning_content` in the thinking mode must be passed back to the API.",
        );
    },
  },
  ollama: {
    messageKeys: "reasoning",
    head: { system_fingerprint: "fp_ollama" },
    thinking: inField("reasoning"),
    overflow: (seen, window) => void dropOldest(seen, window),
  },
} satisfies Record<string, Flavour>;

export type FlavourName = keyof typeof FLAVOURS;

/** Keeps the system prompt, the tools and the latest messages that fit. A last one that does not is cut. */
function dropOldest(seen: Seen, window: number) {
  const [system, ...kept] = seen.body.messages;
  const size = () => Math.ceil(JSON.stringify({ ...seen.body, messages: [system, ...kept] }).length / 4);
  while (kept.length > 1 && size() > window) kept.shift();
  seen.inputTokens = size() > window ? window / 2 + 2 : size();
  seen.userTexts = kept.filter(({ role }) => role === "user").map(({ content }) => content);
}
