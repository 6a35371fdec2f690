import { parse } from "node:path";
import type { Problem } from "@stepgate/core";
import { listYamlFiles, readYamlFile, YamlSource } from "@stepgate/yaml-file";

/** What a folder of YAML files holds. A file that goes bad keeps its last good version. */
export class LastGoodFiles<Value> {
  #good = new Map<string, Value>();
  #neverGood: readonly Problem[] = [];

  /** `read` reports what is wrong to the source. `inspect` gives further warnings about the folder. */
  constructor(
    private readonly directory: string | undefined,
    private readonly read: (source: YamlSource) => Promise<Value | undefined>,
    private readonly inspect?: (directory: string) => Promise<Problem[]>,
  ) {}

  /** In the order of their files' names. */
  get values(): Value[] {
    return [...this.#good.values()];
  }

  /** The errors of the files that have no good version to fall back on. */
  get neverGood(): readonly Problem[] {
    return this.#neverGood;
  }

  /** Whether the folder has a file of this name and any extension, good or not. True too if it could never be read. */
  mayHold(name: string): boolean {
    const files = [...this.#good.keys(), ...this.#neverGood.map(({ file }) => file)];
    return files.some((file) => file === this.directory || parse(file).name === name);
  }

  async load(isLeftOut: (file: string) => boolean = () => false): Promise<Problem[]> {
    if (this.directory === undefined) return [];
    const problems: Problem[] = [];
    let files: string[];
    try {
      files = (await listYamlFiles(this.directory, (problem) => problems.push(problem))).filter(
        (file) => !isLeftOut(file),
      );
    } catch (error) {
      const source = new YamlSource(this.directory, undefined);
      source.report({
        severity: "error",
        path: [],
        message: `This folder cannot be read: ${(error as Error).message}`,
      });
      this.#good = new Map([...this.#good].filter(([file]) => !isLeftOut(file)));
      if (this.#good.size === 0) this.#neverGood = source.problems;
      return source.problems;
    }
    const good = new Map<string, Value>();
    for (const file of files) {
      const source = await readYamlFile(file);
      const value = source.hasErrors ? undefined : await this.read(source);
      const kept = source.hasErrors ? this.#good.get(file) : value;
      if (kept !== undefined) good.set(file, kept);
      problems.push(...source.problems);
    }
    this.#good = good;
    this.#neverGood = problems.filter(({ file, severity }) => severity === "error" && !good.has(file));
    return [...problems, ...((await this.inspect?.(this.directory)) ?? [])];
  }
}
