import { type ExecutorSetup, type Problem, StepgateError } from "@stepgate/core";
import type { Environment, EnvironmentCatalog } from "@stepgate/environments";

const PACKAGE = "@stepgate/environments";

type Exports = Pick<typeof import("@stepgate/environments"), "EnvironmentCatalog">;

/** The environments that steps may name. Their package is optional, and is imported only if an entry lists one. */
export class RemoteEnvironments {
  #opening: Promise<EnvironmentCatalog> | undefined;
  #loaded: EnvironmentCatalog | Error | undefined;

  constructor(
    private readonly directory: string,
    private readonly setup: Pick<ExecutorSetup, "configDirectory" | "packages">,
  ) {}

  async load(): Promise<readonly Problem[]> {
    this.#loaded = await this.#catalog().catch((error: Error) => error);
    return this.#loaded instanceof Error ? [] : this.#loaded.load();
  }

  /** Why no script can run there, as far as `load` has shown. */
  problemWith(id: string): string | undefined {
    if (this.#loaded instanceof Error) return this.#loaded.message;
    try {
      return this.#loaded?.get(id).kind === "virtual" ? sandboxRefusal(id) : undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  /** The caller closes the environment. */
  async open(id: string): Promise<{ environment: Environment; cwd: string }> {
    const catalog = await this.#catalog();
    await catalog.ready();
    const cwd = catalog.get(id).workspaceDirectory;
    const environment = await catalog.open(id);
    if (!environment.sandbox) return { environment, cwd };
    await environment.close();
    throw new StepgateError(sandboxRefusal(id), { code: "bad_environment" });
  }

  async close(): Promise<void> {
    await (await this.#opening?.catch(() => undefined))?.close();
  }

  #catalog(): Promise<EnvironmentCatalog> {
    this.#opening ??= this.#import()
      .then(({ EnvironmentCatalog }) => EnvironmentCatalog.fromConfig({ environments_dir: this.directory }, this.setup))
      .catch((error: unknown) => {
        this.#opening = undefined;
        throw error;
      });
    return this.#opening;
  }

  async #import(): Promise<Exports> {
    try {
      const installed = this.setup.packages.find(({ name }) => name === PACKAGE);
      // The name is not written in the import, so that a bundler leaves the package out.
      return (await (installed ? installed.load() : import(PACKAGE))) as Exports;
    } catch (cause) {
      const message = `Running a script on an environment needs ${PACKAGE}, which did not load. Install that package and @stepgate/environment-ssh.`;
      throw new StepgateError(message, { code: "no_environments", cause });
    }
  }
}

function sandboxRefusal(id: string): string {
  return `The environment "${id}" is a sandbox, which runs no real programs. Name an ssh or local one.`;
}
