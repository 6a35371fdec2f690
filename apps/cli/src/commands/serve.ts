import type { LogLevel } from "@stepgate/core";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "../errors.js";
import { globalOptions } from "../global-options.js";
import { createLogger } from "../output/logger.js";
import { stdout } from "../output/streams.js";
import { logFiles, logRun } from "../service/log.js";
import { stopSignal } from "../service/stop-signal.js";
import { CLI_DIRECTORY, configFileOf } from "../with-engine.js";

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("take webhooks, run schedules, and serve the API and the pages")
    .option("--port <number>", "instead of server.port; 0 takes a free one", readPort)
    .action(({ port }: { port?: number }, command: Command) => serve(command, port));
}

function readPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}

async function serve(command: Command, port: number | undefined): Promise<void> {
  let level: LogLevel = "warn";
  const logger = createLogger(() => level);
  const config = configFileOf(command);
  const starting = import("@stepgate/server").then(({ startService }) =>
    startService({ config, packageDirectories: [CLI_DIRECTORY], logger, port }),
  );
  // Before the start has finished, since by default each of these signals ends the process on the spot.
  const stopped = stopSignal(logger);
  process.on("SIGHUP", (): void => {
    starting
      .then((service) => service.reload())
      .then(
        () => logger.info("Reloaded."),
        (error: unknown) => logger.error(messageOf(error)),
      );
  });

  const service = await starting;
  const { engine, url } = service;
  level = engine.settings.logging.level;
  engine.subscribe((event) => logRun(event, logger));
  await logFiles(engine, logger);
  if (globalOptions(command).json) stdout.json({ url, port: Number(new URL(url).port || 80) });
  else stdout.line(`Stepgate is listening on ${url}`);

  await stopped;
  logger.info(`Stopping. Running steps have ${engine.settings.server.shutdown_grace_seconds} s to finish.`);
  await service.close();
}
