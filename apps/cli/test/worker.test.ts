import { existsSync } from "node:fs";
import { join } from "node:path";
import { startHttpServer } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { PATIENCE, pipeline, probe, project } from "./harness.js";

const TICK = pipeline("tick", [probe("say")], { schedule: { cron: "* * * * * *" } });
const AUTH = `auth:
  token: \${HOOK_TOKEN}
  users: [{name: root, role: admin, token: "\${ADMIN_TOKEN}"}, {name: prometheus, token: "\${SCRAPE_TOKEN}"}]`;

async function withPort(files, env = {}) {
  const worker = project(files).start("worker --metrics-port 0 --json", { env });
  await worker.shows("}\n");
  const { url } = JSON.parse(worker.seen.stdout);
  const get = (path, headers = {}) => fetch(url + path, { headers });
  return { ...worker, url, get };
}

test("a worker runs schedules with no API token set, and loads no HTTP app", async () => {
  const { start, calls } = project({ ...TICK, "config.yaml": AUTH });
  const worker = start("worker", { env: { NODE_DEBUG: "esm" } });
  await expect.poll(calls, PATIENCE).toContain("say");
  worker.child.kill("SIGTERM");
  const { code, stdout, stderr } = await worker.done;
  expect([code, stdout]).toEqual([0, "Stepgate is taking runs.\n"]);
  const loaded = (name) => stderr.includes(`/node_modules/${name}/`);
  expect(["croner", "hono", "prom-client", "@opentelemetry"].filter(loaded)).toEqual(["croner"]);
});

test("a worker exports metrics and traces", async () => {
  const collector = await startHttpServer((_, response) => response.end("{}"));
  const config = { observability: { otel: { enabled: true, endpoint: collector.url } } };
  const { url, get, child, done } = await withPort({ ...TICK, "config.yaml": JSON.stringify(config) });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  await expect
    .poll(async () => (await get("/metrics")).text(), PATIENCE)
    .toMatch(/^stepgate_runs_total\{pipeline="tick",status="completed"\} [1-9]/m);
  expect(await (await get("/health")).json()).toEqual({ status: "ok" });
  expect((await get("/runs")).status).toBe(404);
  expect((await get("/metrics", { origin: "https://elsewhere.example" })).status).toBe(403);

  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  const spans = collector.requests
    .flatMap(({ body }) => JSON.parse(body).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
  expect(spans.map(({ name }) => name)).toEqual(expect.arrayContaining(["run tick", "step say", "call probe"]));
});

test.each([
  [{ SCRAPE_TOKEN: "scrape-secret" }, 200],
  [{}, 401],
])(
  "with only %j set, the viewer's token gets %i from /metrics, and no token gets only /health",
  async (env, status) => {
    const { get, seen } = await withPort({ "config.yaml": AUTH }, env);
    const replies = [
      await get("/metrics", { authorization: "Bearer scrape-secret" }),
      await get("/metrics", { authorization: "Bearer ${ADMIN_TOKEN}" }),
      await get("/metrics"),
      await get("/health"),
    ];
    expect(replies.map((reply) => reply.status)).toEqual([status, 401, 401, 200]);
    expect(seen.stderr.includes("/metrics needs a user's token")).toBe(status === 401);
  },
);

test.each([
  ["server: {host: 0.0.0.0}", "auth.users"],
  ["observability: {otel: {enabled: true, endpoint: collector}}", "observability.otel.endpoint"],
  ["{}", "choose another port with --metrics-port"],
])("with %s a worker refuses to start, before it opens the database", async (config, cause) => {
  const port = config === "{}" ? new URL((await startHttpServer()).url).port : 0;
  const { run, cwd } = project({ "config.yaml": config });
  expect(await run(`worker --metrics-port ${port}`)).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
  expect(existsSync(join(cwd, ".stepgate"))).toBe(false);
});

const HANGS_AT_START = {
  ...pipeline("p", [{ name: "a", executor: "broken" }]),
  "node_modules/broken-executor/package.json": JSON.stringify({
    type: "module",
    stepgate: { contract: 1, executors: ["broken"] },
  }),
  "node_modules/broken-executor/index.js": 'console.log("Stepgate is stuck"); await new Promise(() => {});',
};
const HANGS_AT_CLOSE = {
  ...pipeline("p", [probe("a")]),
  "config.yaml": "server: {shutdown_grace_seconds: 0.1}\nexecutors: {probe: {slow_close: true}}",
};

test.each([
  ["serve --port 0", "starts", HANGS_AT_START],
  ["worker", "closes", HANGS_AT_CLOSE],
])("SIGTERM ends stepgate %s although it hangs as it %s", async (line, _, files) => {
  const env = { NODE_OPTIONS: `--import=${new URL("fixtures/short-deadline.mjs", import.meta.url)}` };
  const { child, shows, done } = project(files).start(line, { env });
  await shows("Stepgate is");
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining("Stopped by force") });
});
