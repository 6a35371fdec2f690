import type { DirectoryEntry, FileType } from "@stepgate/environments";
import { LIMITS } from "./limits.js";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const EMPTY: Buffer = Buffer.alloc(0);

interface Node {
  /** `other` is /dev/null. */
  readonly type: FileType;
  readonly id: number;
  mode: number;
  modified: number;
  /** A file's content or a link's target, in the first `size` bytes. Those bytes are never changed in place. */
  bytes: Buffer;
  size: number;
  readonly children?: Map<string, Node>;
}

export type NodeInfo = Pick<Node, "type" | "id" | "mode" | "modified" | "size">;

export type Entry = Readonly<Pick<Node, "type" | "mode" | "modified" | "bytes" | "size">>;

interface Slot {
  readonly path: string;
  readonly siblings: Map<string, Node>;
  readonly name: string;
  readonly node: Node | undefined;
}

const REASONS = {
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  EISDIR: "illegal operation on a directory",
  EEXIST: "file already exists",
  ENOTEMPTY: "directory not empty",
  EINVAL: "invalid argument",
  ELOOP: "too many levels of symbolic links",
  ENAMETOOLONG: "name too long",
  ENOSPC: `the sandbox is full (it holds ${LIMITS.fileSystemBytes / 2 ** 20} MB in ${LIMITS.fileSystemEntries} files)`,
} as const;

export function fileError(code: keyof typeof REASONS, path: string): Error {
  return Object.assign(new Error(`${code}: ${REASONS[code]}, '${path.slice(0, 200)}'`), { code });
}

/**
 * A sandbox's files. They stay in the engine's thread, so that killing a command's shell loses none, and so each
 * operation is a small one. just-bash's own store is not used: it writes over links and has no cap on entries.
 */
export class MemoryFiles {
  #nextId = 1;
  #bytes = 0;
  #entries = 0;
  readonly #root: Node = this.#node("directory");

  constructor() {
    this.makeDirectory("/dev", false);
    this.#add(this.#find("/dev/null", false), "other");
  }

  stat(path: string, follow: boolean): NodeInfo {
    const { type, id, mode, modified, size } = this.#existing(path, follow);
    return { type, id, mode, modified, size };
  }

  realPath(path: string): string {
    this.#existing(path, true);
    return this.#find(path, true).path;
  }

  /** A copy, which has a buffer of its own. */
  read(path: string, start = 0, length = Infinity): Uint8Array {
    const node = this.#existing(path, true);
    if (node.children) throw fileError("EISDIR", path);
    return new Uint8Array(node.bytes.subarray(start, Math.min(node.size, start + length)));
  }

  write(path: string, data: Uint8Array, append: boolean): void {
    const slot = this.#find(path, true);
    if (slot.node?.children) throw fileError("EISDIR", path);
    if (slot.node?.type === "other") return;
    const old = slot.node?.size ?? 0;
    const size = (append ? old : 0) + data.length;
    if (this.#bytes - old + size > LIMITS.fileSystemBytes) throw fileError("ENOSPC", path);
    const node = slot.node ?? this.#add(slot, "file");
    if (!append) node.bytes = Buffer.from(data);
    else {
      // Spare room keeps a loop of appends from copying the file each time.
      if (size > node.bytes.length) node.bytes = Buffer.concat([node.bytes.subarray(0, old)], Math.ceil(size * 1.25));
      node.bytes.set(data, old);
    }
    this.#bytes += size - old;
    Object.assign(node, { size, modified: Date.now() });
  }

  list(path: string): DirectoryEntry[] {
    const { children } = this.#existing(path, true);
    if (!children) throw fileError("ENOTDIR", path);
    return [...children.keys()].sort().map((name) => ({ name, type: (children.get(name) as Node).type }));
  }

  makeDirectory(path: string, recursive: boolean): void {
    const slot = this.#find(path, recursive, recursive);
    if (!slot.node) this.#add(slot, "directory");
    else if (!recursive || !slot.node.children) throw fileError("EEXIST", path);
  }

  makeLink(target: string, path: string): void {
    const slot = this.#find(path, false);
    if (slot.node) throw fileError("EEXIST", path);
    if (target.length > 1024) throw fileError("ENAMETOOLONG", target);
    this.#add(slot, "symlink").bytes = Buffer.from(target);
  }

  readLink(path: string): string {
    const node = this.#existing(path, false);
    if (node.type !== "symlink") throw fileError("EINVAL", path);
    return node.bytes.toString();
  }

  /** Removes a file, a link or an empty directory. */
  remove(path: string): void {
    const { node, siblings, name } = this.#find(path, false);
    if (!node) throw fileError("ENOENT", path);
    if (node.children?.size) throw fileError("ENOTEMPTY", path);
    if (node === this.#root) throw fileError("EINVAL", path);
    siblings.delete(name);
    this.#bytes -= node.size;
    this.#entries--;
  }

  rename(from: string, to: string): void {
    const [source, target] = [this.#find(from, false), this.#find(to, false)];
    if (!source.node) throw fileError("ENOENT", from);
    if (source.node === target.node) return;
    if (source.node === this.#root || target.path.startsWith(`${source.path}/`)) throw fileError("EINVAL", to);
    if (target.node) this.remove(to);
    source.siblings.delete(source.name);
    target.siblings.set(target.name, source.node);
  }

  change(path: string, change: Partial<Pick<Node, "mode" | "modified">>): void {
    const node = this.#existing(path, true);
    node.mode = (change.mode ?? node.mode) & 0o7777;
    node.modified = change.modified ?? node.modified;
  }

  allPaths(): string[] {
    return [...this.snapshot().keys()];
  }

  /** Every entry by its path, each folder before what is in it. It copies no content. */
  snapshot(): Map<string, Entry> {
    const found: [string, Node][] = [["", this.#root]];
    for (const [path, { children = [] }] of found)
      for (const [name, child] of children) found.push([`${path}/${name}`, child]);
    return new Map(
      found.map(([path, { type, mode, modified, bytes, size }]) => [
        path || "/",
        { type, mode, modified, bytes, size },
      ]),
    );
  }

  #node(type: FileType): Node {
    const common = { type, id: this.#nextId++, modified: Date.now(), bytes: EMPTY, size: 0 };
    return type === "directory" ? { ...common, mode: 0o755, children: new Map() } : { ...common, mode: 0o644 };
  }

  #add({ siblings, name, path }: Slot, type: FileType): Node {
    if (this.#entries >= LIMITS.fileSystemEntries) throw fileError("ENOSPC", path);
    const node = this.#node(type);
    siblings.set(name, node);
    this.#entries++;
    return node;
  }

  #existing(path: string, follow: boolean): Node {
    const { node } = this.#find(path, follow);
    if (!node) throw fileError("ENOENT", path);
    return node;
  }

  /** The place that a path names. Only its last part may be missing, unless `makeParents` is set. */
  #find(path: string, follow: boolean, makeParents = false): Slot {
    if (path.length > MAX_PATH_LENGTH) throw fileError("ENAMETOOLONG", path);
    const parts = (text: string): string[] => text.split("/").filter((part) => part !== "" && part !== ".");
    const left = parts(path);
    const trail: Slot[] = [{ path: "/", siblings: new Map(), name: "", node: this.#root }];
    let links = 0;
    for (let name = left.shift(); name !== undefined; name = left.shift()) {
      const parent = trail.at(-1) as Slot;
      const siblings = parent.node?.children;
      if (!siblings) throw fileError(parent.node ? "ENOTDIR" : "ENOENT", path);
      if (name.length > 255) throw fileError("ENAMETOOLONG", path);
      const slot = { path: `${trail.length > 1 ? parent.path : ""}/${name}`, siblings, name, node: siblings.get(name) };
      if (name === "..") trail.length = Math.max(1, trail.length - 1);
      else if (slot.node?.type === "symlink" && (follow || left.length > 0)) {
        if (++links > MAX_LINKS) throw fileError("ELOOP", path);
        const target = slot.node.bytes.toString();
        if (target.startsWith("/")) trail.length = 1;
        left.unshift(...parts(target));
      } else trail.push(makeParents && !slot.node ? { ...slot, node: this.#add(slot, "directory") } : slot);
    }
    return trail.at(-1) as Slot;
  }
}
