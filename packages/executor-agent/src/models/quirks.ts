import type { Logger } from "@stepgate/core";
import type { Provider } from "./providers.js";
import { readFailure } from "./read-failure.js";

/**
 * What a server may want that others refuse, with the refusal that shows it. Neither an address nor a model's name
 * would do, since a gateway hides both.
 */
const REFUSALS = {
  anthropic: { bound_thinking: /bound to a different conversation/ },
  openai: {
    no_reasoning: /Encrypted content is not supported|'reasoning\.\w+' is not supported/,
    no_summary: /verified to generate reasoning summaries/,
  },
  google: {},
  openai_chat: {
    max_completion_tokens: /max_completion_tokens\W* instead/,
    reasoning_required:
      /reasoning_content.* must be passed back|Missing \W?reasoning_content|reasoning_content is missing/,
    reasoning_refused: /\breasoning(_content|_details)?\W+ is unsupported|extra_forbidden.*\breasoning(_content)?\b/,
    details_required: /reasoning details to be preserved/,
    signature_required: /missing a \W?thought_signature/,
  },
} as const;

/** Google's stand-in for the signature of a call that Gemini did not make. */
const UNSIGNED = "skip_thought_signature_validator";

type Quirk = { [Protocol in keyof typeof REFUSALS]: keyof (typeof REFUSALS)[Protocol] }[keyof typeof REFUSALS];
export type Quirks = ReadonlySet<Quirk>;

interface ChatMessage {
  readonly role: string;
  readonly tool_calls?: readonly { readonly id: string; readonly extra_content?: unknown }[];
  readonly [field: string]: unknown;
}

const learnt = new Map<string, Quirks>();

/** Sends again, changed, after such a refusal, which costs no tokens. A change that worked is kept for the process. */
export async function withQuirks<Result>(
  { protocol, base_url }: Provider,
  model: string,
  logger: Logger,
  send: (quirks: Quirks) => Promise<Result>,
): Promise<Result> {
  const key = `${protocol} ${base_url} ${model}`;
  const quirks = new Set(learnt.get(key));
  for (;;) {
    try {
      const result = await send(quirks);
      if (quirks.size > 0) learnt.set(key, quirks);
      return result;
    } catch (error) {
      const { status, reason } = readFailure(error);
      const refusals = Object.entries(REFUSALS[protocol]) as [Quirk, RegExp][];
      const [quirk] = refusals.find(([, pattern]) => pattern.test(reason)) ?? [];
      if ((status !== 400 && status !== 422) || !quirk || quirks.has(quirk)) throw error;
      logger.debug("The request is sent again in the form that the model's server asks for.", { model, quirk });
      quirks.add(quirk);
    }
  }
}

export function adaptChatBody(body: Record<string, unknown>, quirks: Quirks): Record<string, unknown> {
  const { max_tokens: limit, messages, ...rest } = body;
  return {
    ...rest,
    [quirks.has("max_completion_tokens") ? "max_completion_tokens" : "max_tokens"]: limit,
    messages: (messages as ChatMessage[]).map((message) =>
      message.role === "assistant" ? adaptAnswer(message, quirks) : message,
    ),
  };
}

/** An answer that came from another model, or from a summary, has no reasoning of this one's to send back. */
function adaptAnswer(message: ChatMessage, quirks: Quirks): ChatMessage {
  const { reasoning, reasoning_content, reasoning_details, ...bare } = message;
  const adapted: Record<string, unknown> = quirks.has("reasoning_refused") ? bare : { ...message };
  if (quirks.has("reasoning_required")) adapted.reasoning_content = reasoning_content ?? reasoning ?? " ";
  const [first, ...others] = message.tool_calls ?? [];
  if (first && quirks.has("signature_required"))
    adapted.tool_calls = [{ extra_content: { google: { thought_signature: UNSIGNED } }, ...first }, ...others];
  if (first && quirks.has("details_required")) {
    const unsigned = {
      type: "reasoning.encrypted",
      id: first.id,
      data: UNSIGNED,
      format: "google-gemini-v1",
      index: 0,
    };
    adapted.reasoning_details = reasoning_details ?? [unsigned];
  }
  return adapted as ChatMessage;
}
