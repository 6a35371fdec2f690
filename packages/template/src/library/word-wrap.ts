import { charge, chargeText, fail } from "../rendering.js";
import { substring } from "../values/text.js";
import { plainText, type Text } from "../values/value.js";

interface WrapStyle {
  readonly width: number;
  readonly breakLongWords: boolean;
  readonly breakOnHyphens: boolean;
}

const AFTER_HYPHEN = /(?<=[\p{L}_]{2}-|[\p{L}_]-[\p{L}_]-)(?=[\p{L}_]-?[\p{L}_])/u;

/** Python's `textwrap.wrap` for one line. */
export function wrapLine(line: Text, style: WrapStyle): Text[] {
  if (style.width < 1) fail("runtime", "wordwrap needs a width of at least 1.");
  const source = plainText(line);
  chargeText(source.length * 4);
  const words = source.match(/[ \t]+|[^ \t]+/g) ?? [];
  // Reversed, so that the next chunk is the cheap one to take.
  const chunks = (style.breakOnHyphens ? words.flatMap((word) => word.split(AFTER_HYPHEN)) : words).reverse();
  const lines: Text[] = [];
  let position = 0;
  charge(chunks.length);
  while (chunks.length > 0) {
    charge(2);
    if (lines.length > 0 && isBlank(chunks.at(-1))) position += chunks.pop()?.length ?? 0;
    const taken = takeLine(chunks, style);
    const length = taken.join("").length;
    const kept = length - (isBlank(taken.at(-1)) ? (taken.at(-1)?.length ?? 0) : 0);
    if (kept > 0) lines.push(substring(line, position, position + kept));
    position += length;
  }
  return lines.length > 0 ? lines : [""];
}

function takeLine(chunks: string[], { width, breakLongWords, breakOnHyphens }: WrapStyle): string[] {
  const taken: string[] = [];
  let room = width;
  let next = chunks.pop();
  for (; next !== undefined && next.length <= room; next = chunks.pop()) {
    taken.push(next);
    room -= next.length;
  }
  if (next === undefined) return taken;
  if (next.length > width && breakLongWords) {
    const hyphen = breakOnHyphens ? next.slice(0, room).lastIndexOf("-") : -1;
    let cut = hyphen > 0 && /[^-]/.test(next.slice(0, hyphen)) ? hyphen + 1 : room;
    // Never between the halves of a surrogate pair.
    if ((next.codePointAt(cut - 1) ?? 0) > 0xffff) cut++;
    taken.push(next.slice(0, cut));
    if (cut < next.length) chunks.push(next.slice(cut));
  } else if (taken.length === 0) taken.push(next);
  else chunks.push(next);
  return taken;
}

function isBlank(chunk: string | undefined): boolean {
  return chunk !== undefined && /^(?:[ \t]|$)/.test(chunk);
}
