import type { Request } from "./bench.js";

/** Such as `sha256=`, `v1,` or `Bearer `. It is kept, so that a wrong value gets as far as the comparison. */
const SCHEME = /^\w{1,10}[=, ](?=[^=])/;

/** Undefined leaves the header out. */
export function withHeader(request: Request, name: string, value: string | undefined): Request {
  const others = Object.entries(request.headers).filter(([other]) => other !== name);
  return { ...request, headers: Object.fromEntries(value === undefined ? others : [...others, [name, value]]) };
}

/** Another value of the same length and form. */
export function wrongValue(value: string): string {
  const [scheme, rest] = split(value);
  return scheme + rest.replace(/[0-9a-z]/gi, (character) => (character === "1" ? "2" : "1"));
}

/** Malformed values, by what is wrong with them. None holds the whole of the genuine one. */
export function mangledValues(value: string): Record<string, string> {
  const [scheme, rest] = split(value);
  return {
    "an empty": "",
    "a short": scheme + rest.slice(0, Math.min(2, rest.length - 1)),
    "a long": wrongValue(value) + "1".repeat(2000),
    // As many characters, but more bytes.
    "a non-ASCII": scheme + "é".repeat(rest.length),
  };
}

/** Bodies with one letter or digit changed, near the start and near the end. */
export function changedBodies({ bytes }: Request): Uint8Array[] {
  const isPlain = (byte: number): boolean => /[0-9a-z]/i.test(String.fromCharCode(byte));
  return [bytes.findIndex(isPlain), bytes.findLastIndex(isPlain)].map((found) => {
    const index = Math.max(0, found);
    return Uint8Array.from(bytes, (byte, at) => (at !== index ? byte : byte === 0x31 ? 0x32 : 0x31));
  });
}

function split(value: string): [scheme: string, rest: string] {
  const scheme = SCHEME.exec(value)?.[0] ?? "";
  return [scheme, value.slice(scheme.length)];
}
