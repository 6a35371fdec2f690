import { SILENT_LOGGER } from "@stepgate/core/host";
import type { Actor, Engine } from "@stepgate/engine";
import { loadSettings } from "@stepgate/engine/internal";
import type { Editor } from "../writes/editor.js";
import { startEngine } from "./start-engine.js";
import type { Service, ServiceOptions } from "./start-service.js";

export interface WorkerOptions extends Omit<ServiceOptions, "port"> {
  /** Opens this port for `/metrics` and `/health`. 0 takes a free one. */
  readonly metricsPort?: number;
}

export interface Worker {
  readonly engine: Engine;
  /** Of the metrics port. */
  readonly url: string | undefined;
  readonly reload: Service["reload"];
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
  let editor: Promise<Editor> | undefined;
  async function reload(actor: Actor = {}): Promise<void> {
    editor ??= import("../writes/editor.js").then(({ Editor }) => new Editor(engine));
    await (await editor).reload(actor);
  }
  return { engine, url: port?.listener.url, reload, close };
}
