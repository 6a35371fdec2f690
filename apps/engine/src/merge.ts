/** `{ ...base, ...change }`, for the paths that every step takes: on Node 20 a spread that adds keys is many times slower. */
export function merge<Base extends object, Change extends object>(
  base: Base,
  change: Change,
): Omit<Base, keyof Change> & Change {
  return Object.assign({}, base, change);
}
