import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyFromSqlite } from "@stepgate/backend-postgres";
import { tempDirectory } from "@stepgate/test-support";
import { INITDB } from "@stepgate/test-support/harness/postgres";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, startService } from "./timed-service.js";

const DAY = 86_400;
const ALERTMANAGER = { source: "alertmanager" };
const alert = (startsAt) => ({ alerts: [{ status: "firing", labels: { alertname: "Down" }, startsAt }] });

describe.each(BACKENDS)("on $name, after a run is pruned", ({ createDatabase }) => {
  async function start(step, window_seconds) {
    const pipelines = [{ name: "main", trigger: { match: {} }, steps: [step] }];
    const service = await startService(await createDatabase(), pipelines, { config: { dedup: { window_seconds } } });
    const prune = async (days) => {
      service.pass(days * DAY);
      await service.engine.prune(new Date(8e12));
      expect(await service.engine.listRuns()).toEqual([]);
    };
    const submit = async (...event) => (await service.engine.submit(...event))[0];
    return { service, prune, submit };
  }

  test("its idempotency key makes duplicates until the window ends", async () => {
    const { service, prune, submit } = await start(act("pay"), 200 * DAY);
    const event = { idempotency_key: "order-7" };
    const { run_id } = await submit(event);
    await service.engine.waitForRun(run_id);
    await prune(199);
    expect(await submit(event)).toMatchObject({ status: "deduplicated", run_id });
    await expect(service.engine.run("main", event)).rejects.toMatchObject({
      code: "conflict",
      message: expect.stringContaining(run_id),
    });
    expect(service.calls).toEqual(["pay"]);
    await prune(2);
    expect((await submit(event)).status).toBe("accepted");
  });

  test("a rejected alert does not ask again for as long as it fires", async () => {
    const { service, prune, submit } = await start(approval("ask"), 300);
    const { run_id } = await submit(alert("2030-01-01T00:00:00Z"), ALERTMANAGER);
    await service.decide((await service.waits(1))[0], "reject");
    await service.engine.waitForRun(run_id);
    await prune(365);
    expect((await submit(alert("2030-01-01T00:00:00Z"), ALERTMANAGER)).status).toBe("deduplicated");
    expect((await submit(alert("2031-01-01T00:00:00Z"), ALERTMANAGER)).status).toBe("accepted");
  });

  test("a cancelled run lets its event through, but not its once key", async () => {
    const { service, prune, submit } = await start(approval("ask"), 30 * DAY);
    const once = () => service.engine.start("main", {}, { onceKey: "slot" });
    const ids = [(await submit({ idempotency_key: "a" })).run_id, (await once()).id];
    for (const id of ids) await service.engine.waitForRun(id, { until: "waiting" });
    for (const id of ids) await service.engine.cancel(id);
    await prune(2);
    await expect(once()).rejects.toMatchObject({ code: "conflict" });
    expect((await submit({ idempotency_key: "a" })).status).toBe("accepted");
  });
});

test.skipIf(!INITDB)("what was pruned still makes duplicates after a copy to PostgreSQL", async () => {
  const [from, to] = await Promise.all(BACKENDS.map(({ createDatabase }) => createDatabase()));
  const pipelines = [{ name: "main", trigger: { match: {} }, steps: [act("pay")] }];
  const before = await startService(from, pipelines);
  await before.engine.run("main", { idempotency_key: "order-7" });
  await before.engine.prune(new Date(8e12));
  await before.engine.close();
  // This process keeps the file itself open until its statements are collected.
  const [path, folder] = [from.url.replace("sqlite:///", ""), tempDirectory()];
  cpSync(dirname(path), folder, { recursive: true });
  await copyFromSqlite(join(folder, "runs.db"), to.url);
  const after = await startService(to, pipelines);
  expect(await after.engine.submit({ idempotency_key: "order-7" })).toMatchObject([{ status: "deduplicated" }]);
});
