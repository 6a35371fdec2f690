import { SILENT_LOGGER } from "@stepgate/core/host";
import type { Engine } from "./api/engine.js";
import type { EngineOptions } from "./api/options.js";
import { type Config, openConfig, readSettings } from "./config/load-config.js";
import type { Settings } from "./config/schema.js";
import { engineOver } from "./engine.js";
import { findPackages } from "./executors/find-packages.js";
import { Registry } from "./executors/registry.js";
import { Sources } from "./intake/sources.js";
import { Catalog } from "./loading/catalog.js";
import { Listeners } from "./worker/listeners.js";

/** Rejects if the config has errors. A pipeline with errors is left out, and is in the engine's `problems`. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  const { config, directories, registry, settings } = await readConfig(options);
  const { variables } = config;
  const logger = variables.secrets.maskLogger(options.logger ?? SILENT_LOGGER);
  const sources = new Sources(
    config,
    () => (options.executors ? findPackages(directories) : registry.packages),
    options.sourceTypes,
  );
  await sources.load();
  const catalog = new Catalog(options, config, { registry, variables, settings, sources });
  await catalog.load();

  const listeners = new Listeners(logger);
  const loaded = { options, settings, variables, registry, sources, catalog, logger, emit: listeners.emit };
  return engineOver(loaded, listeners, directories);
}

/** The settings that `createEngine` would have. It reads no pipeline, imports no executor and opens no database. */
export async function loadSettings(options: EngineOptions): Promise<Settings> {
  return (await readConfig(options)).settings;
}

async function readConfig(
  options: EngineOptions,
): Promise<{ config: Config; directories: string[]; registry: Registry; settings: Settings }> {
  const config = await openConfig(options);
  const directories = [config.directory, ...(options.packageDirectories ?? [])];
  const registry = new Registry(config, options.executors ? [] : findPackages(directories), options);
  const sections = registry.names.flatMap((name) => registry.sectionsOf(name));
  return { config, directories, registry, settings: await readSettings(config, sections) };
}
