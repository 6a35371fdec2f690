// Node's own search can compare the whole of a long needle at every position, with no way to stop it.
// So it is only asked for the needle's start, and each full comparison is paid for.
import { chargeText } from "../rendering.js";

const HEAD_LENGTH = 32;

export function indexOf(source: string, needle: string, from = 0): number {
  const head = needle.slice(0, HEAD_LENGTH);
  let index = source.indexOf(head, from);
  while (index >= 0 && !matchesAt(source, needle, index)) index = source.indexOf(head, index + 1);
  return index;
}

export function lastIndexOf(source: string, needle: string, from: number = source.length): number {
  const head = needle.slice(0, HEAD_LENGTH);
  let index = source.lastIndexOf(head, from);
  while (index >= 0 && !matchesAt(source, needle, index))
    index = index === 0 ? -1 : source.lastIndexOf(head, index - 1);
  return index;
}

function matchesAt(source: string, needle: string, index: number): boolean {
  chargeText(needle.length);
  return needle.length <= HEAD_LENGTH || source.startsWith(needle, index);
}
