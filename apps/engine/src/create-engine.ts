import { SILENT_LOGGER } from "@stepgate/core/host";
import type { Engine } from "./api/engine.js";
import type { EngineOptions } from "./api/options.js";
import { type Config, openConfig, readSettings } from "./config/load-config.js";
import type { Settings } from "./config/schema.js";
import type { Variables } from "./config/variables.js";
import { engineOver } from "./engine.js";
import { findPackages } from "./executors/find-packages.js";
import { Registry } from "./executors/registry.js";
import { Sources } from "./intake/sources.js";
import { Catalog } from "./loading/catalog.js";
import { Reloader } from "./loading/config-reloader.js";
import { Listeners } from "./worker/listeners.js";

interface ReadConfig {
  readonly config: Config;
  readonly directories: string[];
  readonly registry: Registry;
  readonly settings: Settings;
}

/** Rejects if the config has errors. A pipeline with errors is left out, and is in the engine's `problems`. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  const read = await readConfig(options);
  const { config, directories, registry, settings } = read;
  const { variables } = config;
  const logger = variables.secrets.maskLogger(options.logger ?? SILENT_LOGGER);
  const loader = { registry, variables, settings, sources: await readSources(options, read) };
  const reloader = new Reloader(config, registry, loader, async () => {
    const next = await readConfig({ ...options, config: config.file }, variables);
    return { ...next, sources: await readSources(options, next) };
  });
  const catalog = new Catalog(options, reloader, loader);
  await catalog.load();

  const listeners = new Listeners(logger);
  // The same object, in which a reload replaces the settings and the sources.
  const loaded = Object.assign(loader, { options, reloader, catalog, logger, emit: listeners.emit });
  return engineOver(loaded, listeners, directories);
}

/** The settings that `createEngine` would have. It reads no pipeline, imports no executor and opens no database. */
export async function loadSettings(options: EngineOptions): Promise<Settings> {
  return (await readConfig(options)).settings;
}

async function readSources(options: EngineOptions, { config, directories, registry }: ReadConfig): Promise<Sources> {
  const packages = (): Registry["packages"] => (options.executors ? findPackages(directories) : registry.packages);
  const sources = new Sources(config, packages, options.sourceTypes);
  await sources.load();
  return sources;
}

async function readConfig(options: EngineOptions, variables?: Variables): Promise<ReadConfig> {
  const config = await openConfig(options, variables);
  const directories = [config.directory, ...(options.packageDirectories ?? [])];
  const registry = new Registry(config, options.executors ? [] : findPackages(directories), options);
  const sections = registry.names.flatMap((name) => registry.sectionsOf(name));
  return { config, directories, registry, settings: await readSettings(config, sections) };
}
