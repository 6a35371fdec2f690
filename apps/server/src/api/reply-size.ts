const MAX_BYTES = 10_000_000;

/** As many of the first items as fit in one reply. One that is too large by itself is still given. */
export function leadingPart<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  const end = items.findIndex((item, index) => {
    bytes += Buffer.byteLength(JSON.stringify(item)) + 1;
    return index > 0 && bytes > MAX_BYTES;
  });
  return items.slice(0, end === -1 ? undefined : end);
}
