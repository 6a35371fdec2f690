import { createEngine } from "@stepgate/engine";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { stepgate } from "@stepgate/test-support/harness/command";
import { INITDB, postgres } from "@stepgate/test-support/harness/postgres";
import { startRelay } from "@stepgate/test-support/harness/relay";
import { expect, onTestFinished, test } from "vitest";

const pipeline = (name, step) => JSON.stringify({ name, stage: "production", steps: [{ name: "only", ...step }] });

async function setUp() {
  const relay = await startRelay(await (await postgres()).createDatabase());
  const sink = await startHttpServer((_, response) => response.end("{}"));
  const cwd = tempDirectory({
    "config.yaml": JSON.stringify({ database: { url: relay.url } }),
    "pipelines/parent.yaml": pipeline("parent", { executor: "pipeline", executor_config: { pipeline: "child" } }),
    "pipelines/child.yaml": pipeline("child", {
      executor: "webhook",
      executor_config: { url: sink.url },
      prompt_template: "{}",
    }),
  });
  return { relay, sink, cwd };
}

test.skipIf(!INITDB)(
  "when a proxy stalls the open connections, health fails, and runs go on over new ones",
  async () => {
    const { relay, sink, cwd } = await setUp();
    const engine = await createEngine({ config: `${cwd}/config.yaml`, packageDirectories: [import.meta.dirname] });
    onTestFinished(() => engine.close());
    await engine.run("parent");
    await engine.checkHealth();
    relay.stall();
    const running = engine.run("parent");
    await expect(engine.checkHealth()).rejects.toThrow("The database has not answered for 3 s");
    expect([(await running).status, sink.requests.length]).toEqual(["completed", 2]);
    await engine.checkHealth();
  },
);

test.skipIf(!INITDB)("SIGTERM ends a worker whose connections are stalled, in good order", async () => {
  const { relay, cwd } = await setUp();
  const worker = stepgate({ cwd }, "worker");
  await worker.ready;
  relay.stall();
  worker.child.kill("SIGTERM");
  expect(await worker.ended).toMatchObject({ code: 0, stdout: "Stepgate is taking runs.\n" });
});
