import { StepgateError } from "@stepgate/core";
import { afterEach, expect, test, vi } from "vitest";
import { Schedules } from "../src/background/schedules.js";
import { open, PATIENCE, pipeline } from "./support/harness.js";

const HOUR = 3_600_000;
const QUIET = { error() {} };

afterEach(() => vi.useRealTimers());

/** The slots that are started between two instants, on a virtual clock. */
async function slots(schedule, from, hours, start = async () => {}) {
  vi.useFakeTimers({ now: new Date(from) });
  const started = [];
  const engine = {
    subscribe: () => () => {},
    listPipelines: () => [{ definition: { name: "p", schedule: { timezone: "UTC", ...schedule } } }],
    start: (_, event) => start().then(() => started.push(event.data.scheduled_at.slice(0, 16))),
  };
  const schedules = new Schedules(engine, QUIET);
  await vi.advanceTimersByTimeAsync(hours * HOUR);
  schedules.close();
  return started;
}

test.each([
  ["1", "2026-06-01T09:00"],
  ["0", "2026-06-07T09:00"],
  ["7", "2026-06-07T09:00"],
])("weekday %s fires on %s, in a week that starts on Monday the 1st", async (weekday, slot) => {
  expect(await slots({ cron: `0 9 * * ${weekday}` }, "2026-06-01T00:00Z", 7 * 24)).toEqual([slot]);
});

test.each([
  ["30 2 * * *", "2026-03-08T05:00Z", 23, ["2026-03-08T07:00"]],
  ["30 1 * * *", "2026-11-01T04:00Z", 25, ["2026-11-01T05:30"]],
  // A restart in the hour that comes twice.
  ["30 1 * * *", "2026-11-01T06:10Z", 20, []],
  ["30 * * * *", "2026-11-01T05:00Z", 3, ["2026-11-01T05:30", "2026-11-01T06:30", "2026-11-01T07:30"]],
])("in New York, %s from %s fires once a slot", async (cron, from, hours, expected) => {
  expect(await slots({ cron, timezone: "America/New_York" }, from, hours)).toEqual(expected);
});

test("a slot that meets a full queue is tried again", async () => {
  const full = new StepgateError("Full.", { code: "queue_full" });
  const start = vi.fn().mockRejectedValueOnce(full).mockRejectedValueOnce(full).mockResolvedValue();
  expect(await slots({ cron: "0 9 * * *" }, "2026-06-01T08:00Z", 2, start)).toEqual(["2026-06-01T09:00"]);
});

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
