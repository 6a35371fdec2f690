/** The labels and the keys of the event's data that a pipeline reads, so that a form can ask for each. */
export class EventReads {
  readonly #paths = new Map<string, readonly string[]>();

  /** Each starts with `labels` or `metadata`. A value that is read whole stands for its parts. */
  get paths(): (readonly string[])[] {
    const isInsideAnother = (path: readonly string[]): boolean =>
      path.some((_, length) => this.#paths.has(JSON.stringify(path.slice(0, length))));
    return [...this.#paths.values()].filter((path) => !isInsideAnother(path)).sort();
  }

  add(read: readonly string[]): void {
    const [root = "", key, ...below] = read[0] === "context" ? read.slice(1) : read;
    if (key === undefined || (root !== "labels" && root !== "metadata")) return;
    // A list is asked for whole.
    const item = root === "labels" ? 0 : below.findIndex((part) => /^-?\d+$/.test(part));
    const path = [root, key, ...(item === -1 ? below : below.slice(0, item))];
    this.#paths.set(JSON.stringify(path), path);
  }
}
