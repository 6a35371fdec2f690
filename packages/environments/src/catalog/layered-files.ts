import { parse, resolve } from "node:path";
import type { Problem } from "@stepgate/core";
import type { YamlSource } from "@stepgate/yaml-file";
import { LastGoodFiles } from "./last-good-files.js";

/** A project's folder of YAML files, and perhaps a user's under it. */
export class LayeredFiles<Value> {
  readonly #project: LastGoodFiles<Value>;
  #user: LastGoodFiles<Value> | undefined;

  /** With `replaces`, a project's file hides the user's file of the same name. Without it, both count. */
  constructor(
    private readonly directory: string | undefined,
    private readonly read: (source: YamlSource) => Promise<Value | undefined>,
    private readonly options: { readonly replaces: boolean },
  ) {
    this.#project = new LastGoodFiles(directory, read);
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
    this.#user = isSame ? undefined : new LastGoodFiles(directory, this.read);
  }

  async load(): Promise<Problem[]> {
    const problems = await this.#project.load();
    // A project's file that is broken still hides the user's, or calls meant for one machine would go to another.
    const isHidden = (file: string): boolean => this.options.replaces && this.#project.mayHold(parse(file).name);
    return [...problems, ...((await this.#user?.load(isHidden)) ?? [])];
  }
}
