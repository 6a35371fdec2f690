import { createHash } from "node:crypto";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { StepgateError } from "@stepgate/core";
import type { ToolOutput } from "@stepgate/environments";
import type { McpServerSettings } from "../settings.js";
import { cut, noSuch } from "../wording.js";

const MAX_RESULT_CHARACTERS = 64 * 1024;
const MAX_PAGES = 100;
const SHOWN_IMAGES = /^image\/(png|jpeg|gif|webp)$/;

export async function listTools(client: Client, options: RequestOptions): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const listed = await client.listTools(cursor ? { cursor } : undefined, options);
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`its list of tools has more than ${MAX_PAGES} pages`);
}

export function chooseTools(listed: readonly Tool[], { tools: wanted }: McpServerSettings): Tool[] {
  const names = listed.map(({ name }) => name);
  const missing = wanted?.find((name) => !names.includes(name));
  if (missing !== undefined)
    throw new StepgateError(noSuch("tool", missing, names, "Take it out."), { code: "bad_config" });
  return listed.filter(({ name }) => wanted?.includes(name) ?? true);
}

/** Providers take 64 letters, digits, `_` and `-`. A name that must change gets a hash, so that two cannot become one. */
export function offeredName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]/g, "_").slice(0, 57)}_${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
}

export function toOutput({ content = [], structuredContent, isError }: CallToolResult): ToolOutput {
  const image = content.filter((part) => part.type === "image").find(({ mimeType }) => SHOWN_IMAGES.test(mimeType));
  const texts = content.map((part): string => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    return part === image ? "[An image follows.]" : `[A part of type ${part.type} is left out.]`;
  });
  const text = texts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
  return {
    text: cut(text, MAX_RESULT_CHARACTERS),
    image: image && { mediaType: image.mimeType, data: image.data },
    isError,
  };
}
