import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Asking, asks, eventually, latch, manualClock, pipeline, runOnce, Scripted, setUp } from "./support.js";

const never = () => new Promise(() => {});
const IN_MEMORY = { database: { url: "sqlite::memory:" } };
const named = (name, members, Class = Scripted) => Object.assign(new Class(), { name }, members);

describe("an executor whose start never returns", () => {
  const stuck = () => named("stuck", { start: never, checks: { stuck: new Scripted().checks.probe }, channels: {} });

  test.each([
    ["a step", { name: "a", executor: "stuck", timeout_seconds: 0.05 }, "failed"],
    ["a check", { name: "a", deterministic_checks: [{ type: "stuck", timeout_seconds: 0.05 }] }, "escalated"],
    [
      "a group",
      { parallel: { name: "g", timeout_seconds: 0.05, steps: [{ name: "a", executor: "stuck" }] } },
      "escalated",
    ],
  ])("holds %s only for its timeout, and frees the slot", { timeout: 10_000 }, async (_, step, status) => {
    const { engine } = await setUp([pipeline([step]), pipeline(["b"], { name: "other" })], {
      executors: [stuck()],
      config: { concurrency: { max_runs: 1 } },
    });
    const [run, other] = await Promise.all([engine.run("main"), engine.run("other")]);
    expect([run.status, other.status]).toEqual([status, "completed"]);
    expect(JSON.stringify(run.steps)).toMatch(/Starting the .*stuck.* did not finish in 0.05 s/);
  });
});

describe("with no timeout_seconds, a package's code gets two minutes", () => {
  /** Lets the engine's own turns go by between jumps of the timers. */
  async function afterTwoMinutes(begin) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const jumps = setInterval(() => vi.advanceTimersByTime(121_000), 200);
    onTestFinished(() => clearInterval(jumps));
    return begin();
  }

  test("to start", { timeout: 10_000 }, async () => {
    const executors = [named("stuck", { start: never })];
    const { run } = await afterTwoMinutes(() => runOnce([{ name: "a", executor: "stuck" }], { executors }));
    expect(run.reason).toContain('Starting the executor "stuck" did not finish in 120 s');
  });

  test.each([
    ["to load its files", { loadFiles: never }],
    ["to check a config", { configSchema: { "~standard": { version: 1, vendor: "test", validate: never } } }],
  ])("%s", { timeout: 10_000 }, async (_, members) => {
    const executors = [named("stuck", members)];
    const { engine } = await afterTwoMinutes(() => setUp(pipeline([{ name: "a", executor: "stuck" }]), { executors }));
    expect(engine.problems.map(({ message }) => message).join()).toContain("did not finish in 120 s");
  });
});

test.each([
  ["waitFor", (context) => context.waitFor("w")],
  ["runPipeline", (context) => context.runPipeline("c", { pipeline: "main" })],
])("%s is refused inside once, after an await too", { timeout: 10_000 }, async (call, park) => {
  const a = (context) =>
    context.once("k", async () => {
      await new Promise(setImmediate);
      await park(context);
    });
  const { run } = await runOnce(["a"], { handlers: { a } });
  expect(run.reason).toContain(`${call} was called inside once`);
});

test("a wait beside a once that is in progress is not inside it", async () => {
  const { open, opened } = latch();
  const a = async (context) => {
    const working = context.once("k", () => opened);
    await new Promise(setImmediate);
    await Promise.all([working, context.waitFor("w", { timeoutSeconds: 0, announce: async () => open() })]);
  };
  expect((await runOnce(["a"], { handlers: { a } })).run.status).toBe("completed");
});

describe.each([
  ["in memory", IN_MEMORY],
  ["in a file", {}],
])("with the database %s, onWaitClosed is called", (_, config) => {
  async function cancelWhileAnnouncing(announce, options) {
    const { open, opened } = latch();
    const execute = (_step, context) => context.waitFor("w", { announce: () => announce(context, open()) });
    const slow = named("slow", { execute }, Asking);
    const { engine } = await setUp(pipeline([asks("a", { executor: "slow" })]), {
      config,
      executors: [slow],
      ...options,
    });
    const { id } = await engine.start("main");
    await opened;
    await engine.cancel(id);
    return { engine, slow };
  }

  test("at once, if a cancel cuts off announce", { timeout: 10_000 }, async () => {
    const { slow } = await cancelWhileAnnouncing(
      ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject)),
    );
    await eventually(() => slow.closed).toEqual(["a:cancelled"]);
  });

  test("later, if announce never returns", { timeout: 10_000 }, async () => {
    const clock = manualClock();
    const { slow } = await cancelWhileAnnouncing(never, { clock });
    await eventually(() => [clock.advance(31), ...slow.closed]).toContain("a:cancelled");
  });

  test("again, if it fails", { timeout: 10_000 }, async () => {
    const clock = manualClock();
    const { engine, asking } = await setUp(pipeline([asks("a")]), { config, clock });
    asking.onWaitClosed = vi.fn().mockRejectedValueOnce(new Error("down")).mockResolvedValue();
    const { id } = await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
    await engine.cancel(id);
    await eventually(() => [clock.advance(31), asking.onWaitClosed.mock.calls.length]).toContain(2);
  });

  if (config !== IN_MEMORY) return;
  test("before the engine closes", async () => {
    const { engine, slow } = await cancelWhileAnnouncing(never);
    await engine.close();
    expect(slow.closed).toEqual(["a:cancelled"]);
  });
});
