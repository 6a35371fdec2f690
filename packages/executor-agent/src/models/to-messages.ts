import type { ToolOutput } from "@stepgate/environments";
import type { ModelMessage, ToolResultPart, UserContent } from "ai";
import type { Said, ToolCall } from "./call-model.js";
import { chatReasoningOptions } from "./chat-reasoning.js";

const UNFINISHED: ToolOutput = { text: "The turn was stopped. This call did not finish, or never ran.", isError: true };

/** A history can be sent to any model at any time: every tool call in it gets a result. */
export function toMessages(history: readonly Said[], model: string, withThinking: boolean): ModelMessage[] {
  const messages = history.flatMap((entry, index): ModelMessage[] =>
    entry.kind === "user"
      ? [{ role: "user", content: entry.text }]
      : answerToMessages(entry, index, { isOwn: entry.model === model, withThinking }),
  );
  // Each request repeats the one before, so Anthropic is asked to cache all of it.
  const last = messages.at(-1);
  if (last) last.providerOptions = { ...last.providerOptions, anthropic: { cacheControl: { type: "ephemeral" } } };
  return messages;
}

/** Another model's thinking, signatures and call ids are in a form that this one's provider may refuse. */
function answerToMessages(
  { answer, outputs }: Extract<Said, { kind: "answer" }>,
  index: number,
  { isOwn, withThinking }: { readonly isOwn: boolean; readonly withThinking: boolean },
): ModelMessage[] {
  const { calls } = answer;
  if (calls.length === 0 && answer.text.trim() === "") return [];
  const idOf = (at: number): string => (isOwn ? (calls[at] as ToolCall).id : `call_${index}_${at}`);
  let called = 0;
  const content = answer.content.flatMap((written): typeof answer.content => {
    const part = isOwn ? written : { ...written, providerOptions: undefined };
    if (part.type === "tool-call") {
      const at = called++;
      return [{ ...part, toolCallId: idOf(at), input: objectOrEmpty(calls[at]?.input) }];
    }
    if (part.type === "text") return part.text.trim() === "" ? [] : [part];
    return isOwn && withThinking ? [part] : [];
  });
  const providerOptions = isOwn ? chatReasoningOptions(answer) : undefined;
  const messages: ModelMessage[] = [{ role: "assistant", content, providerOptions }];
  if (calls.length === 0) return messages;

  const results = calls.map((call, at) => toResult({ ...call, id: idOf(at) }, outputs[at] ?? UNFINISHED));
  messages.push({ role: "tool", content: results });
  // Chat Completions has no place for an image in a tool's result.
  const images = outputs.flatMap(({ image }, at): Exclude<UserContent, string> => {
    if (!image) return [];
    return [
      { type: "text", text: `The image from call ${at + 1} (${calls[at]?.name}):` },
      // As bytes, because the SDK would download text that looks like an address.
      { type: "image", image: Buffer.from(image.data, "base64"), mediaType: image.mediaType },
    ];
  });
  return images.length > 0 ? [...messages, { role: "user", content: images }] : messages;
}

function toResult({ id, name }: ToolCall, { text, isError }: ToolOutput): ToolResultPart {
  // Chat Completions has no flag for an error either.
  const output: ToolResultPart["output"] = isError
    ? { type: "error-text", value: `Error: ${text}` }
    : { type: "text", value: text.trim() === "" ? "(no output)" : text };
  return { type: "tool-result", toolCallId: id, toolName: name, output };
}

function objectOrEmpty(input: unknown): unknown {
  return typeof input === "object" && input !== null && !Array.isArray(input) ? input : {};
}
