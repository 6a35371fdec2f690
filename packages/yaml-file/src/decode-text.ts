import { StepgateError } from "@stepgate/core";

/** Reads UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = detectEncoding(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const before = new TextDecoder(encoding).decode(bytes).split("\uFFFD")[0] ?? "";
    const line = before.split(/\r\n|\r|\n/).length;
    throw new StepgateError(
      `Line ${line} has a character that is not ${encoding.toUpperCase()}. Save the file as UTF-8.`,
      {
        code: "bad_encoding",
        cause,
      },
    );
  }
}

function detectEncoding(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // Text has no NUL, so those near the start are halves of UTF-16 units, and mostly the high halves.
  const nuls = [...bytes.subarray(0, 256).entries()].filter(([, byte]) => byte === 0);
  if (nuls.length === 0) return "utf-8";
  return nuls.filter(([index]) => index % 2 === 1).length * 2 >= nuls.length ? "utf-16le" : "utf-16be";
}
