import { StepgateError } from "@stepgate/core";

const MARKS: Readonly<Record<string, string>> = { "255,254": "UTF-16LE", "254,255": "UTF-16BE" };

/** Reads UTF-8, or UTF-16 if a byte order mark says so. With `isCut`, half a character at the end is dropped. */
export function decodeText(bytes: Uint8Array, { isCut = false }: { readonly isCut?: boolean } = {}): string {
  const encoding = MARKS[bytes.subarray(0, 2).join()] ?? "UTF-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    throw unreadable(new TextDecoder(encoding).decode(bytes), encoding);
  }
  if (text.includes("\0")) throw unreadable(text, encoding);
  return text;
}

function unreadable(text: string, encoding: string): StepgateError {
  const [odd, what] = text.includes("\0")
    ? ["\0", "a NUL character, as UTF-16 without a byte order mark, UTF-32 and binary files have"]
    : ["\uFFFD", `a character that is not ${encoding}`];
  const line = text.slice(0, text.indexOf(odd)).split(/\r\n|\r|\n/).length;
  return new StepgateError(`Line ${line} has ${what}. Save the file as UTF-8.`, { code: "bad_encoding" });
}
