import { join } from "node:path";
import { StepgateError } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { openSqliteBackend } from "../src/internal.js";
import { Calling, callsChild, eventually, fails, gives, pipeline, setUp, statuses } from "./support.js";

const range = (count) => [...Array(count).keys()];
const child = (steps) => pipeline(steps, { name: "child" });

/** A SQLite backend whose `record` goes through `around`. */
async function wrapped(around) {
  const backend = await openSqliteBackend(join(tempDirectory(), "runs.db"));
  const record = backend.journal.record.bind(backend.journal);
  backend.journal.record = (lease, writes, now) => around(lease, writes, (sent = writes) => record(lease, sent, now));
  return backend;
}

describe("a group's results", () => {
  const group = {
    parallel: {
      name: "g",
      join: "any_must_pass",
      steps: [
        gives("a", { confidence: 0.9, body: "x".repeat(5_000) }),
        { name: "off", when: "false" },
        "broken",
        { name: "keyed", executor_config: { secret: "${GROUP_TOKEN}" } },
      ],
    },
  };
  const results = (secret) => [
    { confidence: 0.9, summary: "", next_step_context: "", body: "x".repeat(5_000) },
    { confidence: 0, summary: "boom", next_step_context: "", failed: true },
    { confidence: 1, summary: secret, next_step_context: "" },
  ];
  const options = { handlers: { "g/broken": fails() }, env: { GROUP_TOKEN: "hunter2hunter2" } };

  test("are stored once, and are in its record, its event, later templates and a rerun", async () => {
    const after = { name: "after", prompt_template: "{{ steps.g.results | map(attribute='confidence') | join(' ') }}" };
    const backend = await openSqliteBackend(join(tempDirectory(), "runs.db"));
    const { engine } = await setUp(pipeline([group, after]), { ...options, backend });
    const announced = [];
    engine.subscribe(({ step }) => step?.name === "g" && step.status === "completed" && announced.push(step));
    const run = await engine.run("main");
    expect(JSON.stringify(await backend.journal.getSteps(run.id, "g")).length).toBeLessThan(1_000);
    const rerun = await engine.waitForRun((await engine.rerun(run.id, "after")).id);
    for (const { steps } of [run, await engine.getRun(run.id), rerun]) {
      expect(steps[0].parsed_output.results).toEqual(results("***"));
      expect(steps.at(-1).parsed_output.summary).toBe("0.9 0 1");
    }
    expect(announced).toEqual([run.steps[0]]);
  });

  test("reach the parent of a child that ends with the group, unmasked", async () => {
    let seen;
    const after = ({ variables }) => {
      seen = variables.steps.call.results;
    };
    const { engine } = await setUp([pipeline([callsChild("call", "child"), "after"]), child([group])], {
      ...options,
      handlers: { ...options.handlers, after },
    });
    expect((await engine.run("main")).steps[0].parsed_output.results).toEqual(results("***"));
    expect(seen).toEqual(results("hunter2hunter2"));
  });

  test("are given as they are from a row that holds them, as earlier releases stored it", async () => {
    const asBefore = ({ joined, ...step }) =>
      joined ? { ...step, output: { ...step.output, fields: { results: ["stored"] } } } : step;
    const backend = await wrapped((_, writes, record) =>
      record(writes.map((write) => (write.step ? { ...write, step: asBefore(write.step) } : write))),
    );
    const { engine } = await setUp([pipeline([callsChild("call", "child")]), child([group])], { ...options, backend });
    await engine.run("main");
    for (const { id } of await engine.listRuns())
      expect((await engine.getRun(id)).steps[0].parsed_output.results).toEqual(["stored"]);
  });
});

test.each([
  [1000, 2000],
  [1001, 3000],
])("after a fan-out of %i the next index is %i, and no two branches share one", async (width, next) => {
  const { engine } = await setUp(
    pipeline(["first", { fan_out: { name: "f", over: range(width), max_items: width } }, "last"]),
  );
  const announced = new Map();
  engine.subscribe(({ step }) => step && announced.set(step.name, step.index));
  const run = await engine.run("main");
  const expected = [["first", 0], ["f", 1000], ...range(width).map((at) => [`f/${at}`, 1000 + at]), ["last", next]];
  for (const { steps } of [run, await engine.getRun(run.id)])
    expect(steps.map(({ name, index }) => [name, index])).toEqual(expected);
  expect([...announced]).toEqual(expected);
});

describe("a write that can never be stored", () => {
  const MESSAGE = "A row is over the database's limit of 10 KB.";
  const huge = { body: "x".repeat(20_000) };
  const notifications = { failed: [{ channel: "chat", template: "{{ run_reason }}" }] };

  /** As a journal does, it refuses all that follows under the same lease. `outage` fails the first large write otherwise. */
  function limited({ outage = false } = {}) {
    const broken = new WeakMap();
    return wrapped((lease, writes, record) => {
      const isLarge = writes.some((write) => write.kind !== "child" && JSON.stringify(write).length > 10_000);
      if (isLarge && !broken.has(lease)) {
        broken.set(lease, new StepgateError(outage ? "Down." : MESSAGE, { code: outage ? "database" : "limit" }));
        outage = false;
      }
      return broken.has(lease) ? Promise.reject(broken.get(lease)) : record();
    });
  }

  test.each([
    ["the last step", [], { a: "completed", big: "failed" }],
    ["a step that may fail", ["b"], { a: "completed", big: "failed" }],
  ])("in %s fails the run once, and says why", async (_, rest, expected) => {
    const steps = ["a", gives("big", huge, { on_failure: "continue" }), ...rest];
    const { engine, calls, sent } = await setUp(pipeline(steps, { notifications, durable: true }), {
      backend: await limited(),
    });
    const ends = [];
    engine.subscribe(({ run }) => run?.completed_at && ends.push(run.status));
    const run = await engine.run("main");
    expect([run.status, run.reason, statuses(run)]).toEqual(["failed", MESSAGE, expected]);
    expect(run.steps[1]).toMatchObject({ error: MESSAGE, error_code: "limit" });
    expect([calls, sent, ends]).toEqual([["a", "big"], [MESSAGE], ["failed"]]);
  });

  test("in a branch keeps the branches that finished with it, and passes no group", async () => {
    const steps = [{ parallel: { name: "g", steps: ["a", gives("big", huge), "b"] } }];
    const { engine } = await setUp(pipeline(steps), { backend: await limited() });
    const run = await engine.run("main");
    expect([run.status, statuses(run)]).toEqual([
      "failed",
      { g: "cancelled", "g/a": "completed", "g/big": "failed", "g/b": "completed" },
    ]);
  });

  test("fails the run too if it first met an outage", async () => {
    const { engine, calls } = await setUp(pipeline([gives("big", huge)], { durable: true }), {
      backend: await limited({ outage: true }),
    });
    const { id } = await engine.start("main");
    await eventually(() => engine.getRun(id)).toMatchObject({ status: "failed", reason: MESSAGE });
    expect(calls).toEqual(["big"]);
  });

  test('that held a "no" is still one to the parent', async () => {
    class Failing extends Calling {
      name = "failing";
      async execute(step, context) {
        throw new Error((await context.runPipeline("child", { pipeline: step.executor_config.pipeline })).status);
      }
    }
    const call = callsChild("call", "child", { executor: "failing", on_failure: "continue" });
    const { engine, calls } = await setUp(
      [pipeline([call, "act"]), child([gives("big", { ...huge, confidence: 0 })])],
      { backend: await limited(), executors: [new Failing()] },
    );
    expect([(await engine.run("main")).status, calls]).toEqual(["escalated", ["big"]]);
  });
});
