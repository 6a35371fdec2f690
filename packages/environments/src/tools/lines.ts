import { StringDecoder } from "node:string_decoder";
import type { ToolContext } from "./tool.js";

const CHUNK_BYTES = 256 * 1024;
const MAX_LINE_CHARACTERS = 1024 * 1024;

export function readStart({ environment }: ToolContext, path: string): Promise<Buffer> {
  return environment.readFile(path, { start: 0, length: CHUNK_BYTES });
}

export function isBinary(start: Buffer): boolean {
  return start.subarray(0, 8000).includes(0);
}

/** A file's lines, a batch at a time, so that a log of any size can be read. `start` is from `readStart`. */
export async function* readLines(context: ToolContext, path: string, start: Buffer): AsyncGenerator<string[]> {
  const decoder = new StringDecoder();
  let chunk = start;
  let rest = "";
  for (let offset = CHUNK_BYTES; ; offset += CHUNK_BYTES) {
    const text = decoder.write(chunk);
    const lines = (rest + (offset === CHUNK_BYTES ? text.replace(/^\uFEFF/, "") : text)).split("\n");
    rest = (lines.pop() ?? "").slice(0, MAX_LINE_CHARACTERS);
    const ended = chunk.length < CHUNK_BYTES;
    if (ended) rest += decoder.end();
    if (ended && rest !== "") lines.push(rest);
    yield lines.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line));
    if (ended) return;
    context.signal.throwIfAborted();
    chunk = await context.environment.readFile(path, { start: offset, length: CHUNK_BYTES });
  }
}

/** At most that many bytes of a line, with a mark if it was cut. */
export function cutLine(line: string, maxBytes: number): string {
  if (Buffer.byteLength(line) <= maxBytes) return line;
  return `${new StringDecoder().write(Buffer.from(line).subarray(0, maxBytes))} [line cut]`;
}
