import { SILENT_LOGGER } from "@stepgate/core/host";
import type { Engine } from "@stepgate/engine";
import { loadSettings } from "@stepgate/engine/internal";
import { startEngine } from "./start-engine.js";
import type { ServiceOptions } from "./start-service.js";

export interface WorkerOptions extends Omit<ServiceOptions, "port"> {
  /** Opens this port for `/metrics` and `/health`. 0 takes a free one. */
  readonly metricsPort?: number;
}

export interface Worker {
  readonly engine: Engine;
  /** Of the metrics port. */
  readonly url: string | undefined;
  close(): Promise<void>;
}

/** `stepgate worker`, without its signals and its output. With no metrics port it reads no token and loads no HTTP code. */
export async function startWorker({ metricsPort, ...options }: WorkerOptions): Promise<Worker> {
  const { logger = SILENT_LOGGER } = options;
  const settings = await loadSettings(options);
  const port =
    metricsPort === undefined
      ? undefined
      : await (await import("./metrics-port.js")).openMetricsPort(settings, metricsPort, logger);
  const { engine, close } = await startEngine(options, settings, port?.listener, (engine) => {
    port?.report(engine);
    return engine.startSchedules();
  });
  return { engine, url: port?.listener.url, close };
}
