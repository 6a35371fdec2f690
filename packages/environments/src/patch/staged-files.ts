import { posix } from "node:path";
import type { Environment } from "../contract.js";
import { isInside, resolveLinks } from "../paths.js";
import { toolError } from "../tools/tool.js";

const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** `bytes` is absent for what is only to be removed and was not read: a link, or a very large file. */
export interface FileState {
  readonly bytes?: Buffer;
  readonly mode?: number;
}

export interface StagedFile {
  /** With links resolved, and inside the working directory. */
  readonly path: string;
  readonly before: FileState | undefined;
  now: FileState | undefined;
}

/** A patch's changes, held in memory until all of them are known to fit. */
export class StagedFiles {
  readonly #files = new Map<string, StagedFile>();

  /** `root` is the working directory with its links resolved. */
  constructor(
    private readonly environment: Environment,
    private readonly cwd: string,
    private readonly root: string,
  ) {}

  /** The file that a path leads to; with `follow` off, a link stands for itself. */
  async open(given: string, follow: boolean): Promise<StagedFile> {
    const { dir, base } = posix.parse(posix.resolve(this.cwd, given));
    const itself = posix.join(await resolveLinks(this.environment, dir), base);
    const staged = this.#files.get(itself);
    if (staged && (!follow || staged.now !== staged.before)) return staged;
    const isLink = (await this.environment.readLink(itself)) !== undefined;
    const path = isLink && follow ? await resolveLinks(this.environment, itself) : itself;
    if (!isInside(this.root, path)) {
      throw toolError(`${given} is outside the working directory, ${this.cwd}. A patch writes only inside it.`);
    }
    let file = this.#files.get(path);
    if (!file) {
      const before = isLink && !follow ? {} : await this.#read(given, path);
      file = { path, before, now: before };
      this.#files.set(path, file);
    }
    return file;
  }

  /** If a write fails, the earlier ones are undone. Removals come last, since they cannot always be. */
  async commit(): Promise<void> {
    const changed = [...this.#files.values()].filter(({ before, now }) => before !== now);
    const written = changed.filter(({ now }) => now);
    for (const { path } of written) {
      const inner = written.find((other) => other.path.startsWith(`${path}/`));
      if (inner) throw toolError(`${path} cannot be both a file and the directory of ${inner.path}.`);
    }
    const touched: StagedFile[] = [];
    try {
      for (const file of [...written, ...changed.filter(({ now }) => !now)]) {
        touched.push(file);
        await this.#put(file.path, file.before, file.now);
      }
    } catch (error) {
      const left: string[] = [];
      for (const file of touched) if (!(await this.#restore(file))) left.push(file.path);
      const outcome = left.length > 0 ? `These may have changed: ${left.join(", ")}` : "No file was changed.";
      throw toolError(`${touched.at(-1)?.path} could not be written (${(error as Error).message}). ${outcome}`);
    }
  }

  async #read(given: string, path: string): Promise<FileState | undefined> {
    const found = await this.environment.stat(path);
    if (!found) return undefined;
    if (found.type !== "file") throw toolError(`${given} is not a regular file.`);
    return found.size > MAX_FILE_BYTES ? {} : { bytes: await this.environment.readFile(path), mode: found.mode };
  }

  async #put(path: string, from: FileState | undefined, to: FileState | undefined): Promise<void> {
    // A write in the place of a removed link must not go through that link.
    if (from && (!to || !from.bytes)) await this.environment.removeFile(path);
    // Only the owner may set a mode, so it is left alone unless it differs.
    if (to?.bytes) await this.environment.writeFile(path, to.bytes, to.mode === from?.mode ? undefined : to.mode);
  }

  async #restore({ path, before }: StagedFile): Promise<boolean> {
    if (before && !before.bytes) return false;
    try {
      const current = await this.#read(path, path);
      if (!(before?.bytes && current?.bytes?.equals(before.bytes))) await this.#put(path, current, before);
      return true;
    } catch {
      return false;
    }
  }
}
