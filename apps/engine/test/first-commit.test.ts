import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test, vi } from "vitest";
import { Outage, openSqliteBackend } from "../src/internal.js";
import { eventually, latch, manualClock, pipeline, setUp } from "./support.js";

// A run that nothing can refuse begins before its row is on disk, and shares a commit with its first step's start.

async function withSlowDisk(steps, { pollMs, ...rest } = {}) {
  const backend = { ...(await openSqliteBackend(":memory:")), pollMs };
  const world = await setUp(pipeline(steps, rest), { backend });
  const { dialect } = backend.journal;
  const store = dialect.apply.bind(dialect);
  const apply = vi.spyOn(dialect, "apply");
  const events = [];
  world.engine.subscribe((event) =>
    events.push(`${event.type}:${(event.run ?? event.step)?.status ?? event.entry.type}`),
  );
  const [reached, disk] = [latch(), latch()];
  apply.mockImplementationOnce(async (batch) => {
    reached.open();
    return (await disk.opened)(() => store(batch));
  });
  const finish = () => disk.open((store) => store());
  onTestFinished(finish);
  return {
    ...world,
    backend,
    apply,
    events,
    reached: reached.opened,
    finish,
    fail: (error) => disk.open(() => Promise.reject(error)),
  };
}

const turns = async (count = 20) => {
  for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
};

test("a run of three steps takes four commits", async () => {
  const { engine, apply, finish } = await withSlowDisk(["a", "b", "c"]);
  finish();
  expect((await engine.run("main")).status).toBe("completed");
  expect(apply).toHaveBeenCalledTimes(4);
});

test("no executor is called and nobody hears of the run until it is on disk", async () => {
  const { engine, calls, events, reached, finish } = await withSlowDisk(["a"]);
  const running = engine.run("main");
  await reached;
  await turns();
  expect([calls, events]).toEqual([[], []]);
  finish();
  expect((await running).status).toBe("completed");
  expect([events[0], events.at(-1)]).toEqual(["run:running", "run:completed"]);
  expect(events).toContain("step:running");
});

test.each([
  ["a step", ["a"]],
  ["a group", [{ parallel: { name: "both", steps: ["a", "b"] } }]],
  ["a step that is skipped", [{ name: "a", when: "false" }]],
])("a run that cannot be stored leaves no trace, when it begins with %s", async (_, steps) => {
  const { engine, calls, events, logs, sent, fail } = await withSlowDisk(steps, {
    notifications: { completed: { channel: "chat", template: "done" } },
  });
  fail(new Outage("The disk is away."));
  await expect(engine.run("main")).rejects.toThrow("The disk is away.");
  await turns();
  expect([calls, events, sent, await engine.listRuns()]).toEqual([[], [], [], []]);
  expect(logs.filter((line) => !line.startsWith("info"))).toEqual([]);
  expect((await engine.run("main")).status).toBe("completed");
  expect(sent).toEqual(["done"]);
});

test("a run that has nothing to wait for still tells its caller of its end", async () => {
  const { engine, events, finish } = await withSlowDisk([{ name: "a", when: "false" }]);
  finish();
  expect((await engine.run("main")).status).toBe("completed");
  expect([events[0], events.at(-1)]).toEqual(["run:running", "run:completed"]);
});

test("a sweep does not take a run that is still being stored for one that was lost", async () => {
  const { engine, backend, calls, reached, finish } = await withSlowDisk(["a"], { pollMs: 5 });
  const running = engine.run("main");
  await reached;
  const due = vi.spyOn(backend.journal, "due");
  await eventually(() => due.mock.calls.length).toBeGreaterThan(1);
  finish();
  expect((await running).status).toBe("completed");
  expect(calls).toEqual(["a"]);
});

test.each([
  ["a first step", ["a", "b"], 0, []],
  ["a group", [{ parallel: { name: "both", steps: ["a", "b"] } }], 0, []],
  ["a later step", ["a", { name: "b", timeout_seconds: 60 }], 1, ["a"]],
])("a shutdown while the start of %s is being stored does not interrupt the run", async (_, steps, slow, before) => {
  const directory = tempDirectory();
  const backend = await openSqliteBackend(join(directory, "runs.db"));
  const first = await setUp(pipeline(steps), { backend });
  const { dialect } = backend.journal;
  const store = dialect.apply.bind(dialect);
  const [reached, disk] = [latch(), latch()];
  let commits = 0;
  dialect.apply = async (batch) => {
    if (batch.runIds.length > 0 && commits++ === slow) {
      reached.open();
      await disk.opened;
    }
    return store(batch);
  };
  const starting = first.engine.start("main");
  await reached.opened;
  const closing = first.engine.close({ graceSeconds: 0 });
  await sleep(50);
  disk.open();
  const [{ id }] = await Promise.all([starting, closing]);
  expect(first.calls).toEqual(before);

  // Time that passes before the step begins does not count against its timeout.
  const second = await setUp(pipeline(steps), { directory, clock: manualClock(Date.now() + 120_000) });
  expect((await second.engine.waitForRun(id)).status).toBe("completed");
  expect([...first.calls, ...second.calls].map((name) => name.at(-1))).toEqual(["a", "b"]);
});
