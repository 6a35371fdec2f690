import { copyFileSync } from "node:fs";
import { copyFromSqlite } from "@stepgate/backend-postgres";
import { INITDB } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, startService } from "./timed-service.js";

const EACH = { source: "alertmanager", strategy: "each" };
const SECRET = "hunter2-hunter2";
const range = (count) => [...Array(count).keys()];
// Each is different, so that no test finds another's parts in memory.
const storm = (count, note = crypto.randomUUID()) => ({
  alerts: range(count).map((host) => ({
    labels: { host: `web-${host}` },
    annotations: { note: note.padEnd(300, ".") },
  })),
});
const main = (...steps) => ({ name: "main", trigger: { match: {} }, steps });

describe.each(BACKENDS)("on $name", ({ createDatabase }) => {
  async function start(pipelines, options) {
    const database = await createDatabase();
    const service = await startService(database, pipelines, options);
    const { journal } = await database.open();
    const stored = async () => {
      const [runs, parts] = await Promise.all([
        journal.all("SELECT normalised_context AS text FROM pipeline_runs"),
        journal.all("SELECT body AS text FROM event_parts"),
      ]);
      return { text: [...runs, ...parts].map(({ text }) => text).join(""), parts: parts.length };
    };
    onTestFinished(() => journal.close());
    return { service, stored };
  }

  test("a group's alerts are stored once, are whole in each run, and go with the last of them", async () => {
    const world = await start([main(approval("ask"))]);
    const { service, stored } = world;
    const payload = storm(40);
    const ids = (await service.engine.submit(payload, EACH)).map(({ run_id }) => run_id);
    expect((await stored()).text.length).toBeLessThan(6 * JSON.stringify(payload).length);

    for (const id of ids.slice(1)) await service.engine.cancel(id);
    await expect.poll(() => service.engine.prune(new Date(8e12)).then(() => service.engine.listRuns())).toHaveLength(1);
    expect((await stored()).parts).toBe(2);
    const { normalised_context: event } = await service.engine.getRun(ids[0]);
    expect([event.raw, event.metadata.alerts, event.labels]).toEqual([payload, payload.alerts, { host: "web-0" }]);

    await service.engine.cancel(ids[0]);
    await expect.poll(() => service.engine.prune(new Date(8e12)).then(stored)).toEqual({ text: "", parts: 0 });
    await service.engine.submit(payload, EACH);
    expect((await stored()).parts).toBe(2);
  });

  test("children share their parent's lists and texts, beside changes of their own, at any depth", async () => {
    const seen = [];
    const look = ({ event: { metadata } }) =>
      void seen.push([metadata.host, metadata.hosts.length, metadata.log.length]);
    const context = { metadata: { host: "{{ item.labels.host }}" } };
    const each = call("child", { over: "{{ hosts }}", max_items: 30, executor_config: { pipeline: "child", context } });
    const deeper = call("leaf", { executor_config: { pipeline: "leaf", context: { metadata: { deep: true } } } });
    const world = await start(
      [main({ fan_out: each }), { name: "child", steps: [deeper] }, { name: "leaf", steps: [act("look")] }],
      { handlers: { look } },
    );
    const data = { hosts: storm(30).alerts, log: "\0\ud800".repeat(5_000) };
    expect((await world.service.engine.run("main", { data })).status).toBe("completed");
    expect(seen.sort()).toEqual(
      range(30)
        .map((host) => [`web-${host}`, 30, 10_000])
        .sort(),
    );
    expect((await world.stored()).text.length).toBeLessThan(4 * JSON.stringify(data).length);
  });

  test("an executor or a caller that changes an event changes only its own", async () => {
    const first = [];
    const take = ({ event }) =>
      void first.push(event.metadata.alerts.shift().labels.host, event.metadata.alerts.length);
    const world = await start([main(act("take"))], { handlers: { take } });
    const { engine } = world.service;
    for (const { run_id } of await engine.submit(storm(20), EACH)) {
      const { normalised_context: event } = await engine.waitForRun(run_id);
      expect(event.raw.alerts.splice(0)).toHaveLength(20);
    }
    expect(first).toEqual(range(20).flatMap(() => ["web-0", 19]));
  });

  test("a secret in a shared part is not stored, and is put back only while its variable holds it", async () => {
    const notes = [];
    const use = ({ render }) => void notes.push(render("{{ alerts[3].annotations.note }}", { mask: false }));
    const options = { handlers: { use }, config: { server: { host: "${KEY}" } }, env: { KEY: SECRET } };
    const world = await start([main(approval("ask"), act("use"))], options);
    const { service } = world;
    await service.engine.submit(storm(20, SECRET), EACH);
    const [first, second] = await service.waits(20);
    expect((await world.stored()).text).not.toContain(SECRET);
    await service.restart();
    await service.decide(first, "approve");
    expect((await service.ended(first.run_id)).status).toBe("completed");
    await service.restart({ env: { KEY: "another-value" } });
    await service.decide(second, "approve");
    expect((await service.ended(second.run_id)).reason).toContain("KEY has changed");
    expect(notes).toEqual([SECRET.padEnd(300, ".")]);
  });

  test("data that looks like a reference stays data", async () => {
    const world = await start([main(act("one"))]);
    const payload = { ...storm(20), shared_parts: [[["labels"], "hash"]], masks: null };
    const [{ run_id }] = await world.service.engine.submit(payload, EACH);
    expect((await world.service.ended(run_id)).normalised_context.raw).toEqual(payload);
  });

  test("a watcher reads a finished step once, and no step of a run that waits", async () => {
    const steps = [act("big", { executor_config: { summary: "x".repeat(100_000) } }), approval("ask"), act("last")];
    const backend = { ...(await (await createDatabase()).open()), pollMs: 60_000 };
    const service = await startService({ open: () => backend }, [main(...steps)], { backend });
    const { id } = await service.engine.start("main");
    await service.engine.waitForRun(id, { until: "waiting" });
    const read = service.engine.watchRun(id);
    const changed = async () => (await read()).steps.map(({ name, status }) => `${name} ${status}`);
    expect(await changed()).toEqual(["big completed", "ask waiting"]);
    const load = vi.spyOn(backend.journal.dialect, "load");
    expect(await changed()).toEqual([]);
    expect(JSON.stringify(load.mock.calls)).not.toContain("pipeline_steps");

    await service.decide((await service.waits(1))[0], "approve");
    await service.engine.waitForRun(id);
    expect(await changed()).toEqual(["ask completed", "last completed"]);
    expect([(await read()).status, await service.engine.watchRun("none")()]).toEqual(["completed", undefined]);
  });
});

test.skipIf(!INITDB)("shared parts move from SQLite to PostgreSQL", async () => {
  const [source, target] = await Promise.all(BACKENDS.map(({ createDatabase }) => createDatabase()));
  const payload = storm(20);
  const old = await startService(source, [main(act("one"))]);
  const [{ run_id }] = await old.engine.submit(payload, EACH);
  await old.engine.close();
  const path = source.url.slice("sqlite:///".length);
  copyFileSync(path, `${path}.copy`);
  await copyFromSqlite(`${path}.copy`, target.url);
  const { engine } = await startService(target, [main(act("one"))]);
  await engine.prune(new Date(0));
  expect((await engine.getRun(run_id)).normalised_context.raw).toEqual(payload);
});
