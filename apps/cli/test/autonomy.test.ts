import { join } from "node:path";
import { createEngine } from "@stepgate/engine";
import { createServer } from "@stepgate/server";
import { startHttpServer } from "@stepgate/test-support";
import { expect, it, onTestFinished } from "vitest";
import { CLI_DIRECTORY } from "../src/with-engine.js";
import { pipeline, probe, project } from "./harness.js";

it("shows earned autonomy alike here and on a server, tells of it in a run, and revokes it", async () => {
  const autonomy = { trust_of: "diagnose", max_error: 0.5, certainty: 0.5, audit: 0.01 };
  const { run, cwd } = project({
    ...pipeline("p", [probe("diagnose"), { name: "approve", executor: "human", executor_config: { autonomy } }]),
    "config.yaml": "human_approval: {allow_autonomy: true}",
  });
  const engine = await createEngine({ config: join(cwd, "config.yaml"), packageDirectories: [CLI_DIRECTORY] });
  const server = await createServer(engine);
  onTestFinished(() => server.close().then(() => engine.close()));
  const { url } = await startHttpServer(async ({ method, url, body }, response) => {
    const reply = await server.fetch(new Request(`http://127.0.0.1${url}`, { method, body: body || undefined }));
    response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  });
  const ids: string[] = [];
  while (ids.length < 7) {
    const { id } = await engine.start("p", { summary: `Case ${ids.length}` });
    await engine.waitForRun(id, { until: "waiting" });
    await engine.signal((await engine.listWaits())[0].token, { value: { decision: "approve" }, via: "code" });
    ids.push((await engine.waitForRun(id)).id);
  }

  const [here, there, asked] = await Promise.all([
    run("autonomy p"),
    run(`autonomy p --url ${url}`),
    run(`runs show ${ids[0]} --url ${url}`),
  ]);
  expect(here.stdout).toMatch(/^approve +Earned: it approves by itself\n.*resemble past ones.* 100% +7 .*earned\n/s);
  expect(there.stdout).toBe(here.stdout);
  expect(asked.stdout).toContain("A person was asked, because autonomy had not been earned.");

  let alone = await run("run p --no-wait");
  // One in a hundred is an audit.
  while (alone.code === 4) alone = await run("run p --no-wait");
  expect(alone.stderr).toMatch(/Approved by autonomy, with no person asked\.\n +approve: .*approved 7 of the 7/);

  const revoked = await run("autonomy revoke p --step approve --reason Outage");
  expect(revoked.stdout).toContain('Revoked: "approve" no longer approves by itself.');
  const again = await run(`autonomy revoke p --url ${url}`);
  expect([again.code, again.stdout]).toEqual([0, expect.stringContaining("nothing to revoke")]);
});
