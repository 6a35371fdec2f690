import type { ModelAnswer } from "./call-model.js";
import type { Provider } from "./providers.js";

type Content = ModelAnswer["content"];
type Part = Extract<Content[number], { type: "text" | "reasoning" | "tool-call" }>;

/** An answer's parts as plain JSON, with only what has to go back to the model. */
export function toStoredContent(written: Content, protocol: Provider["protocol"]): Content {
  let parts = written.flatMap((part): Part[] => {
    if (part.type === "tool-call") return [{ ...part, input: null }];
    return part.type === "text" || part.type === "reasoning" ? [part] : [];
  });
  if (protocol === "openai_chat") parts = parts.flatMap(forChat);
  if (protocol === "openai") parts = forResponses(parts);
  return JSON.parse(JSON.stringify(parts));
}

/** The SDK reads Gemini's signature under one name, and sends it back only from another. */
function forChat(part: Part): Part[] {
  if (part.type === "reasoning") return [];
  const thoughtSignature = part.providerOptions?.openaiCompatible?.thoughtSignature;
  return [{ ...part, providerOptions: thoughtSignature ? { google: { thoughtSignature } } : undefined }];
}

function forResponses(parts: Part[]): Part[] {
  const sealed = parts.filter((part) => part.providerOptions?.openai?.reasoningEncryptedContent);
  // Each part of a summary repeats its item's encrypted reasoning.
  const lastOfItem = new Map(sealed.map((part) => [part.providerOptions?.openai?.itemId, part]));
  return parts.map((part) => {
    const { itemId, reasoningEncryptedContent, ...rest } = part.providerOptions?.openai ?? {};
    if (lastOfItem.get(itemId) === part) return part;
    // OpenAI refuses an item's id without the reasoning that came before it.
    return { ...part, providerOptions: { openai: sealed.length > 0 ? { ...rest, itemId } : rest } };
  });
}
