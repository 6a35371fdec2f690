import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { BIN, launch } from "./harness.js";

const EXAMPLE = fileURLToPath(new URL("../../../examples/remote-job", import.meta.url));

async function setUp(JOB_SECONDS) {
  const cwd = tempDirectory();
  cpSync(EXAMPLE, cwd, { recursive: true, filter: (path) => !path.endsWith(".stepgate") });
  symlinkSync(join(EXAMPLE, "../node_modules"), join(cwd, "node_modules"));
  const jobs = launch(process.execPath, ["job-service.js"], { cwd, env: { PORT: "0", JOB_SECONDS } });
  await jobs.shows("Listening");
  const { url, server } = await startHttpServer();
  await once(server.close(), "close");
  const env = { JOBS_URL: /http\S+/.exec(jobs.seen.stdout)[0], PUBLIC_URL: url };
  return { jobs, url, stepgate: (...args) => launch(process.execPath, [BIN, ...args], { cwd, env }) };
}

it("the remote-job example ends when its job calls back, though the service starts later", async () => {
  const { jobs, url, stepgate } = await setUp("0");
  const running = stepgate("run", "reindex", "--json");
  await jobs.shows("Job 1 started: Rebuild the search index");
  stepgate("serve", "--port", new URL(url).port);
  expect(JSON.parse((await running.done).stdout).status).toBe("completed");
  await jobs.shows("Stepgate answered 200");
});

it("the remote-job example cancels its job with the run", async () => {
  const { jobs, stepgate } = await setUp("600");
  const { id } = JSON.parse((await stepgate("run", "reindex", "--no-wait", "--json").done).stdout);
  expect((await stepgate("runs", "cancel", id).done).code).toBe(0);
  await jobs.shows("Job 1 cancelled");
});
