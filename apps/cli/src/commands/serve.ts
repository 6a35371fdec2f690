import type { Logger, LogLevel } from "@stepgate/core";
import type { Engine, EngineEvent } from "@stepgate/engine";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "../errors.js";
import { EXIT } from "../exit-codes.js";
import { globalOptions } from "../global-options.js";
import { createLogger } from "../output/logger.js";
import { stdout } from "../output/streams.js";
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

/** A second signal does not wait for the grace period. */
export function stopSignal(logger: Logger): Promise<void> {
  let isStopping = false;
  return new Promise((resolve) => {
    const stop = (): void => {
      if (isStopping) {
        logger.warn("Stopped at once. Unfinished runs are stored, and are taken up at the next start.");
        process.exit(EXIT.failed);
      }
      isStopping = true;
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}

export async function logFiles(engine: Engine, logger: Logger): Promise<void> {
  const { formatProblem } = await import("@stepgate/yaml-file");
  for (const problem of engine.problems) {
    const text = formatProblem(problem).replace(` ${problem.severity}:`, "");
    logger[problem.severity === "error" ? "error" : "warn"](text);
  }
  const loaded = engine.listPipelines().flatMap(({ definition }) => definition ?? []);
  if (loaded.length === 0) logger.warn(`No pipeline is loaded. Put one in ${engine.settings.pipeline_config_dir}.`);
  else logger.info(`Pipelines loaded: ${loaded.length}.`);
  const muted = loaded.filter(({ stage, trigger }) => trigger && stage === "testing").map(({ name }) => name);
  if (muted.length > 0)
    logger.info(
      `Webhooks skip these until they say "stage: production" or get allow_testing=true: ${muted.join(", ")}`,
    );
}

export function logRun(event: EngineEvent, logger: Logger): void {
  if (event.type !== "run") return;
  const { id, pipeline_name, status, reason } = event.run;
  const level = status === "queued" || status === "running" ? "debug" : "info";
  logger[level](`${pipeline_name}: ${status}${reason ? `. ${reason}` : ""}`, { run_id: id });
}
