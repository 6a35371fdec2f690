import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { createEngine, type GenericEvent } from "@stepgate/engine";
import { HumanExecutor } from "@stepgate/executor-human";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { WaitExecutor } from "@stepgate/executor-wait";
import { tempDirectory } from "@stepgate/test-support";
import { onTestFinished } from "vitest";
import { createServer } from "../../../src/index.js";
import { ScriptedAgent } from "./scripted-agent.js";

export const TOKENS = {
  team: "team-token-0123456789",
  auditor: "viewer-token-0123456789",
  "on-call": "approver-token-0123456789",
  operator: "admin-token-0123456789",
};
export type Who = keyof typeof TOKENS;

export const AUTH = {
  teams: [{ name: "payments", token: TOKENS.team }],
  users: [
    { name: "auditor", role: "viewer", token: TOKENS.auditor },
    { name: "on-call", role: "approver", token: TOKENS["on-call"] },
    { name: "operator", role: "admin", token: TOKENS.operator },
  ],
};

export const RESTART = `name: restart-service
description: Finds why a service is failing, and restarts it once someone agrees.
stage: production
trigger:
  match: { severity: critical }
steps:
  - name: diagnose
    executor: agent
    prompt_template: "Find the cause of this alert: {{ summary }}"
    executor_config:
      trace:
        - { type: thinking, content: Errors began at 02:10. Look at the connection pool first. }
        - { type: tool_call, name: query_metrics, input: { query: db_pool_in_use } }
        - { type: tool_result, name: query_metrics, content: "checkout-1 50/50\\ncheckout-2 50/50" }
      reply:
        confidence: 0.92
        summary: The database pool has been full since the 02:10 deploy. A restart frees it.
    verifier:
      executor: agent
      executor_config:
        agent: critic
        reply: { confidence: 0.86, summary: The metrics bear this out. }
  - name: approve
    executor: human
    timeout_seconds: 1800
    on_low_confidence: abort
    prompt_template: Restart {{ labels.service }} in production? Requests in progress will be dropped.
  - name: restart
    description: Restarts the pods one at a time.
    executor: agent
  - name: confirm
    description: Checks that the error rate has fallen.
    executor: agent
`;

export const ALERT = {
  summary: "Checkout error rate is above 5%",
  severity: "critical",
  labels: { service: "checkout", region: "eu-west-1" },
};

export interface SiteOptions {
  pipelines?: (string | Record<string, unknown>)[];
  files?: Record<string, string>;
  config?: Record<string, unknown>;
  basePath?: string;
  /** Replaces options of the engine. */
  engine?: Record<string, unknown>;
}

/** A real engine and server on loopback, which stop with the test. */
export async function startSite({
  pipelines = [RESTART],
  files,
  config,
  basePath = "/ops",
  ...more
}: SiteOptions = {}) {
  const agent = new ScriptedAgent();
  const directory = tempDirectory(files);
  const engine = await createEngine({
    config: { database: { url: "sqlite::memory:" }, pipeline_config_dir: directory, auth: AUTH, ...config },
    executors: [agent, new HumanExecutor(), new PipelineExecutor(), new WaitExecutor()],
    pipelines,
    ...more.engine,
  });
  const server = await createServer(engine, { basePath });
  const http = createHttpServer(getRequestListener(server.fetch, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    await server.close();
    http.close();
    http.closeAllConnections();
    await engine.close({ graceSeconds: 0 });
  });
  const origin = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const ui = `${origin}${basePath}/ui`;

  /** Requests as a browser on these pages makes them. */
  function client(cookie = "", always: Record<string, string> = {}) {
    const send = (path: string, init: RequestInit, headers: Record<string, string>) =>
      fetch(ui + path, { redirect: "manual", ...init, headers: { cookie, ...always, ...headers } });
    return {
      cookie,
      get: (path: string, method = "GET") => send(path, { method }, {}),
      read: async (path: string) => (await send(path, {}, {})).text(),
      post: (path: string, fields: Record<string, string> = {}, headers: Record<string, string> = { origin }) =>
        send(path, { method: "POST", body: new URLSearchParams(fields) }, headers),
    };
  }

  return {
    engine,
    agent,
    http,
    origin,
    ui,
    client,
    fileAt: (name: string) => join(directory, name),
    async signIn(who: Who) {
      const reply = await client().post("/sign-in", { token: TOKENS[who] });
      return client(reply.headers.get("set-cookie")?.split(";")[0]);
    },
    async startWaiting(pipeline = "restart-service", event: GenericEvent = ALERT) {
      const { id } = await engine.start(pipeline, event);
      await engine.waitForRun(id, { until: "waiting" });
      const [wait] = await engine.listWaits({ run_id: id });
      if (!wait) throw new Error(`The run does not wait: ${(await engine.getRun(id))?.reason}`);
      return { id, token: wait.token };
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** What a page says, without its markup. */
export function wordsOf(markup: string): string {
  return markup
    .replace(/<[^>]*>/g, " ")
    .replaceAll("&quot;", '"')
    .replaceAll("&#39;", "'")
    .replace(/\s+/g, " ");
}
