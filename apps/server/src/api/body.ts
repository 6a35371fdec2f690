import { isNestedDeeperThan } from "@stepgate/core/host";
import type { Settings } from "@stepgate/engine";
import { HttpError } from "./http-error.js";

/** Stops reading at the limit, whatever length the sender declared. */
export async function readBytes(request: Request, limit: number): Promise<Buffer> {
  const tooLarge = (): HttpError =>
    new HttpError(413, `The body is larger than ${limit} bytes. Send less, or raise limits.body_bytes.`);
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge();
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; reader; ) {
    const { done, value } = await reader.read().catch(() => {
      throw new HttpError(400, "The body was cut off. Send it again.");
    });
    if (done) break;
    size += value.length;
    if (size > limit) throw tooLarge();
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

/** Undefined for an empty body. The content type is not looked at, since `curl -d` and many senders get it wrong. */
export async function readJson(request: Request, limits: Settings["limits"]): Promise<unknown> {
  const encoding = request.headers.get("content-encoding") ?? "identity";
  if (encoding.toLowerCase() !== "identity") throw new HttpError(415, "The body is compressed. Send plain JSON.");
  const bytes = await readBytes(request, limits.body_bytes);
  if (bytes.length === 0) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new HttpError(400, `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
  const depth = limits.nesting_depth;
  if (isNestedDeeperThan(value, depth))
    throw new HttpError(422, `The body is nested more than ${depth} deep. Flatten it, or raise limits.nesting_depth.`);
  return value;
}
