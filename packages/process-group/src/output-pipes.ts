import { constants, existsSync, openSync } from "node:fs";
import { mkdtemp, rm, unlink } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface OutputPipe {
  readonly reader: Socket;
  /** The descriptor to give to the child, and then to close. */
  readonly writer: number;
}

/**
 * Real pipes for stdout and stderr. Node's own are sockets, on which Linux fails `echo oops > /dev/stderr`.
 * Undefined where they are not needed or cannot be made.
 */
export async function openOutputPipes(): Promise<[OutputPipe, OutputPipe] | undefined> {
  const mkfifo = process.platform === "linux" ? ["/usr/bin/mkfifo", "/bin/mkfifo"].find(existsSync) : undefined;
  if (!mkfifo) return undefined;
  const folder = await mkdtemp(join(tmpdir(), "stepgate-pipes-")).catch(() => undefined);
  if (!folder) return undefined;
  try {
    const { execa } = await import("execa");
    await execa(mkfifo, ["out", "err"], { cwd: folder, extendEnv: false, cleanup: false });
    return [openPipe(join(folder, "out")), openPipe(join(folder, "err"))];
  } catch {
    return undefined;
  } finally {
    // Not left to `rm`, which would stat them. After the stat of a pipe, Node's next `require` follows no links, and a
    // package that pnpm installed then cannot find its dependencies.
    await Promise.allSettled(["out", "err"].map((name) => unlink(join(folder, name))));
    await rm(folder, { recursive: true, force: true });
  }
}

function openPipe(path: string): OutputPipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
}
