import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { createEngine, type Engine, type EngineOptions } from "@stepgate/engine";
import { errorResponse, HttpError } from "../api/http-error.js";
import { type Server, serverOver } from "../create-server.js";
import type { Tracing } from "../telemetry/sdk.js";
import { Editor } from "../writes/editor.js";
import { listen } from "./listen.js";

/** How long a reply that is under way may take once the engine has closed. */
const LAST_REPLIES_MS = 2_000;

export interface ServiceOptions extends Omit<EngineOptions, "runs"> {
  /** Instead of `server.port`. 0 takes a free one. */
  readonly port?: number;
}

export interface Service {
  readonly url: string;
  readonly engine: Engine;
  /** As `POST /reload`. Rejects with the errors, if any file has some. */
  reload(): Promise<void>;
  /** Takes no more work, gives running steps `server.shutdown_grace_seconds`, and leaves the rest in the database. */
  close(): Promise<void>;
}

/** An engine and its server on a port of their own: `stepgate serve`, without its signals and its output. */
export async function startService({ port, ...options }: ServiceOptions = {}): Promise<Service> {
  // A working engine takes up stored runs at once, so whatever can refuse the start comes before it.
  // Closing this one must close none of the caller's parts.
  const { config, env, packageDirectories, executors } = options;
  const reader = await createEngine({ config, env, packageDirectories, executors: executors && [], runs: "own" });
  const { settings } = reader;
  await reader.close();
  const { logger = SILENT_LOGGER } = options;
  const { getRequestListener } = await import("@hono/node-server");
  const listener = await listen(settings, port ?? settings.server.port);

  let answer: Server["fetch"] = async () =>
    errorResponse(new HttpError(503, "The server is starting. Try again shortly."), logger, String);
  listener.on(
    "request",
    getRequestListener((request, bindings) => answer(request, bindings), { overrideGlobalObjects: false }),
  );

  let tracing: Tracing | undefined;
  let engine: Engine;
  try {
    const { otel } = settings.observability;
    if (otel.enabled) tracing = (await import("../telemetry/sdk.js")).startTracing(otel, logger);
    engine = await createEngine({ ...options, tracer: tracing?.tracer ?? options.tracer });
  } catch (error) {
    listener.close().closeAllConnections();
    await tracing?.stop();
    throw error;
  }
  const editor = new Editor(engine);
  const server = serverOver(engine, editor, { logger });
  answer = server.fetch;

  async function close(): Promise<void> {
    const closed = once(listener.close(), "close");
    await server.close();
    await engine.close({ graceSeconds: settings.server.shutdown_grace_seconds });
    listener.closeIdleConnections();
    await Promise.race([closed, sleep(LAST_REPLIES_MS, undefined, { ref: false })]);
    listener.closeAllConnections();
    await tracing?.stop();
  }

  const { address, family, port: chosen } = listener.address() as AddressInfo;
  let closing: Promise<void> | undefined;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${chosen}`,
    engine,
    async reload() {
      await editor.reload();
    },
    close() {
      closing ??= close();
      return closing;
    },
  };
}
