import { StepgateError } from "@stepgate/core";
import { afterEach, expect, test, vi } from "vitest";
import { startSchedules } from "../src/worker/schedules.js";
import { eventually, pipeline, setUp } from "./support.js";

const HOUR = 3_600_000;
const QUIET = { error() {} };

afterEach(() => vi.useRealTimers());

/** The slots that are started between two instants, on a virtual clock. */
async function slots(schedule, from, hours, start = async () => {}) {
  vi.useFakeTimers({ now: new Date(from) });
  const started = [];
  const engine = {
    settings: { database: {} },
    subscribe: () => () => {},
    listPipelines: () => [{ definition: { name: "p", schedule: { timezone: "UTC", ...schedule } } }],
    start: (_, event) => start().then(() => started.push(event.data.scheduled_at.slice(0, 16))),
  };
  const schedules = await startSchedules(engine, async () => 0, QUIET);
  await vi.advanceTimersByTimeAsync(hours * HOUR);
  await schedules.close();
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

test("a slot that never finds room is given up at the next one, and none is tried after a close", async () => {
  const start = vi.fn().mockRejectedValue(new StepgateError("Full.", { code: "queue_full" }));
  await slots({ cron: "0 * * * *" }, "2026-06-01T08:30Z", 2, start);
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(start).toHaveBeenCalledTimes((1.5 * HOUR) / 5_000 + 1);
});

test("an engine runs schedules only once it is asked, and until it closes", async () => {
  const pipelines = [
    pipeline(["tick"], { schedule: { cron: "* * * * * *" } }),
    pipeline(["never"], { name: "never", schedule: { cron: "0 0 31 2 *" } }),
  ];
  const [asked, other] = [await setUp(pipelines), await setUp(pipelines)];
  const schedules = await asked.engine.startSchedules();
  expect(schedules.list().map(({ next_run_at }) => next_run_at)).toEqual([expect.stringMatching(/\.000Z$/), null]);
  await eventually(() => asked.calls).toContain("tick");
  expect(await other.engine.listRuns()).toEqual([]);
  await asked.engine.close();
  expect(schedules.list()).toEqual([]);
});
