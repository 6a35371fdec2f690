import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { SqliteJournal } from "../src/journal/sqlite/sqlite-journal.js";
import { pipeline, setUp } from "./support.js";

const RESTART = pipeline(["a"], { name: "restart", trigger: {} });
const group = (...hosts) => ({
  alerts: hosts.map((host) => ({ fingerprint: host, labels: { host }, startsAt: "2026-01-01T00:00:00Z" })),
});

test.each(["most_severe", "each"])("under %s an alert has the identity that 0.1.0 stored for it", async (strategy) => {
  const create = vi.spyOn(SqliteJournal.prototype, "create");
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
