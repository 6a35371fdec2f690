import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Engine, EngineOptions } from "@stepgate/engine";
import type { Command } from "commander";
import { CommandError } from "./errors.js";
import { globalOptions } from "./global-options.js";
import { createLogger } from "./output/logger.js";

const DEFAULT_CONFIG = "config.yaml";

/** The built-in executors are this package's dependencies. */
export const CLI_DIRECTORY: string = fileURLToPath(new URL("..", import.meta.url));

export function configFileOf(command: Command): string | undefined {
  const { config } = globalOptions(command);
  if (config === "") throw new CommandError("--config is empty. Give the path of a config file.");
  return config ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
}

/** Opens an engine on the command's config, and closes it however the work ends. `options` win over the defaults. */
export async function withEngine<Result>(
  command: Command,
  work: (engine: Engine) => Promise<Result>,
  options: EngineOptions = {},
): Promise<Result> {
  const { createEngine } = await import("@stepgate/engine");
  let engine: Engine | undefined;
  engine = await createEngine({
    config: configFileOf(command),
    packageDirectories: [CLI_DIRECTORY],
    runs: "own",
    logger: createLogger(() => engine?.settings.logging.level ?? "warn"),
    ...options,
  });
  try {
    return await work(engine);
  } finally {
    await engine.close();
  }
}
