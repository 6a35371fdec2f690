import { join } from "node:path";
import { StepgateError } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test, vi } from "vitest";
import { openSqliteBackend } from "../src/internal.js";
import { answer, asks, callsChild, eventually, gives, latch, pipeline, setUp, statuses } from "./support.js";

const range = (count) => [...Array(count).keys()];
const each = (count, step, rest) => ({ fan_out: { ...step, over: range(count), max_items: count, ...rest } });
const child = pipeline([gives("x", { body: "x".repeat(5_000) })], { name: "child" });
const handlers = {
  flaky({ attempt }) {
    if (attempt === 1) throw new StepgateError("Busy.", { kind: "retryable" });
  },
};

/** Engines on one file. `cost` counts the bytes of history that they read, and the steps that they enter. */
async function cluster(steps, size = 1) {
  const path = join(tempDirectory(), "runs.db");
  const cost = { bytes: 0, entered: 0 };
  const tracer = { startSpan: () => void cost.entered++ };
  const worlds = [];
  for (const _ of range(size)) {
    const backend = await openSqliteBackend(path);
    const { dialect } = backend.journal;
    const load = dialect.load.bind(dialect);
    dialect.load = async (queries) => {
      const rows = await load(queries);
      if (queries.some(({ sql }) => / (pipeline_steps|waits|memos|changes) /.test(sql)))
        cost.bytes += JSON.stringify([queries.map(({ values }) => values), rows]).length;
      return rows;
    };
    // Each run is then taken up by the engine that woke it.
    const options = { backend: { ...backend, pollMs: 60_000 }, handlers, tracer };
    worlds.push({ ...(await setUp([pipeline(steps), child], options)), backend });
  }
  const tokens = new Map();
  let onLeave = () => {};
  for (const { engine } of worlds)
    engine.subscribe(({ type, wait, run }) => {
      if (type === "wait" && wait.status === "open") tokens.set(wait.step, wait.token);
      if (run?.pipeline_name === "main" && run.status !== "running" && run.status !== "queued") onLeave(run);
    });
  /** Resolves once the run has left memory after the action. */
  const act = (action) =>
    new Promise((resolve, reject) => {
      onLeave = resolve;
      action().catch(reject);
    });
  return {
    cost,
    worlds,
    start: () => act(() => worlds[0].engine.start("main")),
    reply: (by, step, value = "yes") =>
      act(() => worlds[by % size].engine.signal(tokens.get(step), { value, via: "test" })),
  };
}

async function expectLinear(play) {
  const [small, large] = [await play(12), await play(120)];
  expect(large.bytes / small.bytes).toBeLessThan(12);
  expect(large.entered / small.entered).toBeLessThan(12);
}

describe("ten times as many cost at most twelve times as much:", () => {
  test.each([
    ["children of a fan-out", (count) => [each(count, callsChild("f", "child"), { max_concurrency: 1 })]],
    ["child steps", (count) => range(count).map((at) => callsChild(`s${at}`, "child"))],
    [
      "branches that are retried",
      (count) => [each(count, { name: "flaky", retry: { attempts: 2, delay_seconds: 0.004 } }, { max_concurrency: 1 })],
    ],
  ])("%s", (_, stepsOf) =>
    expectLinear(async (count) => {
      const { cost, worlds } = await cluster(stepsOf(count));
      expect((await worlds[0].engine.run("main")).status).toBe("completed");
      return cost;
    }),
  );

  const serial = [(count) => range(count).map((at) => asks(`s${at}`)), "s"];
  const wide = [(count) => [each(count, asks("f"), { max_concurrency: count })], "f/"];
  test.each([
    ["waiting steps", 3, ...serial],
    ["approvals of one fan-out", 1, ...wide],
    ["approvals of one fan-out", 3, ...wide],
  ])("%s, answered one at a time through %i engines", (_, size, stepsOf, prefix) =>
    expectLinear(async (count) => {
      const { cost, start, reply, worlds } = await cluster(stepsOf(count), size);
      let run = await start();
      for (const at of range(count)) run = await reply(at, prefix + at);
      expect([run.status, worlds.flatMap(({ asking }) => asking.announced).length]).toEqual(["completed", count]);
      return cost;
    }),
  );
});

describe("a large run that was kept in memory", () => {
  const ballast = gives("ballast", { body: "x".repeat(40_000) });

  test("goes on from what another engine did meanwhile, and repeats none of it", async () => {
    const last = { name: "last", prompt_template: "{{ steps.between.summary }} {{ steps.f.results | length }}" };
    const between = { name: "between", prompt_template: "seen" };
    const steps = [ballast, asks("a"), asks("b"), between, each(4, asks("f"), { max_concurrency: 2 }), last];
    const { start, reply, worlds } = await cluster(steps, 2);
    const { id } = await start();
    for (const [by, step] of [
      [0, "a"],
      [1, "b"],
      [0, "f/1"],
      [1, "f/2"],
      [1, "f/0"],
      [0, "f/3"],
    ])
      await reply(by, step);
    expect(worlds.map(({ calls, asking }) => [calls, asking.announced])).toEqual([
      [
        ["ballast", "last"],
        ["a", "b", "f/2"],
      ],
      [["between"], ["f/0", "f/1", "f/3"]],
    ]);
    expect((await worlds[1].engine.getRun(id)).steps.at(-1).parsed_output.summary).toBe("seen 4");
  });

  test('counts a "no" that another engine stored before it died, and asks nobody else', async () => {
    const { start, reply, worlds } = await cluster([ballast, each(4, asks("f"), { max_concurrency: 2 }), "act"], 2);
    const { id } = await start();
    await reply(0, "f/0");
    // The other engine stores the verdict of the branch, and nothing after it.
    const { journal } = worlds[1].backend;
    const record = journal.record.bind(journal);
    let isDead = false;
    journal.record = (lease, writes, now) => {
      if (isDead) return record(lease, [{ kind: "release", wakeAt: null, cutOff: true }], now);
      isDead = writes.some(({ step }) => step?.trust_report?.veto);
      return record(lease, writes, now);
    };
    await answer(worlds[1].engine, "f/1", "no");
    await eventually(async () => isDead && !(await journal.runStates([id]))[0].busy).toBe(true);
    const run = await reply(0, "f/2");
    expect([run.status, statuses(await worlds[0].engine.getRun(id))["f/3"]]).toEqual(["escalated", undefined]);
    expect(worlds.flatMap(({ calls }) => calls)).toEqual(["ballast"]);
  });

  test("still meets the deadline of a branch that it has not entered since", async () => {
    const group = { parallel: { name: "g", steps: [asks("a"), asks("b"), asks("slow", { timeout_seconds: 1 })] } };
    const { start, reply, worlds } = await cluster([ballast, group]);
    const { id } = await start();
    for (const step of ["g/a", "g/b"]) await reply(0, step);
    expect((await worlds[0].engine.waitForRun(id)).steps.at(-1)).toMatchObject({
      name: "g/slow",
      error_code: "timeout",
    });
  });
});

test("a caller who waits after an answer is not told what was found before it", async () => {
  const [held, reached, working] = [latch(), latch(), latch()];
  // A poll before the answer would rightly tell the early caller that the run waits.
  const backend = { ...(await openSqliteBackend(join(tempDirectory(), "runs.db"))), pollMs: undefined };
  const { engine } = await setUp(pipeline([asks("ask"), "act"]), { backend, handlers: { act: () => working.opened } });
  const { id } = await engine.start("main");
  await engine.waitForRun(id, { until: "waiting" });
  // The last read of a check that has found the run waiting.
  vi.spyOn(backend.journal, "getNotifications").mockImplementationOnce(async () => {
    reached.open();
    await held.opened;
    return [];
  });
  const early = engine.waitForRun(id, { until: "waiting" });
  await reached.opened;
  await answer(engine, "ask", "yes");
  const late = engine.waitForRun(id, { until: "waiting" });
  await eventually(async () => statuses(await engine.getRun(id)).act).toBe("running");
  held.open();
  await new Promise(setImmediate);
  working.open();
  expect((await Promise.all([early, late])).map(({ status }) => status)).toEqual(["completed", "completed"]);
});
