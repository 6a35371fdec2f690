import type { LogLevel } from "@stepgate/core";
import type { Command } from "commander";
import { messageOf } from "../errors.js";
import { globalOptions } from "../global-options.js";
import { createLogger } from "../output/logger.js";
import { stdout } from "../output/streams.js";
import { logFiles, logRun } from "../service/log.js";
import { stopSignal } from "../service/stop-signal.js";
import { CLI_DIRECTORY, configFileOf } from "../with-engine.js";

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("advance the runs in the database and run schedules, with no port open")
    .action((_options: object, command: Command) => work(command));
}

async function work(command: Command): Promise<void> {
  let level: LogLevel = "warn";
  const logger = createLogger(() => level);
  const options = { config: configFileOf(command), packageDirectories: [CLI_DIRECTORY], logger };
  const starting = import("@stepgate/engine").then(({ createEngine }) => createEngine(options));
  const stopped = stopSignal(logger);
  const reload = async (): Promise<void> => {
    await (await starting).reload();
    await logFiles(await starting, logger);
  };
  process.on("SIGHUP", (): void => void reload().catch((error: unknown) => logger.error(messageOf(error))));

  const engine = await starting;
  const { logging, observability, server: settings } = engine.settings;
  level = logging.level;
  // An idle engine does not keep its process alive.
  const keepAlive = setInterval(() => {}, 3_600_000);
  try {
    engine.subscribe((event) => logRun(event, logger));
    // For its schedules and its retention. Nothing listens.
    const server = await (await import("@stepgate/server")).createServer(engine, { logger });
    await logFiles(engine, logger);
    if (observability.otel.enabled) logger.warn("A worker exports no traces. To trace every run, use stepgate serve.");
    if (globalOptions(command).json) stdout.json({ status: "ready" });
    else stdout.line("Stepgate is taking runs.");

    await stopped;
    logger.info(`Stopping. Running steps have ${settings.shutdown_grace_seconds} s to finish.`);
    await server.close();
  } finally {
    await engine.close({ graceSeconds: settings.shutdown_grace_seconds });
    clearInterval(keepAlive);
  }
}
