import { posix } from "node:path";
import type { DirectoryEntry, FileType } from "../contract.js";
import { type ToolContext, toolError } from "./tool.js";

const MAX_ENTRIES = 500_000;
const SKIPPED: readonly string[] = [".git", "node_modules"];
/** What one unreadable or vanished entry gives. Anything else, such as a lost connection, ends the search. */
const PASSED_OVER: readonly unknown[] = ["EACCES", "EPERM", "ENOENT", "ENOTDIR", "EISDIR", "EINVAL", "EIO"];

export interface WalkedEntry {
  readonly path: string;
  /** From the root of the walk. */
  readonly relative: string;
  readonly type: FileType;
}

export function passOver(error: NodeJS.ErrnoException): undefined {
  if (!PASSED_OVER.includes(error.code)) throw error;
  return undefined;
}

/** Everything under a directory, in sorted order. It follows no links, and enters .git or node_modules only if the glob names it. */
export async function* walk(
  context: ToolContext,
  root: string,
  glob: string,
  depth = Infinity,
): AsyncGenerator<WalkedEntry> {
  const skipped = SKIPPED.filter((name) => !glob.split(/[/{,}]/).includes(name));
  const key = ({ name, type }: DirectoryEntry): string => (type === "directory" ? `${name}/` : name);
  let seen = 0;

  async function* visit(prefix: string, level: number): AsyncGenerator<WalkedEntry> {
    context.signal.throwIfAborted();
    const listing = context.environment.list(posix.join(root, prefix));
    const entries = (await (level === 1 ? listing : listing.catch(passOver))) ?? [];
    seen += entries.length;
    if (seen > MAX_ENTRIES)
      throw toolError(`There are more than ${MAX_ENTRIES} files to search. Give a narrower path.`);
    for (const { name, type } of entries.sort((a, b) => (key(a) < key(b) ? -1 : 1))) {
      const relative = prefix + name;
      yield { path: posix.join(root, relative), relative, type };
      if (type === "directory" && level < depth && !skipped.includes(name)) yield* visit(`${relative}/`, level + 1);
    }
  }
  yield* visit("", 1);
}
