import { isDeepStrictEqual } from "node:util";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "@stepgate/core/host";
import type { ToolOutput } from "@stepgate/environments";
import { z } from "zod";
import { cut } from "../wording.js";

const MAX_RESULT_CHARACTERS = 64 * 1024;
const SHOWN_IMAGES = /^image\/(png|jpeg|gif|webp)$/;

/** A result is not held to its tool's `outputSchema`: to fail a call that has run would invite the model to repeat it. */
export const resultSchema = CallToolResultSchema.extend({ structuredContent: z.unknown().optional() });

export function toOutput({ content, structuredContent, isError }: z.output<typeof resultSchema>): ToolOutput {
  const image = content.filter((part) => part.type === "image").find(({ mimeType }) => SHOWN_IMAGES.test(mimeType));
  const texts = content.map((part): string => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    return part === image ? "[An image follows.]" : `[A part of type ${part.type} is left out.]`;
  });
  if (structuredContent != null && !isSaid(structuredContent, texts))
    texts.push(JSON.stringify(structuredContent, markRounded));
  return {
    text: cut(texts.join("\n"), MAX_RESULT_CHARACTERS),
    image: image && { mediaType: image.mimeType, data: image.data },
    isError,
  };
}

/** Most servers repeat their data as text. Some wrap it in one key, such as `result`, with a text for each item. */
function isSaid(data: unknown, texts: readonly string[]): boolean {
  const says = (text: string | undefined, value: unknown): boolean =>
    text === value || isDeepStrictEqual(parseIfJson(text ?? ""), value);
  const values = isRecord(data) ? Object.values(data) : [];
  const inner = values.length === 1 ? values[0] : data;
  if (texts.some((text) => says(text, data) || says(text, inner))) return true;
  if (!Array.isArray(inner) || texts.length === 0 || inner.length !== texts.length) return false;
  return inner.every((item, index) => says(texts[index], item));
}

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The SDK has parsed such a number already. Unmarked, it would pass for an id that it is not. */
function markRounded(_key: string, value: unknown): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? `${value} (rounded)` : value;
}
