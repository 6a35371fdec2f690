const LONGEST_NAME = 200;

/** The candidate that `name` is most likely a slip for, if any is close enough to suggest. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  const typed = normalise(name);
  let best: string | undefined;
  let bestDistance = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    if (candidate === name) return candidate;
    const known = normalise(candidate);
    const allowed = allowedSlips(typed, known);
    if (Math.abs(typed.length - known.length) > allowed) continue;
    const distance = editDistance(typed, known);
    if (distance <= allowed && distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** A sentence to append to an error, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const meant = closestName(name, candidates);
  return meant === undefined ? "" : ` Did you mean "${meant}"?`;
}

function normalise(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

/** Short words are all near each other, so they get little room: `ulr` is `url`, but `ask` is not `ack`. */
function allowedSlips(typed: string, known: string): number {
  const length = Math.max(typed.length, known.length);
  if (length < 3) return 0;
  if (length === 3) return typed.length !== known.length || sorted(typed) === sorted(known) ? 1 : 0;
  return length < 8 ? 1 : length < 16 ? 2 : 3;
}

function sorted(word: string): string {
  return [...word].sort().join("");
}

/** Insertions, deletions, replacements and swaps of neighbours, at one each. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const swap = isSwap ? (older[j - 2] ?? 0) + 1 : replace;
      row.push(Math.min(replace, swap, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}
