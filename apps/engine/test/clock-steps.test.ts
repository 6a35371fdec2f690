import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { tempDirectory } from "@stepgate/test-support";
import { ANY, begin, log, NOW } from "@stepgate/test-support/harness/journal-rows";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSqliteBackend } from "../src/internal.js";
import { isoTime } from "../src/journal/clock.js";
import { asks, eventually, pipeline, setUp } from "./support.js";

const HOUR_MS = 3_600_000;

/** Moves this process's wall clock, or with `pass` its monotonic clock too. */
function controlClocks() {
  const [wall, steady] = [Date.now, performance.now.bind(performance)];
  let [stepped, passed] = [0, 0];
  const spies = [
    vi.spyOn(Date, "now").mockImplementation(() => wall() + stepped + passed),
    vi.spyOn(performance, "now").mockImplementation(() => steady() + passed),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
  });
  return { step: (ms) => (stepped += ms), pass: (ms) => (passed += ms) };
}

describe("when the clock is set back an hour", () => {
  test("a step's timeout fires, and the run that queued behind it begins", async () => {
    const clocks = controlClocks();
    const hangs = ({ signal }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const { engine, calls } = await setUp(pipeline([{ name: "a", timeout_seconds: 0.3 }]), {
      config: { concurrency: { max_runs: 1 } },
      handlers: { a: hangs },
    });
    const runs = [await engine.start("main"), await engine.start("main")];
    await eventually(() => calls.length).toBeGreaterThan(0);
    clocks.step(-HOUR_MS);
    for (const { id } of runs) expect((await engine.waitForRun(id)).steps[0].error_code).toBe("timeout");
  });

  test("a parked run wakes at its deadline, and so it does at the next", async () => {
    const clocks = controlClocks();
    const brief = (name) => asks(name, { executor_config: { seconds: 0.5 }, on_low_confidence: "proceed" });
    const { engine } = await setUp(pipeline([brief("one"), brief("two")]));
    const { id } = await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
    clocks.step(-HOUR_MS);
    expect((await engine.waitForRun(id)).steps.map((step) => step.parsed_output.summary)).toEqual([
      "expired",
      "expired",
    ]);
  });
});

describe("of two processes on one file", () => {
  /** The first owns a run and sends no heartbeat unless the test says so. It is in another container, so only silence tells. */
  async function twoProcesses() {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const [clocks, path] = [controlClocks(), join(tempDirectory(), "runs.db")];
    const [{ journal: owner }, { journal: other }] = [await openSqliteBackend(path), await openSqliteBackend(path)];
    onTestFinished(() => Promise.all([owner.close(), other.close()]));
    const run = await begin(owner);
    const file = new DatabaseSync(path);
    onTestFinished(() => file.close());
    file.exec("UPDATE owners SET machine = 'another'");
    const sweep = async () => (await other.due(ANY, NOW)).runs.map(({ id }) => id);
    const watch = async (seconds) => {
      for (let left = seconds; left > 1; left--) if (clocks.pass(1000) && (await sweep()).length > 0) return sweep();
      clocks.pass(1000);
      return sweep();
    };
    return { clocks, run, file, other, sweep, watch };
  }

  test.each([90_000, -HOUR_MS])("a clock step of %d ms kills neither, but silence after it does", async (step) => {
    const { clocks, run, sweep, watch } = await twoProcesses();
    clocks.step(step);
    expect([await sweep(), await watch(5)]).toEqual([[], []]);
    await run.write(log("alive"));
    expect(await watch(8)).toEqual([run.id]);
  });

  test("a pause of the whole machine kills neither", async () => {
    const { clocks, sweep } = await twoProcesses();
    clocks.pass(75_000);
    expect(await sweep()).toEqual([]);
  });

  test("a lock that kept both from writing kills neither", async () => {
    const { clocks, run, file, sweep, watch } = await twoProcesses();
    await watch(7);
    file.exec("BEGIN IMMEDIATE");
    clocks.pass(4_000);
    const sweeping = sweep();
    await sleep(30);
    clocks.pass(5_000);
    file.exec("ROLLBACK");
    expect(await sweeping).toEqual([]);
    await run.write(log("alive"));
  });

  test("a full disk kills neither", async () => {
    const { run, file, other, watch } = await twoProcesses();
    file.exec("CREATE TRIGGER full BEFORE INSERT ON locks BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END");
    for (let seconds = 0; seconds < 75; seconds += 5) {
      await expect(other.probe()).rejects.toThrow("Free some space");
      expect(await watch(5)).toEqual([]);
    }
    await run.write(log("alive"));
  });
});

test("a stored time is written as Date writes it, in whatever order times come", () => {
  const times = [NOW, 0, -1000].flatMap((base) => [0, 7, 70, 999, 1000, 999.9, -1, -0.5].map((ms) => base + ms));
  expect(times.map((time) => isoTime(time))).toEqual(times.map((time) => new Date(time).toISOString()));
  expect(isoTime(Number.POSITIVE_INFINITY)).toBe("9999-12-31T23:59:59.999Z");
});
