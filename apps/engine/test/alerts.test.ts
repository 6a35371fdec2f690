import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { Journal } from "../src/journal/journal.js";
import { asks, pipeline, setUp } from "./support.js";

const RESTART = pipeline(["a"], { name: "restart", trigger: {} });
const group = (...hosts) => ({
  alerts: hosts.map((host) => ({ fingerprint: host, labels: { host }, startsAt: "2026-01-01T00:00:00Z" })),
});

test.each(["most_severe", "each"])("under %s an alert has the identity that 0.1.0 stored for it", async (strategy) => {
  const create = vi.spyOn(Journal.prototype, "create");
  onTestFinished(() => create.mockRestore());
  const { engine } = await setUp(RESTART);
  await engine.submit(group("db-1", "db-2"), { source: "alertmanager", strategy, team: "payments" });
  expect(create.mock.calls[0][0].identity).toMatchObject({
    key: "qVVZFGTZy-5rRrfUsLdRUPjTfi0UbUak",
    mark: "2026-01-01T00:00:00Z",
  });
});

test("a database fault is no outcome of one alert: it rejects, so that the sender tries again", async () => {
  const { engine, directory } = await setUp(RESTART);
  const database = new DatabaseSync(join(directory, "runs.db"));
  database.exec(`CREATE TRIGGER fault BEFORE INSERT ON pipeline_runs WHEN EXISTS (SELECT 1 FROM pipeline_runs)
    BEGIN SELECT RAISE(ABORT, 'disk I/O error'); END`);
  database.close();
  await expect(
    engine.submit(group("db-1", "db-2"), { source: "alertmanager", strategy: "each" }),
  ).rejects.toMatchObject({
    code: "database",
  });
  expect(await engine.listRuns()).toHaveLength(1);
});

test("a resolved alert that comes late does not cancel the run of a later firing", async () => {
  const { engine } = await setUp(pipeline([asks("a")], { trigger: { match: {}, on_resolved: "cancel" } }));
  const send = async (status, startsAt) => {
    const alerts = [{ status, startsAt, labels: { alertname: "Down" } }];
    return (await engine.submit({ alerts }, { source: "alertmanager" }))[0].status;
  };
  expect(await send("firing", "2030-01-01T05:20:00Z")).toBe("accepted");
  expect(await send("resolved", "2030-01-01T05:00:00Z")).toBe("ignored");
  expect(await send("resolved", "2030-01-01T05:20:00Z")).toBe("cancelled");
});

test("an Alertmanager payload sent as a generic event is recognised, whichever key comes first", async () => {
  const { engine, logs } = await setUp([pipeline(["a"])]);
  await engine.run("main", { version: "4", status: "firing", alerts: [] });
  expect(logs).toContainEqual(expect.stringContaining("set the source to alertmanager"));
});
