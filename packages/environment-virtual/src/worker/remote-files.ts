import { posix } from "node:path";
import { receiveMessageOnPort } from "node:worker_threads";
import type { CpOptions, FileContent, FsStat, IFileSystem, MkdirOptions, RmOptions } from "just-bash";
import { fileError, type MemoryFiles, type NodeInfo } from "../memory-files.js";
import type { FileReply, FileRequest, WorkerSetup } from "../protocol.js";

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

// Taken now, because just-bash hides these globals while a script runs.
const { store, wait } = Atomics;

/** just-bash's view of the files in the engine's process. The worker sleeps through each request, so none pile up. */
export class RemoteFiles implements IFileSystem {
  constructor(private readonly setup: WorkerSetup) {}

  async readFile(path: string, options?: Encoding): Promise<string> {
    return Buffer.from(this.#ask("read", path)).toString(encodingOf(options));
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    // The bytes arrive as a view into a larger message.
    return this.#ask("read", path).slice();
  }

  async writeFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    this.#write(path, content, options, false);
  }

  async appendFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    this.#write(path, content, options, true);
  }

  async exists(path: string): Promise<boolean> {
    return this.#look(path, true) !== undefined;
  }

  async stat(path: string): Promise<FsStat> {
    return asStat(this.#ask("stat", path, true));
  }

  async lstat(path: string): Promise<FsStat> {
    return asStat(this.#ask("stat", path, false));
  }

  async mkdir(path: string, options?: MkdirOptions): Promise<void> {
    this.#ask("makeDirectory", path, options?.recursive ?? false);
  }

  async createExclusive(path: string, { mode, directory }: { mode: number; directory?: boolean }): Promise<void> {
    if (this.#look(path, false)) throw fileError("EEXIST", path);
    if (directory) this.#ask("makeDirectory", path, false);
    else this.#ask("write", path, new Uint8Array(), false);
    this.#ask("change", path, { mode });
  }

  async readdir(path: string): Promise<string[]> {
    return this.#ask("list", path).map(({ name }) => name);
  }

  async rm(path: string, options: RmOptions = {}): Promise<void> {
    const found = this.#look(path, false);
    if (!found && options.force) return;
    if (found?.type === "directory" && options.recursive) {
      for (const name of await this.readdir(path)) await this.rm(posix.join(path, name), options);
    }
    this.#ask("remove", path);
  }

  async cp(from: string, to: string, options: CpOptions = {}): Promise<void> {
    const { type, mode } = this.#ask("stat", from, !options.recursive);
    if (type === "symlink") return this.symlink(await this.readlink(from), to);
    if (type === "directory") {
      if (!options.recursive) throw fileError("EISDIR", from);
      const names = await this.readdir(from);
      this.#ask("makeDirectory", to, true);
      for (const name of names) await this.cp(posix.join(from, name), posix.join(to, name), options);
    } else await this.writeFile(to, this.#ask("read", from));
    this.#ask("change", to, { mode });
  }

  async mv(from: string, to: string): Promise<void> {
    this.#ask("rename", from, to);
  }

  /** A hard link is a copy here. */
  async link(from: string, to: string): Promise<void> {
    if (this.#look(to, false)) throw fileError("EEXIST", to);
    await this.cp(from, to);
  }

  async symlink(target: string, path: string): Promise<void> {
    this.#ask("makeLink", target, path);
  }

  async readlink(path: string): Promise<string> {
    return this.#ask("readLink", path);
  }

  async realpath(path: string): Promise<string> {
    return this.#ask("realPath", path);
  }

  async chmod(path: string, mode: number): Promise<void> {
    this.#ask("change", path, { mode });
  }

  async utimes(path: string, _: Date, modified: Date): Promise<void> {
    this.#ask("change", path, { modified: modified.getTime() });
  }

  resolvePath(base: string, path: string): string {
    return posix.resolve("/", base, path);
  }

  getAllPaths(): string[] {
    return this.#ask("allPaths");
  }

  #write(path: string, content: FileContent, options: Encoding | undefined, append: boolean): void {
    const bytes = new Uint8Array(typeof content === "string" ? Buffer.from(content, encodingOf(options)) : content);
    try {
      this.#ask("write", path, bytes, append);
    } catch (error) {
      // Commands such as tar count on a write making its folders.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      this.#ask("makeDirectory", posix.dirname(path), true);
      this.#ask("write", path, bytes, append);
    }
  }

  #look(path: string, follow: boolean): NodeInfo | undefined {
    try {
      return this.#ask("stat", path, follow);
    } catch {
      return undefined;
    }
  }

  #ask<Method extends keyof MemoryFiles>(
    method: Method,
    ...args: Parameters<MemoryFiles[Method]>
  ): ReturnType<MemoryFiles[Method]> {
    const { port, replied } = this.setup;
    store(replied, 0, 0);
    port.postMessage({ method, args } satisfies FileRequest);
    // A wake-up meant for the request before can come late.
    while (wait(replied, 0, 0) !== "not-equal");
    const { value, error }: FileReply = receiveMessageOnPort(port)?.message ?? {};
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return value as ReturnType<MemoryFiles[Method]>;
  }
}

function encodingOf(options: Encoding | undefined): BufferEncoding {
  return (typeof options === "string" ? options : options?.encoding) ?? "utf8";
}

function asStat({ type, id, mode, size, modified }: NodeInfo): FsStat {
  const kinds = {
    isFile: type === "file" || type === "other",
    isDirectory: type === "directory",
    isSymbolicLink: type === "symlink",
  };
  return { ...kinds, mode, size, mtime: new Date(modified), dev: 1, ino: id };
}
