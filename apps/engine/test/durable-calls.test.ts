import { BaseExecutor } from "@stepgate/core";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  answer,
  asks,
  callsChild,
  eventually,
  fails,
  gives,
  hangs,
  latch,
  manualClock,
  openWait,
  pipeline,
  runOnce,
  setUp,
  statuses,
} from "./support.js";

const child = (steps, rest = {}) => pipeline(steps, { name: "child", ...rest });

describe("waits", () => {
  test("parking cannot be caught, and once is remembered across it and across retries", async () => {
    const seen = [];
    const a = async (context) => {
      const ticket = await context.once("ticket", () => seen.push("created") && { id: 7 });
      let outcome;
      try {
        outcome = await context.waitFor("go");
      } catch {
        seen.push("caught");
      }
      if (context.attempt === 1) throw new Error("flaky");
      return { summary: `${ticket.id} ${outcome.value}` };
    };
    const { engine } = await setUp(pipeline([{ name: "a", retry: { delay_seconds: 0 } }]), { handlers: { a } });
    const ending = engine.run("main");
    await answer(engine, "a", "fine");
    expect([(await ending).steps[0].parsed_output.summary, seen]).toEqual(["7 fine", ["created"]]);
  });

  test("waiting inside once is refused", async () => {
    const { run } = await runOnce(["a"], {
      handlers: { a: (context) => context.once("x", () => context.waitFor("y")) },
    });
    expect(run.reason).toContain("waitFor was called inside once");
  });

  test("of two raced waits the first answer wins, and the other is withdrawn", async () => {
    const a = (context) =>
      Promise.race([context.waitFor("x", { message: "x" }), context.waitFor("y", { message: "y" })]).then(
        ({ value }) => ({ summary: value }),
      );
    const { engine } = await setUp(pipeline(["a"]), { handlers: { a } });
    const { id } = await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
    const [x, y] = await engine.listWaits();
    await engine.signal(y.token, { value: "from y", via: "test" });
    expect([
      (await engine.waitForRun(id)).steps[0].parsed_output.summary,
      (await engine.getWait(x.token)).status,
    ]).toEqual(["from y", "cancelled"]);
  });

  test("waiting runs hold no slot", async () => {
    const { engine } = await setUp([pipeline([asks("a")]), child(["b"])], { config: { concurrency: { max_runs: 2 } } });
    await Promise.all(Array.from({ length: 10 }, () => engine.start("main")));
    const runs = await Promise.all(Array.from({ length: 50 }, () => engine.run("child")));
    expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(["completed"]));
    await eventually(() => engine.workload()).toMatchObject({ waiting: 10, open_waits: { asking: 10 } });
  });

  test("of two engines that answer at once one wins, and the next step runs once", async () => {
    const one = await setUp(pipeline([asks("a"), "b"]));
    const two = await setUp(pipeline([asks("a"), "b"]), { directory: one.directory });
    const ending = one.engine.run("main");
    const { token } = await openWait(one.engine, "a");
    const results = await Promise.all(
      [one, two].map(({ engine }) => engine.signal(token, { value: "yes", via: "test" })),
    );
    expect(results.map(({ outcome }) => outcome).sort()).toEqual(["closed", "settled"]);
    expect([(await ending).status, [...one.calls, ...two.calls]]).toEqual(["completed", ["b"]]);
  });

  test("the executor may refuse an answer or keep waiting, and each is recorded", async () => {
    class Quorum extends BaseExecutor {
      name = "quorum";
      configSchema = z.object({});
      execute = async (_, context) => ({
        confidence: 1,
        summary: (await context.waitFor("votes", { data: [] })).value.join(),
      });
      answerWait({ data }, { user }) {
        if (user === "broken") throw new Error("Bad answer");
        if (!user) return { action: "refuse", message: "Who are you?" };
        return data.length === 1
          ? { action: "settle", value: [...data, user] }
          : { action: "keep", data: [user], message: "One more" };
      }
    }
    const { engine } = await setUp(pipeline([{ name: "a", executor: "quorum" }]), { executors: [new Quorum()] });
    const ending = engine.run("main");
    const { token, run_id } = await openWait(engine, "a");
    const outcomes = [];
    for (const user of [undefined, "broken", "first", "second", "third"])
      outcomes.push((await engine.signal(token, { value: 1, user, via: "test" })).outcome);
    expect(outcomes).toEqual(["refused", "refused", "kept", "settled", "closed"]);
    expect((await ending).steps[0].parsed_output.summary).toBe("first,second");
    expect((await engine.getRunLog(run_id)).map(({ data }) => data.outcome)).toEqual([
      "refused",
      "refused",
      "kept",
      "settled",
    ]);
    expect((await engine.signal("0".repeat(32), { value: 1, via: "test" })).outcome).toBe("unknown");
  });

  test.each([
    ["the executor's own limit is an outcome", { executor_config: { seconds: 60 }, timeout_seconds: 60 }, "escalated"],
    ["the step's deadline is a failure", { timeout_seconds: 60 }, "failed"],
  ])("%s", async (_, rest, status) => {
    const clock = manualClock();
    const { engine, asking, calls } = await setUp(pipeline([asks("a", rest), "b"]), { clock });
    const { id } = await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
    const { token } = await openWait(engine, "a");
    clock.advance(60);
    expect((await engine.signal(token, { value: "yes", via: "test" })).outcome).toBe("closed");
    expect([(await engine.waitForRun(id)).status, calls]).toEqual([status, []]);
    await eventually(() => asking.closed).toEqual(["a:expired"]);
  });

  test("a restart keeps the token and the deadline, and an answer that came in time counts however late the engine is", async () => {
    const clock = manualClock();
    const steps = pipeline([asks("a", { timeout_seconds: 60 }), "b"]);
    const first = await setUp(steps, { clock });
    const { id } = await first.engine.waitForRun((await first.engine.start("main")).id, { until: "waiting" });
    const before = await openWait(first.engine, "a");
    await first.engine.close();

    clock.advance(30);
    const command = await setUp(steps, { clock, directory: first.directory, runs: "own" });
    expect(await openWait(command.engine, "a")).toEqual(before);
    await answer(command.engine, "a", "yes");
    await command.engine.close();
    expect([command.calls, command.asking.closed]).toEqual([[], ["a:settled"]]);

    clock.advance(3600);
    const second = await setUp(pipeline(["edited"]), { clock, directory: first.directory });
    expect([(await second.engine.waitForRun(id)).status, second.calls, second.asking.announced]).toEqual([
      "completed",
      ["b"],
      [],
    ]);
  });
});

describe("child runs", () => {
  test("a child is linked to its parent, and needs no second slot", async () => {
    const { engine } = await setUp(
      [
        pipeline([callsChild("a", "child")]),
        child(["x", gives("y", { summary: "last" }), { name: "z", when: "false" }]),
      ],
      { config: { concurrency: { max_runs: 1 } } },
    );
    const run = await engine.run("main", { labels: { zone: "eu" }, idempotency_key: "k" }, { team: "ops" });
    const [sub] = await engine.listRuns({ parent_run_id: run.id });
    expect(run.steps[0].parsed_output.summary).toBe("last");
    expect(sub).toMatchObject({
      parent_step: "a",
      root_run_id: run.id,
      team: "ops",
      source: "sub-pipeline",
      normalised_context: { labels: { zone: "eu" }, fingerprint: null },
    });
  });

  test.each([
    ["escalates", { y: () => ({ confidence: 0.1 }) }, 0.1],
    ["fails", { y: fails() }, 0],
  ])("a child whose second step %s never passes on its first step's confidence", async (_, handlers, confidence) => {
    const { engine } = await setUp(
      [pipeline([callsChild("a", "child"), "b"]), child([gives("x", { confidence: 0.95 }), "y"])],
      { handlers },
    );
    const run = await engine.run("main");
    expect([run.status, run.steps.length, run.steps[0].primary_confidence]).toEqual(["escalated", 1, confidence]);
  });

  test("a child of a testing run is in testing", async () => {
    const { engine, sent } = await setUp([
      pipeline([callsChild("a", "child")], { stage: "testing" }),
      child(["x"], { notifications: { completed: { channel: "chat", template: "done" } } }),
    ]);
    const [sub] = await engine.listRuns({ parent_run_id: (await engine.run("main")).id });
    expect([(await engine.waitForRun(sub.id)).notifications[0].status, sub.stage, sent]).toEqual([
      "muted",
      "testing",
      [],
    ]);
  });

  test("the parent's timeout cancels the child and its wait", async () => {
    const clock = manualClock();
    const { engine, asking } = await setUp(
      [pipeline([callsChild("a", "child", { timeout_seconds: 60 })]), child([asks("x"), "y"])],
      { clock },
    );
    const { id } = await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
    clock.advance(61);
    expect((await engine.waitForRun(id)).reason).toContain("Timed out after 60 s");
    expect((await engine.listRuns({ parent_run_id: id })).map(({ status }) => status)).toEqual(["cancelled"]);
    await eventually(() => asking.closed).toEqual(["x:cancelled"]);
  });

  test("a recursion that the loader cannot see stops at the depth limit", async () => {
    const { engine } = await setUp(
      pipeline([{ name: "a", executor: "calling", executor_config: { pipeline: "main", described: false } }]),
      { config: { limits: { pipeline_depth: 3 } } },
    );
    await engine.run("main");
    const runs = await engine.listRuns();
    expect([runs.length, runs[0].reason]).toEqual([4, expect.stringContaining("limits.pipeline_depth")]);
  });
});

describe("cancel", () => {
  test("during a child's retry wait: no further attempt, and both stay cancelled when the timeout passes", async () => {
    const clock = manualClock();
    const { engine, calls } = await setUp(
      [
        pipeline([callsChild("a", "child", { timeout_seconds: 60 })]),
        child([{ name: "x", retry: { delay_seconds: 30 } }]),
      ],
      { clock, handlers: { x: fails() } },
    );
    const { id } = await engine.start("main");
    await eventually(async () => [calls.length, (await engine.workload()).waiting]).toEqual([1, 2]);
    await engine.cancel(id);
    clock.advance(120);
    await engine.resume(id);
    await engine.close();
    const again = await setUp([], { clock, directory: engine.settings.pipeline_config_dir.replace(/pipelines$/, "") });
    expect([(await again.engine.listRuns()).map(({ status }) => status), calls]).toEqual([
      ["cancelled", "cancelled"],
      ["x"],
    ]);
  });

  test("from another process aborts the step in progress", async () => {
    let aborted = false;
    const a = (context) =>
      hangs(context).finally(() => {
        aborted = true;
      });
    const one = await setUp(pipeline([{ name: "a", on_failure: "continue" }, "b"]), { handlers: { a } });
    const two = await setUp([], { directory: one.directory, runs: "own" });
    const { id } = await one.engine.start("main");
    await eventually(() => one.calls).toEqual(["a"]);
    await two.engine.cancel(id, "Not needed.");
    const run = await one.engine.waitForRun(id);
    expect([run.status, run.reason, statuses(run), aborted, one.calls]).toEqual([
      "cancelled",
      "Not needed.",
      { a: "cancelled" },
      true,
      ["a"],
    ]);
  });

  test("keeps the next step from starting, before the owner has heard of it", async () => {
    const a = async ({ runId }) => void (await two.engine.cancel(runId));
    const one = await setUp(pipeline(["a", "b"]), { handlers: { a } });
    const two = await setUp([], { directory: one.directory, runs: "own" });
    expect([(await one.engine.run("main")).status, one.calls]).toEqual(["cancelled", ["a"]]);
  });

  test("leaves a run that has ended as it is", async () => {
    const { engine, run } = await runOnce(["a"]);
    expect(await engine.cancel(run.id)).toEqual(run);
    await expect(engine.cancel("nope")).rejects.toMatchObject({ code: "not_found" });
  });
});

describe("concurrency_key", () => {
  const key = { concurrency_key: "host-{{ labels.host }}" };

  test("runs with one key go one at a time across pipelines, through waits, and a child shares the turn", async () => {
    const { engine, calls } = await setUp([
      pipeline([asks("a"), callsChild("b", "child")], key),
      child([{ name: "x" }], key),
      pipeline(["y"], { ...key, name: "other" }),
    ]);
    const first = await engine.start("main", { labels: { host: "1" } });
    const dropped = await engine.start("other", { labels: { host: "1" } });
    const second = await engine.start("other", { labels: { host: "1" } });
    await engine.run("child", { labels: { host: "2" } });
    await engine.cancel(dropped.id);
    expect([second.queued_behind, (await engine.getRun(second.id)).status, calls]).toEqual([first.id, "queued", ["x"]]);
    await answer(engine, "a", "yes");
    await engine.waitForRun(second.id);
    expect(calls).toEqual(["x", "x", "y"]);
  });

  test("a full queue is refused by name", async () => {
    const slow = latch();
    const { engine } = await setUp(pipeline(["a"]), {
      handlers: { a: () => slow.opened },
      config: { concurrency: { max_runs: 1, max_queued: 1 } },
    });
    const [, queued] = [await engine.start("main"), await engine.start("main")];
    await expect(engine.start("main")).rejects.toThrow("concurrency.max_queued");
    slow.open();
    expect((await engine.waitForRun(queued.id)).status).toBe("completed");
  });
});

test("a veto from a once that outlasts its attempt stands for the retry that takes its result", async () => {
  const [clock, asked, late, busy] = [manualClock(), latch(), latch(), latch()];
  const a = async (context) => {
    await context.once("ask", async () => {
      asked.open();
      await late.opened;
      if (context.attempt === 1) context.report({ veto: "Rejected" });
    });
    busy.open();
  };
  const steps = [{ name: "a", timeout_seconds: 5, retry: { attempts: 2 } }, "b"];
  const { engine } = await setUp(pipeline([{ parallel: { name: "g", steps } }]), {
    clock,
    handlers: { "g/a": a, "g/b": () => busy.opened },
  });
  const { id } = await engine.start("main");
  await asked.opened;
  clock.advance(5);
  await eventually(async () => statuses(await engine.getRun(id))["g/a"]).toBe("waiting");
  late.open();
  await late.opened;
  clock.advance(1);
  expect((await engine.waitForRun(id)).status).toBe("escalated");
});

test("with nothing to poll, more runs than one sweep lists can fall due at once", async () => {
  const clock = manualClock();
  const { engine } = await setUp(pipeline([asks("a", { timeout_seconds: 5 })]), {
    clock,
    config: { database: { url: "sqlite::memory:" } },
  });
  await Promise.all(Array.from({ length: 1010 }, () => engine.start("main")));
  await eventually(async () => (await engine.workload()).waiting).toBe(1010);
  clock.advance(6);
  await eventually(async () => (await engine.workload()).waiting).toBe(0);
});

test.each(["times out", "fails"])(
  "a no that comes while the announcement is on its way, which then %s, stands",
  async (how) => {
    const [clock, sending, broken] = [manualClock(), latch(), latch()];
    const { engine, asking, calls } = await setUp(
      pipeline([asks("a", { timeout_seconds: 5, on_failure: "continue" }), "b"]),
      { clock },
    );
    asking.announced.push = () => sending.open() ?? broken.opened.then(fails());
    const running = engine.run("main");
    await sending.opened;
    await answer(engine, "a", "no");
    if (how === "fails") broken.open();
    else clock.advance(5);
    expect([(await running).status, calls]).toEqual(["escalated", []]);
  },
);
