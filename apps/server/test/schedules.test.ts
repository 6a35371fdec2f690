import { expect, test, vi } from "vitest";
import { open, PATIENCE, pipeline } from "./support/harness.js";

test("two servers on one database start each slot once, and a write changes the schedule", async () => {
  const schedule = { cron: "* * * * * *", summary: "Tick", labels: { kind: "report" }, team: "ops" };
  const first = await open({ files: { "pipelines/p.yaml": pipeline("p", undefined, { schedule }) } });
  const second = await open({ directory: first.directory });
  const starts = [first, second].map(({ engine }) => vi.spyOn(engine, "start"));
  await expect
    .poll(() => starts.every(({ mock }) => mock.settledResults[1]?.type === "fulfilled"), PATIENCE)
    .toBe(true);
  const runs = await first.engine.listRuns();
  expect(new Set(runs.map((run) => run.normalised_context.metadata.scheduled_at)).size).toBe(runs.length);
  expect(runs[0]).toMatchObject({ source: "schedule", team: "ops", normalised_context: { summary: "Tick" } });

  const yaml = pipeline("p", undefined, { schedule: { cron: "0 0 29 2 *", timezone: "Asia/Tokyo" } });
  await first.call("PUT", "/pipelines/p", { body: { yaml } });
  expect((await first.get("/schedules")).body.schedules).toEqual([
    { pipeline: "p", cron: "0 0 29 2 *", timezone: "Asia/Tokyo", next_run_at: expect.stringContaining("02-28T15:00") },
  ]);
  await first.call("DELETE", "/pipelines/p");
  expect((await first.get("/schedules")).body.schedules).toEqual([]);
});
