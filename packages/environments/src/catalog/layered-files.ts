import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import type { Problem } from "@stepgate/core";
import { YamlSource } from "@stepgate/yaml-file";
import { LastGoodFiles } from "./last-good-files.js";

/** A project's folder of YAML files, and perhaps a user's under it. */
export class LayeredFiles<Value> {
  readonly #project: LastGoodFiles<Value>;
  #user: LastGoodFiles<Value> | undefined;
  #ifMissing: string | undefined;

  /** With `replaces`, a project's file hides the user's file of the same name. Without it, both count. */
  constructor(
    private readonly directory: string | undefined,
    private readonly read: (source: YamlSource) => Promise<Value | undefined>,
    private readonly options: {
      readonly replaces: boolean;
      readonly inspect?: (directory: string) => Promise<Problem[]>;
    },
  ) {
    this.#project = new LastGoodFiles(directory, read, options.inspect);
  }

  /** The user's first. */
  get values(): Value[] {
    return [...(this.#user?.values ?? []), ...this.#project.values];
  }

  get neverGood(): readonly Problem[] {
    return [...this.#project.neverGood, ...(this.#user?.neverGood ?? [])];
  }

  /** It is read from the next `load` on. */
  setUserDirectory(directory: string): void {
    const isSame = this.directory !== undefined && resolve(this.directory) === resolve(directory);
    this.#user = isSame ? undefined : new LastGoodFiles(directory, this.read, this.options.inspect);
  }

  /** For a project's folder that somebody named, and so expects to be there. */
  warnIfMissing(message: string | undefined): void {
    this.#ifMissing = message;
  }

  async load(): Promise<Problem[]> {
    const problems = await this.#project.load();
    const message = this.#ifMissing;
    if (message && this.directory && problems.length === 0 && !existsSync(this.directory))
      problems.push(new YamlSource(this.directory, undefined).locate({ severity: "warning", path: [], message }));
    // A project's file that is broken still hides the user's, or calls meant for one machine would go to another.
    const isHidden = (file: string): boolean => this.options.replaces && this.#project.mayHold(parse(file).name);
    return [...problems, ...((await this.#user?.load(isHidden)) ?? [])];
  }
}
