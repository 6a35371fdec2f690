import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { type JsonValue, StepgateError } from "@stepgate/core";
import type {
  ByteRange,
  CommandRequest,
  DirectoryEntry,
  Environment,
  EnvironmentDefinition,
  FileStat,
  RunningCommand,
} from "@stepgate/environments";
import { applyChange, type Change, findChanges, intoParts } from "./file-changes.js";
import { LIMITS } from "./limits.js";
import { type Entry, fileError, MemoryFiles } from "./memory-files.js";
import type { JobResult } from "./protocol.js";
import { overLimit, ShellPool } from "./shell-pool.js";

const BUILT_IN_ID = "stepgate";

export class VirtualEnvironment implements Environment {
  readonly sandbox: boolean = true;
  readonly #files = new MemoryFiles();
  readonly #shells = new ShellPool(this.#files);
  readonly #home: string;
  #saved: ReadonlyMap<string, Entry>;

  constructor({ id, workspaceDirectory }: EnvironmentDefinition) {
    this.#home = workspaceDirectory;
    for (const path of ["/tmp", workspaceDirectory]) this.#files.makeDirectory(path, true);
    const manual: Record<string, string> =
      id === BUILT_IN_ID ? JSON.parse(readFileSync(new URL("../dist/manual.json", import.meta.url), "utf8")) : {};
    for (const [name, text] of Object.entries(manual)) this.#write(`/skills/${id}/${name}`, Buffer.from(text));
    this.#saved = this.#files.snapshot();
  }

  async readFile(path: string, range?: ByteRange): Promise<Buffer> {
    return Buffer.from(this.#files.read(path, range?.start, range?.length).buffer);
  }

  async writeFile(path: string, data: Uint8Array, mode?: number): Promise<void> {
    this.#write(path, data);
    this.#files.change(path, { mode });
  }

  async removeFile(path: string): Promise<void> {
    if (this.#files.stat(path, false).type === "directory") throw fileError("EISDIR", path);
    this.#files.remove(path);
  }

  async list(path: string): Promise<DirectoryEntry[]> {
    return this.#files.list(path);
  }

  async stat(path: string): Promise<FileStat | undefined> {
    const found = unlessMissing(() => this.#files.stat(path, true));
    return found && { type: found.type, size: found.size, mode: found.mode };
  }

  async readLink(path: string): Promise<string | undefined> {
    return unlessMissing(() => this.#files.readLink(path));
  }

  async start({ command, cwd, env, terminal, signal }: CommandRequest): Promise<RunningCommand> {
    if (terminal) throw new StepgateError("A sandbox has no terminal.", { code: "no_terminal" });
    if ((await this.stat(cwd))?.type !== "directory") {
      throw new StepgateError(`The command cannot start in ${cwd}: there is no such directory.`, { code: "ENOENT" });
    }
    signal?.throwIfAborted();
    const killed = new AbortController();
    const [stdin, input] = gatherInput(killed.signal);
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const finish = (result: Partial<JobResult>): void => {
      stdout.end(result.stdout);
      stderr.end(result.stderr);
    };
    const running = input.then((bytes) =>
      bytes.length > LIMITS.textBytes
        ? overLimit(`${LIMITS.textBytes} bytes of input`)
        : this.#shells.run({ command, cwd, env: { HOME: this.#home, ...env }, stdin: bytes }, killed.signal),
    );
    running.then(finish, () => finish({}));
    const exited = running.then(({ exitCode }) => exitCode);
    exited.catch(() => {});
    return { stdin, stdout, stderr, exited, kill: () => killed.abort() };
  }

  takeChanges(maxBytes: number): JsonValue[] {
    const before = this.#saved;
    this.#saved = this.#files.snapshot();
    // JSON can take six characters for a byte.
    return intoParts(findChanges(before, this.#saved, Math.ceil(maxBytes / 8)), maxBytes);
  }

  applyChanges(parts: readonly JsonValue[]): void {
    for (const change of (parts as Change[][]).flat()) applyChange(this.#files, change);
    this.#saved = this.#files.snapshot();
  }

  close(): Promise<void> {
    return this.#shells.close();
  }

  #write(path: string, data: Uint8Array): void {
    this.#files.makeDirectory(posix.dirname(path), true);
    this.#files.write(path, data, false);
  }
}

/** just-bash takes its input whole, so a command starts once that has ended, or is over the limit. */
function gatherInput(killed: AbortSignal): [Writable, Promise<Uint8Array>] {
  const chunks: Buffer[] = [];
  let size = 0;
  const stdin = new Writable({
    write(chunk: Buffer, _: string, done: () => void): void {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.textBytes) this.destroy();
      done();
    },
  });
  killed.addEventListener("abort", () => stdin.destroy());
  stdin.on("error", () => {});
  return [stdin, new Promise((resolve) => stdin.once("close", () => resolve(new Uint8Array(Buffer.concat(chunks)))))];
}

function unlessMissing<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EINVAL"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
