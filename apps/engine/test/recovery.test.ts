import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { createEngine } from "../src/index.js";
import { openSqliteBackend } from "../src/internal.js";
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

/** Starts `main`, and stops the engine while the step `stuck` is in progress. */
async function cutOff(pipelines, stuck, options = {}) {
  const keys = [];
  const first = await setUp(pipelines, {
    ...options,
    handlers: { [stuck]: (context) => keys.push(context.idempotencyKey) && hangs(context) },
  });
  const { id } = await first.engine.start("main");
  await eventually(() => keys.length).toBe(1);
  await first.engine.close({ graceSeconds: 0.05 });
  const restart = (more) =>
    setUp(pipelines, {
      ...options,
      directory: first.directory,
      handlers: { [stuck]: (context) => void keys.push(context.idempotencyKey) },
      ...more,
    });
  return { id, keys, restart };
}

describe("a step that was cut off", () => {
  test("runs again under durable, with the same key, and nothing else does", async () => {
    const { id, keys, restart } = await cutOff(
      pipeline(["a", { parallel: { name: "g", max_concurrency: 1, steps: ["b", "c", "d"] } }, "e"], { durable: true }),
      "g/d",
    );
    const { engine, calls } = await restart();
    expect([(await engine.waitForRun(id)).status, calls, keys[1]]).toEqual(["completed", ["g/d", "e"], keys[0]]);
    expect((await engine.getRunLog(id)).filter(({ type }) => type === "log")).toMatchObject([
      { step: "g/d", data: { level: "warn", message: expect.stringContaining("was cut off") } },
    ]);
  });

  test("escalates if the step says so, also when someone resumes the run", async () => {
    const { id, restart } = await cutOff(
      pipeline([{ name: "a", on_interrupted: "escalate" }, "b"], { durable: true }),
      "a",
    );
    const { engine, calls } = await restart({ runs: "own" });
    await engine.resume(id);
    const run = await engine.waitForRun(id);
    expect([run.status, statuses(run), calls]).toEqual(["escalated", { a: "escalated" }, []]);
  });

  test("otherwise interrupts the run, with a notification, until it is resumed", async () => {
    const { id, restart } = await cutOff(
      pipeline(["a", "b", "c"], {
        notifications: { escalate: { channel: "chat", template: "{{ run_status }} at {{ current_step }}" } },
      }),
      "b",
    );
    const { engine, calls, sent } = await restart();
    const run = await engine.waitForRun(id);
    expect([run.status, statuses(run), sent, calls]).toEqual([
      "interrupted",
      { a: "completed", b: "interrupted" },
      ["interrupted at b"],
      [],
    ]);
    await engine.resume(id);
    expect([(await engine.waitForRun(id)).status, calls]).toEqual(["completed", ["b", "c"]]);
  });

  test("too long ago interrupts a durable run too", async () => {
    const clock = manualClock();
    const { id, restart } = await cutOff(pipeline(["a"], { durable: { max_resume_age_seconds: 600 } }), "a", { clock });
    clock.advance(601);
    expect((await (await restart()).engine.waitForRun(id)).reason).toContain("max_resume_age_seconds");
  });

  test("in a child interrupts the parent, and one resume takes up both with no second child", async () => {
    const { id, restart } = await cutOff(
      [pipeline([callsChild("a", "child"), "b"], { durable: true }), pipeline(["x"], { name: "child" })],
      "x",
    );
    const { engine, calls } = await restart();
    expect((await engine.waitForRun(id)).status).toBe("interrupted");
    await engine.resume(id);
    expect([(await engine.waitForRun(id)).status, calls, (await engine.listRuns()).length]).toEqual([
      "completed",
      ["x", "b"],
      2,
    ]);
  });

  test("in a child that has been resumed since does not interrupt a parent that was busy meanwhile", async () => {
    const slow = latch();
    const group = { name: "g", steps: [callsChild("a", "child"), asks("b", { verifier: { executor: "scripted" } })] };
    const pipelines = [pipeline([{ parallel: group }]), pipeline(["x", asks("y")], { name: "child" })];
    const first = await setUp(pipelines, { handlers: { x: hangs } });
    const { id } = await first.engine.start("main");
    await eventually(() => first.calls).toEqual(["x"]);
    await first.engine.close({ graceSeconds: 0 });
    await answer((await setUp(pipelines, { directory: first.directory, runs: "own" })).engine, "g/b", "yes");

    const { engine } = await setUp(pipelines, { directory: first.directory, handlers: { g: () => slow.opened } });
    await eventually(async () => (await engine.listRuns()).map(({ status }) => status)).toEqual([
      "interrupted",
      "running",
    ]);
    await engine.resume(id);
    await openWait(engine, "y");
    slow.open();
    expect((await engine.waitForRun(id, { until: "waiting" })).status).toBe("waiting");
    await answer(engine, "y", "yes");
    expect((await engine.waitForRun(id)).status).toBe("completed");
  });

  test("is followed to the end if it is resumed while the notification is still on its way", async () => {
    const { id, restart } = await cutOff(pipeline(["a"], { notifications: { interrupted: { channel: "chat" } } }), "a");
    const [{ engine, scripted }, sending, delivered] = [await restart(), latch(), latch()];
    scripted.send = () => sending.open() ?? delivered.opened;
    await sending.opened;
    await engine.resume(id);
    const ending = engine.waitForRun(id);
    delivered.open();
    expect((await ending).status).toBe("completed");
  });

  test("is left alone by a one-shot engine, and by one that lacks its executor", async () => {
    const { id, restart } = await cutOff(pipeline(["a"], { durable: true }), "a");
    const command = await restart({ runs: "own", handlers: {} });
    await command.engine.run("main");
    expect([command.calls, statuses(await command.engine.getRun(id))]).toEqual([["a"], { a: "running" }]);

    const errors = [];
    const logger = { ...console, error: (message) => errors.push(message) };
    const stranger = await createEngine({
      config: { database: command.engine.settings.database },
      executors: [],
      logger,
    });
    await eventually(() => errors).toEqual([expect.stringContaining('needs the executor "scripted"')]);
    await stranger.close();
    expect((await (await restart()).engine.waitForRun(id)).status).toBe("completed");
  });
});

test("close lets a step in progress finish, begins no other, and the next engine goes on without asking", async () => {
  const slow = latch();
  const first = await setUp(pipeline(["a", "b"]), { handlers: { a: () => slow.opened } });
  const running = first.engine.run("main");
  await eventually(() => first.calls).toEqual(["a"]);
  const closing = first.engine.close();
  setTimeout(slow.open, 20);
  await expect(running).rejects.toMatchObject({ code: "engine_closed" });
  await closing;
  const second = await setUp([], { directory: first.directory });
  await eventually(async () => (await second.engine.listRuns())[0].status).toBe("completed");
  expect([first.calls, second.calls]).toEqual([["a"], ["b"]]);
});

test("engines that share a file never take each other's live runs", async () => {
  const slow = latch();
  const one = await setUp(pipeline(["a"], { durable: true }), { handlers: { a: () => slow.opened } });
  const two = await setUp(pipeline(["other"]), { directory: one.directory });
  const { id } = await one.engine.start("main");
  await eventually(() => one.calls).toEqual(["a"]);
  await two.engine.resume(id);
  await two.engine.run("main");
  slow.open();
  expect([(await two.engine.waitForRun(id)).status, two.calls]).toEqual(["completed", ["other"]]);
});

describe("a database that cannot be written", () => {
  test("a lock stops the run before its next step, and what had finished is kept when the lock goes", async () => {
    const directory = tempDirectory();
    let intruder;
    const a = () => {
      intruder = new DatabaseSync(join(directory, "runs.db"));
      intruder.exec("BEGIN IMMEDIATE");
    };
    const { engine, calls } = await setUp(pipeline(["a", "b"]), { directory, handlers: { a } });
    await expect(engine.run("main")).rejects.toThrow(
      /is locked\. Another program holds a write lock.* has stopped before its next side effect/,
    );
    expect(calls).toEqual(["a"]);
    intruder.close();
    await eventually(async () => (await engine.listRuns())[0].status).toBe("completed");
    expect(calls).toEqual(["a", "b"]);
  });

  test("a full disk does the same", async () => {
    const backend = await openSqliteBackend(join(tempDirectory(), "runs.db"));
    const limitPages = (count) => backend.journal.dialect.connection.prepare(`PRAGMA max_page_count = ${count}`).all();
    const a = () => limitPages(1) && { summary: "x".repeat(100_000) };
    const { engine, calls } = await setUp(pipeline(["a", "b"]), { backend, handlers: { a } });
    await expect(engine.run("main")).rejects.toThrow(/disk is full\. Free some space/);
    expect(calls).toEqual(["a"]);
    limitPages(1_000_000);
    await eventually(async () => (await engine.listRuns())[0].status).toBe("completed");
    expect(calls).toEqual(["a", "b"]);
  });

  test("a veto from inside once is kept with the result that it came with", async () => {
    const backend = await openSqliteBackend(join(tempDirectory(), "runs.db"));
    const limitPages = (count) => backend.journal.dialect.connection.prepare(`PRAGMA max_page_count = ${count}`).all();
    const a = async (context) => {
      await context.once("ask", () => context.report({ veto: "Rejected" }) ?? (limitPages(1) && "x".repeat(100_000)));
    };
    const { engine, calls } = await setUp(pipeline(["a", "b"], { durable: true }), { backend, handlers: { a } });
    await expect(engine.run("main")).rejects.toThrow("disk is full");
    limitPages(1_000_000);
    const run = await engine.waitForRun((await engine.listRuns())[0].id);
    expect([run.status, calls]).toEqual(["escalated", ["a", "a"]]);
  });

  test.each([
    ["CREATE TABLE orders (id)", "another program's database"],
    [`PRAGMA application_id = ${0x53747067}; PRAGMA user_version = 999`, "written by a newer Stepgate"],
  ])("one made by %s is refused untouched", async (sql, message) => {
    const directory = tempDirectory();
    const path = join(directory, "runs.db");
    const other = new DatabaseSync(path);
    other.exec(sql);
    other.close();
    const before = readFileSync(path);
    await expect(setUp([], { directory })).rejects.toThrow(message);
    expect(readFileSync(path)).toEqual(before);
  });

  test("a file that is no database is refused with advice", async () => {
    await expect(setUp([], { directory: tempDirectory({ "runs.db": "notes ".repeat(100) }) })).rejects.toThrow(
      "Point database.url at",
    );
  });
});

describe("rerun", () => {
  test("takes over the earlier results and artifacts, and runs the rest", async () => {
    const handlers = { b: fails() };
    const { engine, run, calls } = await runOnce(
      [gives("a", { artifacts: { log: "kept" } }), { name: "b", prompt_template: "{{ artifacts.a.log }}" }],
      { handlers },
    );
    handlers.b = undefined;
    const again = await engine.waitForRun((await engine.rerun(run.id, "b")).id);
    expect([
      again.status,
      again.rerun_of,
      again.steps.map(({ copied }) => copied),
      again.steps[1].prompt,
      calls,
    ]).toEqual(["completed", run.id, [true, false], "kept", ["a", "b", "b"]]);
  });

  test("cannot start after a gate that did not pass, nor after a step that has since changed", async () => {
    const { engine, directory } = await setUp(pipeline(["a", asks("approve"), "act"]));
    const running = engine.run("main");
    await answer(engine, "approve", "no");
    const { id } = await running;
    await expect(engine.rerun(id, "act")).rejects.toThrow('cannot start after "approve", which ended as escalated');
    await expect(engine.rerun(id, "aprove")).rejects.toThrow('Did you mean "approve"?');
    const edited = await setUp(pipeline([{ name: "a", confidence_threshold: 1 }, asks("approve")]), { directory });
    await expect(edited.engine.rerun(id, "approve")).rejects.toThrow('"a" has changed');
  });

  test("does not carry an approval over to other vars than those that were approved", async () => {
    const steps = [asks("approve", { prompt_template: "Restart {{ target }}?" }), "act"];
    const withVars = (vars, options) => setUp(pipeline(steps, { vars }), options);
    const { engine, directory } = await withVars({ target: "cache", url: "old" });
    const running = engine.run("main");
    await answer(engine, "approve", "yes");
    const { id } = await running;
    const retargeted = await withVars({ target: "database", url: "old" }, { directory, runs: "own" });
    await expect(retargeted.engine.rerun(id, "act")).rejects.toThrow('"approve" reads "target", which has changed');
    const mended = await withVars({ target: "cache", url: "new" }, { directory, runs: "own" });
    expect((await mended.engine.rerun(id, "act")).rerun_of).toBe(id);
  });
});

test("prune deletes finished trees, and keeps what is unfinished", async () => {
  const { engine, directory } = await setUp([
    pipeline([callsChild("a", "child")]),
    pipeline(["x"], { name: "child" }),
    pipeline([asks("w")], { name: "waits" }),
  ]);
  await engine.run("main");
  const { id } = await engine.waitForRun((await engine.start("waits")).id, { until: "waiting" });
  expect([await engine.prune(new Date(0)), await engine.prune(new Date(Date.now() + 1000))]).toEqual([0, 1]);
  const database = new DatabaseSync(join(directory, "runs.db"));
  expect(
    database
      .prepare("SELECT id FROM pipeline_runs UNION ALL SELECT run_id FROM pipeline_steps")
      .all()
      .map((row) => row.id),
  ).toEqual([id, id]);
  database.close();
});
