import type { Logger } from "@stepgate/core";
import type { Engine, Settings } from "@stepgate/engine";
import { Hono } from "hono";
import { authorise } from "../access/authorise.js";
import { guardOpenServer } from "../access/open-server-guard.js";
import { followAccessRules, readAccessRules } from "../access/rules.js";
import { errorResponse } from "../api/http-error.js";
import { sharedHealthCheck } from "../telemetry/health.js";
import { METRICS_CONTENT_TYPE, Metrics } from "../telemetry/metrics.js";
import { checkReloads } from "../writes/check-reloads.js";
import { type Listener, listen } from "./listen.js";

export interface MetricsPort {
  readonly listener: Listener;
  report(engine: Engine): void;
}

/** A worker's `/health` and `/metrics`, under the access rules of `serve`. A worker need not be given every token. */
export async function openMetricsPort(settings: Settings, port: number, logger: Logger): Promise<MetricsPort> {
  const rules = readAccessRules(settings, { isWorker: true });
  const listener = await listen(settings, rules, port, "--metrics-port");
  if (!rules.isOpen && !rules.tokens.knowsUser)
    logger.warn("/metrics needs a user's token, and none is set here. Set a viewer's token from auth.users.");

  function report(engine: Engine): void {
    const accessRules = followAccessRules(engine, logger, { isWorker: true });
    checkReloads(engine, { isWorker: true });
    const metrics = new Metrics(engine);
    const checkHealth = sharedHealthCheck(engine, logger);
    const headers = { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };
    const app = new Hono();
    app.onError((error) => errorResponse(error, logger, engine.mask));
    app.notFound((c) => c.json({ detail: "A worker answers only GET /health and GET /metrics." }, 404));
    app.use(guardOpenServer(settings.server.allow_unauthenticated, () => !accessRules().isOpen));
    app.get("/health", async (c) => c.json(await checkHealth(), 200, headers));
    app.get("/metrics", async (c) => {
      authorise(accessRules(), c, "viewer");
      return c.body(await metrics.scrape(), 200, { ...headers, "Content-Type": METRICS_CONTENT_TYPE });
    });
    listener.answer = async (request, bindings) => app.fetch(request, bindings);
  }

  return { listener, report };
}
