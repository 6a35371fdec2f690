import { isUtf8 } from "node:buffer";
import type { Entry, MemoryFiles } from "./memory-files.js";

/** Stored with runs, so its form must stay readable. Not base64, in which a secret could not be found and masked. */
export type Change =
  | ["remove" | "directory", path: string]
  | ["link", path: string, target: string]
  | ["append", path: string, content: string, encoding: "utf8" | "latin1"]
  | ["set", path: string, mode: number, modified: number];

type Snapshot = ReadonlyMap<string, Entry>;

const NEWLINE = 10;

/** A file that has only grown gives just its new bytes. No `append` has more than `pieceBytes`. */
export function findChanges(before: Snapshot, after: Snapshot, pieceBytes: number): Change[] {
  const kept = new Map([...before].filter(([path, old]) => continues(old, after.get(path))));
  const removed = [...before.keys()].filter((path) => !kept.has(path)).reverse();
  const made = [...after].flatMap(([path, entry]): Change[] => {
    const old = kept.get(path);
    const { type, mode, modified, bytes, size } = entry;
    if (type === "symlink") return old ? [] : [["link", path, bytes.toString()]];
    if (old?.size === size && old.mode === mode && old.modified === modified) return [];
    const content: Change[] =
      type === "directory" ? [["directory", path]] : appends(path, bytes.subarray(old?.size ?? 0, size), pieceBytes);
    return [...content, ["set", path, mode, modified]];
  });
  return [...removed.map((path): Change => ["remove", path]), ...made];
}

export function applyChange(files: MemoryFiles, change: Change): void {
  const [, path] = change;
  if (change[0] === "remove") files.remove(path);
  else if (change[0] === "directory") files.makeDirectory(path, true);
  else if (change[0] === "link") files.makeLink(change[2], path);
  else if (change[0] === "append") files.write(path, Buffer.from(change[2], change[3]), true);
  else if (change[0] === "set") files.change(path, { mode: change[2], modified: change[3] });
}

/** Groups the changes, in order, into parts whose JSON has at most `maxBytes`. */
export function intoParts(changes: readonly Change[], maxBytes: number): Change[][] {
  const parts: Change[][] = [];
  let room = 0;
  for (const change of changes) {
    const bytes = Buffer.byteLength(JSON.stringify(change)) + 1;
    if (bytes > room) {
      parts.push([]);
      room = maxBytes - 1;
    }
    parts.at(-1)?.push(change);
    room -= bytes;
  }
  return parts;
}

function continues(old: Entry, now: Entry | undefined): boolean {
  if (now?.type !== old.type) return false;
  if (old.type === "symlink") return now.bytes.equals(old.bytes);
  if (now.size < old.size) return false;
  return now.bytes === old.bytes || now.bytes.compare(old.bytes, 0, old.size, 0, old.size) === 0;
}

function appends(path: string, bytes: Buffer, pieceBytes: number): Change[] {
  const changes: Change[] = [];
  let start = 0;
  do {
    const most = bytes.subarray(start, start + pieceBytes);
    // Ending at a line keeps characters and secrets whole.
    const lineEnd = start + pieceBytes < bytes.length ? most.lastIndexOf(NEWLINE) + 1 : 0;
    const piece = lineEnd > 0 ? most.subarray(0, lineEnd) : most;
    const encoding = isUtf8(piece) ? "utf8" : "latin1";
    changes.push(["append", path, piece.toString(encoding), encoding]);
    start += piece.length;
  } while (start < bytes.length);
  return changes;
}
