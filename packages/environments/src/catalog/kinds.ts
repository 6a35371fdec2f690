import { CONTRACT_VERSION, type InstalledPackage, StepgateError } from "@stepgate/core";
import { closestName } from "@stepgate/core/template";
import type { EnvironmentKind } from "../contract.js";
import { localKind } from "../local/local-environment.js";

const PUBLISHED: readonly string[] = ["ssh", "virtual"];

/** The kinds of environment that can be used. A package is imported only when one of its kinds is asked for. */
export class Kinds {
  readonly #given: Map<string, EnvironmentKind>;
  readonly #packages = new Map<string, InstalledPackage>();

  constructor(given: Readonly<Record<string, EnvironmentKind>>, packages: readonly InstalledPackage[]) {
    this.#given = new Map(Object.entries({ local: localKind, ...given }));
    for (const installed of packages) {
      const { environments } = installed.manifest;
      for (const name of Array.isArray(environments) ? environments : []) {
        if (!this.#packages.has(name)) this.#packages.set(name, installed);
      }
    }
  }

  has(name: string): boolean {
    return this.#given.has(name) || this.#packages.has(name);
  }

  async get(name: string): Promise<EnvironmentKind> {
    const given = this.#given.get(name);
    if (given) return given;
    const installed = this.#packages.get(name);
    if (!installed) throw this.#unknown(name);
    const refuse = (why: string, cause?: unknown): StepgateError =>
      new StepgateError(`The kind "${name}" cannot be used: ${installed.name} ${why}`, { code: "bad_kind", cause });
    if (installed.manifest.contract !== CONTRACT_VERSION) {
      throw refuse(`needs contract ${installed.manifest.contract}, and this is ${CONTRACT_VERSION}. Upgrade Stepgate.`);
    }
    const exports = await installed.load().catch((error: Error) => {
      throw refuse(`did not load: ${error.message}`, error);
    });
    const kind = (exports.environmentKinds as Record<string, EnvironmentKind> | undefined)?.[name];
    if (typeof kind?.create !== "function") throw refuse(`does not export it as environmentKinds.${name}.`);
    this.#given.set(name, kind);
    return kind;
  }

  #unknown(name: string): StepgateError {
    const names = [...new Set([...this.#given.keys(), ...this.#packages.keys()])];
    const meant = closestName(name, names);
    const fix = PUBLISHED.includes(name)
      ? `Install the package @stepgate/environment-${name}.`
      : meant
        ? `Did you mean "${meant}"?`
        : "Install the package that adds it.";
    return new StepgateError(`Unknown kind "${name}". The installed kinds are: ${names.join(", ")}. ${fix}`, {
      code: "unknown_kind",
    });
  }
}
