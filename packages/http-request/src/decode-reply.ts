import { promisify, TextDecoder } from "node:util";
import { brotliDecompress, gunzip, inflate, inflateRaw } from "node:zlib";
import { headerOf, type RawReply } from "./exchange.js";

const UTF_8 = new TextDecoder();
/** Each layer can cost as much work as the cap allows. */
const MOST_ENCODINGS = 3;

export type Decoded = { readonly text: string } | { readonly fault: "too_large" | "damaged" };

/**
 * The reply as text. The cap holds for its unpacked size too. undici's `decompress` interceptor is not used: it does not
 * cap the packed bytes, and it fails on bare deflate and on an empty body.
 */
export async function decodeReply(reply: RawReply, maxBytes: number): Promise<Decoded> {
  let { bytes } = reply;
  const encoding = headerOf(reply, "content-encoding");
  if (encoding !== "" && bytes.length > 0) {
    const layers = encoding.toLowerCase().split(",").reverse();
    if (layers.length > MOST_ENCODINGS) return { fault: "damaged" };
    try {
      for (const layer of layers) bytes = await unpack(bytes, layer.trim(), maxBytes);
    } catch (error) {
      return { fault: (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE" ? "too_large" : "damaged" };
    }
  }
  return { text: decoderFor(bytes, headerOf(reply, "content-type")).decode(bytes) };
}

async function unpack(bytes: Buffer, encoding: string, maxOutputLength: number): Promise<Buffer> {
  if (encoding === "gzip" || encoding === "x-gzip") return promisify(gunzip)(bytes, { maxOutputLength });
  if (encoding === "br") return promisify(brotliDecompress)(bytes, { maxOutputLength });
  // Servers also name things here that are no compression, such as `utf-8`.
  if (encoding !== "deflate") return bytes;
  const hasZlibHeader = ((bytes[0] ?? 0) & 0x0f) === 8;
  return promisify(hasZlibHeader ? inflate : inflateRaw)(bytes, { maxOutputLength });
}

function decoderFor(bytes: Buffer, contentType: string): TextDecoder {
  const charset = charsetOfMark(bytes) ?? /;\s*charset="?([\w.:-]+)/i.exec(contentType)?.[1]?.toLowerCase();
  if (charset === undefined || charset === "utf-8") return UTF_8;
  try {
    return new TextDecoder(charset);
  } catch {
    return UTF_8;
  }
}

function charsetOfMark(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : undefined;
}
