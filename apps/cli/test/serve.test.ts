import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";

const BIN = fileURLToPath(new URL("../bin/stepgate.js", import.meta.url));
const PATIENCE = { timeout: 30_000 };

function launch(cwd, ...args) {
  const child = spawn(process.execPath, [BIN, "serve", ...args], { cwd, env: {} });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  const exited = once(child, "close").then(([code]) => code);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return { child, output, exited };
}

async function serve(cwd) {
  const server = launch(cwd, "--port", "0");
  await expect.poll(() => server.output.stdout, PATIENCE).toMatch(/listening on http:\/\/127\.0\.0\.1:\d+\n/);
  const [url] = /http:\S+/.exec(server.output.stdout);
  const start = async (name) => (await (await fetch(`${url}/pipelines/${name}/run`, { method: "POST" })).json()).run_id;
  const status = async (id) => (await (await fetch(`${url}/runs/${id}`)).json()).status;
  const logs = (text) => expect.poll(() => server.output.stderr, PATIENCE).toContain(text);
  return { ...server, url, start, status, logs };
}

function posting(name, ...urls) {
  const steps = urls.map((url, index) => ({ name: `post-${index}`, executor: "webhook", executor_config: { url } }));
  return JSON.stringify({ name, stage: "production", steps });
}

test("SIGHUP makes an edited sub-pipeline take effect, and a broken file changes nothing", async () => {
  const target = await startHttpServer();
  const directory = tempDirectory({
    "config.yaml": "",
    "pipelines/parent.yaml":
      "name: parent\nsteps: [{name: call, executor: pipeline, executor_config: {pipeline: child}}]",
    "pipelines/child.yaml": posting("child", `${target.url}/one`),
  });
  const server = await serve(directory);
  writeFileSync(join(directory, "config.yaml"), "concurrency: {max_runs: 3}");
  for (const [text, logged] of [
    [posting("child", `${target.url}/two`), "Reloaded."],
    ["name: child\nsteps: [", "pipelines/child.yaml:2:"],
  ]) {
    writeFileSync(join(directory, "pipelines/child.yaml"), text);
    server.child.kill("SIGHUP");
    await server.logs(logged);
    const id = await server.start("parent");
    await expect.poll(() => server.status(id), PATIENCE).toBe("completed");
  }
  expect(target.requests.map(({ url }) => url)).toEqual(["/two", "/two"]);
  expect(server.output.stderr.match(/concurrency\.max_runs/g)).toHaveLength(2);
});

test("SIGTERM lets the running step finish and begins no other; the next start goes on from there", async () => {
  const held = [];
  const target = await startHttpServer(({ url }, response) => (url === "/slow" ? held.push(response) : response.end()));
  const directory = tempDirectory({
    "config.yaml": "server: {shutdown_grace_seconds: 50}",
    "pipelines/p.yaml": posting("p", `${target.url}/slow`, `${target.url}/next`),
  });
  const first = await serve(directory);
  const id = await first.start("p");
  const stream = await fetch(`${first.url}/runs/${id}/events`);
  await expect.poll(() => held, PATIENCE).toHaveLength(1);
  first.child.kill("SIGTERM");
  expect(await stream.text()).not.toContain("event: end");
  expect(await first.start("p").catch(() => undefined)).toBeUndefined();
  held[0].end();
  expect(await first.exited).toBe(0);
  expect(target.requests).toHaveLength(1);

  const second = await serve(directory);
  await expect.poll(() => second.status(id), PATIENCE).toBe("completed");
  expect(target.requests.map(({ url }) => url)).toEqual(["/slow", "/next"]);
});

test("a second SIGINT stops it at once", async () => {
  const target = await startHttpServer(() => {});
  const files = {
    "config.yaml": "server: {shutdown_grace_seconds: 600}",
    "pipelines/p.yaml": posting("p", target.url),
  };
  const server = await serve(tempDirectory(files));
  await server.start("p");
  await expect.poll(() => target.requests, PATIENCE).toHaveLength(1);
  server.child.kill("SIGINT");
  await server.logs("Stopping.");
  server.child.kill("SIGINT");
  expect(await server.exited).toBe(1);
});

test.each([
  ["server: {host: 0.0.0.0}", "0", "auth.users"],
  ["auth: {token: '${HOOK_TOKEN}'}", "0", "HOOK_TOKEN"],
  ["observability: {otel: {enabled: true, endpoint: collector}}", "0", "observability.otel.endpoint"],
  ["{}", "http", "0 to 65535"],
])("with %s and --port %s it refuses to start, before it opens the database", async (config, port, cause) => {
  const directory = tempDirectory({ "config.yaml": config });
  const { exited, output } = launch(directory, "--port", port);
  expect([await exited, output]).toEqual([2, { stdout: "", stderr: expect.stringContaining(cause) }]);
  expect(output.stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(directory, ".stepgate"))).toBe(false);
});

test("a port that is in use is named", async () => {
  const { port } = new URL((await startHttpServer()).url);
  const { exited, output } = launch(tempDirectory(), "--port", port);
  expect([await exited, output.stderr]).toEqual([1, expect.stringContaining(`127.0.0.1:${port}: it is in use`)]);
});
