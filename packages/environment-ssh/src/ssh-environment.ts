import { posix } from "node:path";
import type {
  ByteRange,
  CommandRequest,
  DirectoryEntry,
  Environment,
  FileStat,
  FileType,
  RunningCommand,
} from "@stepgate/environments";
import type { FileEntry, Stats } from "ssh2";
import { ConnectionPool } from "./connection-pool.js";
import { startRemotely } from "./remote-command.js";
import type { Route } from "./route.js";
import { type Ask, SftpSession } from "./sftp-session.js";

const READ_BYTES = 128 * 1024;
/** By the top bits of a mode. */
const TYPES: Readonly<Record<number, FileType>> = { 4: "directory", 8: "file", 10: "symlink" };

export class SshEnvironment implements Environment {
  readonly sandbox: boolean = false;
  readonly #pool: ConnectionPool;
  readonly #sftp: SftpSession;

  constructor(findRoute: () => Promise<Route>) {
    this.#pool = new ConnectionPool(findRoute);
    this.#sftp = new SftpSession(this.#pool);
  }

  readFile(path: string, { start, length }: ByteRange = { start: 0, length: Infinity }): Promise<Buffer> {
    return this.#sftp.use(path, async (ask) => {
      const handle = await ask<Buffer>((sftp, done) => sftp.open(path, "r", done));
      try {
        const chunks: Buffer[] = [];
        for (let total = 0; total < length; ) {
          const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, length - total));
          const count = await ask<number>((sftp, done) =>
            sftp.read(handle, chunk, 0, chunk.length, start + total, done),
          );
          if (!count) break;
          chunks.push(chunk.subarray(0, count));
          total += count;
        }
        return Buffer.concat(chunks);
      } finally {
        await ask((sftp, done) => sftp.close(handle, done));
      }
    });
  }

  writeFile(path: string, data: Uint8Array, mode?: number): Promise<void> {
    return this.#sftp.use(path, async (ask) => {
      const open = (): Promise<Buffer> => ask((sftp, done) => sftp.open(path, "w", { mode: mode ?? 0o666 }, done));
      const handle = await open().catch(async (error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
        await makeDirectory(ask, posix.dirname(path));
        return open();
      });
      try {
        if (mode !== undefined) await ask((sftp, done) => sftp.fchmod(handle, mode, done));
        if (data.length > 0) await ask((sftp, done) => sftp.write(handle, Buffer.from(data), 0, data.length, 0, done));
      } finally {
        await ask((sftp, done) => sftp.close(handle, done));
      }
    });
  }

  removeFile(path: string): Promise<void> {
    return this.#sftp.use(path, (ask) => ask((sftp, done) => sftp.unlink(path, done)));
  }

  async list(path: string): Promise<DirectoryEntry[]> {
    const entries = await this.#sftp.use(path, (ask) => ask<FileEntry[]>((sftp, done) => sftp.readdir(path, done)));
    return entries.map(({ filename, attrs }) => ({ name: filename, type: typeOf(attrs.mode) }));
  }

  stat(path: string): Promise<FileStat | undefined> {
    return this.#sftp.use(path, (ask) => statOf(ask, path));
  }

  readLink(path: string): Promise<string | undefined> {
    return this.#sftp.use(path, async (ask) => {
      // Servers differ in how they refuse to read what is not a link, and a refusal must not pass for "no link".
      const found = await statOf(ask, path, "lstat");
      return found?.type === "symlink" ? ask<string>((sftp, done) => sftp.readlink(path, done)) : undefined;
    });
  }

  start(request: CommandRequest): Promise<RunningCommand> {
    return startRemotely(this.#pool, this, request);
  }

  async close(): Promise<void> {
    this.#pool.close();
  }
}

function typeOf(mode: number): FileType {
  return TYPES[mode >> 12] ?? "other";
}

async function statOf(ask: Ask, path: string, how: "stat" | "lstat" = "stat"): Promise<FileStat | undefined> {
  try {
    const { mode, size } = await ask<Stats>((sftp, done) => sftp[how](path, done));
    return { type: typeOf(mode), size, mode: mode & 0o7777 };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

async function makeDirectory(ask: Ask, path: string): Promise<void> {
  if (path === "/" || (await statOf(ask, path))) return;
  await makeDirectory(ask, posix.dirname(path));
  await ask((sftp, done) => sftp.mkdir(path, done)).catch(async (error: unknown) => {
    // Another write may have made it meanwhile.
    if (!(await statOf(ask, path))) throw error;
  });
}
