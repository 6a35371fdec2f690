import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { type JsonObject, type Logger, StepgateError } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import { parseYaml } from "@stepgate/yaml-file";
import pLimit, { type LimitFunction } from "p-limit";
import type { Settings } from "../config/schema.js";
import type { SharedFile, SharedFiles } from "../worker/backend.js";
import { setFile } from "./atomic-file.js";
import { diffFiles } from "./diff-files.js";

/** For a hint that was lost. */
const SWEEP_MS = 30_000;
const RETRY_MS = 2_000;
const YAML_NAME = /^[^./\\][^/\\]*\.ya?ml$/i;

/** Adds an entry to the audit log. */
export type WriteRecorder = (action: string, detail: JsonObject, pipeline: string | undefined) => Promise<void>;

/** Writes pipelines and library steps. On a backend that machines share, it also copies in what the others wrote. */
export class FileStore {
  readonly #folders: ReadonlyMap<string, string>;
  readonly #seen = new Map<string, string>();
  /** The revisions that could not be copied. */
  readonly #reported = new Set<string>();
  readonly #inTurn: LimitFunction = pLimit(1);
  #shared: SharedFiles | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    settings: Settings,
    private readonly reload: () => Promise<unknown>,
    private readonly logger: Logger,
  ) {
    this.#folders = new Map([
      ["pipelines", settings.pipeline_config_dir],
      ["steps", settings.step_library_dir],
    ]);
  }

  /** Resolves once this machine has caught up. With `keepUp` it goes on looking. */
  async share(shared: SharedFiles, keepUp: boolean): Promise<void> {
    this.#shared = shared;
    if (!keepUp) return;
    shared.watch(() => this.#lookIn(0, shared));
    // At the start, a copy can undo what an operator has just put in the folder, as after a restore.
    await this.#inTurn(() => this.#catchUp(shared, "warn"));
  }

  save(path: string, text: string | null, record: WriteRecorder): Promise<void> {
    const file = resolve(path);
    const [folder] = [...this.#folders].find(([, directory]) => directory === dirname(file)) ?? [];
    return this.#inTurn(async () => {
      if (!folder || !YAML_NAME.test(basename(file))) {
        throw new StepgateError(`${file} is not a YAML file in pipeline_config_dir or step_library_dir.`, {
          code: "bad_pipeline",
        });
      }
      const previous = await readIfThere(file);
      const name = `${folder}/${basename(file)}`;
      const before = previous && new TextDecoder().decode(previous);
      const pipeline = folder === "pipelines" ? nameIn(text ?? before ?? "") : undefined;
      const change = changeOf(previous, text);
      // A file cannot join a transaction. With the entry first, a crash cannot leave a change that the log lacks.
      await record("write", { file: name, change, diff: await diffFiles(name, before, text) }, pipeline);
      await this.#replace(file, name, previous, text).catch(async (error: Error) => {
        await record("write_failed", { file: name, error: error.message }, pipeline).catch(() => {});
        throw error;
      });
    });
  }

  async #replace(file: string, name: string, previous: Uint8Array | null, text: string | null): Promise<void> {
    await write(file, text);
    try {
      await this.reload();
      await this.#shared?.put(name, text, [digest(previous), digest(text)]);
    } catch (error) {
      await write(file, previous);
      await this.reload().catch(() => {});
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#inTurn(() => {});
  }

  #lookIn(delayMs: number, shared: SharedFiles): void {
    if (this.#closed) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#inTurn(() => this.#catchUp(shared, "info"))
        // An outage is reported by the runs that it holds up.
        .catch((error: unknown) => this.logger.debug(`Shared files were not read: ${toStepgateError(error).message}`));
    }, delayMs).unref();
  }

  async #catchUp(shared: SharedFiles, level: "info" | "warn"): Promise<void> {
    const timer = this.#timer;
    const taken: SharedFile[] = [];
    let isWhole = false;
    try {
      const changes = await shared.list([...this.#seen.values()]);
      for (const change of changes) {
        await this.#take(change, level).then(
          () => taken.push(change),
          (error: unknown) => {
            if (!this.#reported.has(change.revision)) this.logger.error(toStepgateError(error).message);
            this.#reported.add(change.revision);
          },
        );
      }
      // Also when nothing was written here, since another process may have the same folder.
      if (taken.length > 0) await this.reload();
      for (const { name, revision } of taken) this.#seen.set(name, revision);
      isWhole = taken.length === changes.length;
    } finally {
      // A hint that came meanwhile has set its own timer.
      if (timer === this.#timer) this.#lookIn(isWhole ? SWEEP_MS : RETRY_MS, shared);
    }
  }

  async #take({ name, text, digests }: SharedFile, level: "info" | "warn"): Promise<void> {
    const [folder = "", fileName = ""] = name.split("/");
    const directory = this.#folders.get(folder);
    if (!directory || !YAML_NAME.test(fileName)) return;
    const file = join(directory, fileName);
    const current = await readIfThere(file);
    if (digest(current) === digest(text)) return;
    // A version that the API has never seen was put here by an operator, and an older write must not undo that.
    if (current === null || digests.includes(digest(current))) {
      await write(file, text);
      const change = changeOf(current, text);
      this.logger[level](`${file} was ${change}, to match the last write through the API that the database holds.`);
    } else
      this.logger.warn(
        `${file} differs from the version that was written through the API, and is kept. Deploy the same file everywhere.`,
      );
  }
}

function changeOf(before: Uint8Array | null, after: string | null): string {
  return after === null ? "deleted" : before === null ? "created" : "updated";
}

function nameIn(text: string): string | undefined {
  const { name } = Object(parseYaml(text, "").value);
  return typeof name === "string" ? name : undefined;
}

function digest(content: string | Uint8Array | null): string {
  return content === null ? "absent" : createHash("sha256").update(content).digest("hex").slice(0, 32);
}

function readIfThere(file: string): Promise<Uint8Array | null> {
  return readFile(file).catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? null : refuse(file, error)));
}

function write(file: string, content: string | Uint8Array | null): Promise<void> {
  return setFile(file, content).catch((error: NodeJS.ErrnoException) => refuse(file, error));
}

function refuse(file: string, cause: NodeJS.ErrnoException): never {
  const shown = join(basename(dirname(file)), basename(file));
  throw new StepgateError(
    `${shown} could not be written (${cause.code}). An operator has to check that its folder is writable.`,
    { code: "write_failed", cause },
  );
}
