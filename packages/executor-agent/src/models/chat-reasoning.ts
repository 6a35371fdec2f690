import type { JSONValue, ModelMessage } from "ai";
import type { ModelAnswer } from "./call-model.js";

type Detail = Record<string, JSONValue>;

/** Chat Completions has no standard place for reasoning, so it goes back in the one that it came in. */
export interface ChatReasoning {
  /** Where the answer's `thinking` was. */
  readonly field?: "reasoning" | "reasoning_content";
  /** OpenRouter's `reasoning_details`, which hold the text too. */
  readonly details?: Detail[];
}

/** Adds what one chunk of a stream says. The SDK keeps neither the field nor the details. */
export function addChatReasoning(soFar: ChatReasoning | undefined, chunk: unknown): ChatReasoning | undefined {
  const { reasoning, reasoning_content, reasoning_details } = Object(Object(chunk).choices?.[0]?.delta);
  if (Array.isArray(reasoning_details) && reasoning_details.length > 0)
    return { details: reasoning_details.reduce(addDetail, soFar?.details ?? []) };
  if (soFar) return soFar;
  if (reasoning_content) return { field: "reasoning_content" };
  return reasoning ? { field: "reasoning" } : undefined;
}

export function chatReasoningOptions({ chatReasoning, thinking }: ModelAnswer): ModelMessage["providerOptions"] {
  if (!chatReasoning) return undefined;
  const { field, details } = chatReasoning;
  return { openaiCompatible: field ? { [field]: thinking } : { reasoning_details: details } };
}

/** A block's text comes in pieces and its signature last. The signature is of the whole. */
function addDetail(details: Detail[], piece: Detail): Detail[] {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index || last.signature)
    return [...details, piece];
  const stated = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null));
  return [...details.slice(0, -1), { ...last, ...stated, [field]: `${last[field] ?? ""}${piece[field] ?? ""}` }];
}
