import { StepgateError } from "@stepgate/core";
import { describe, expect, test } from "vitest";
import { asks, callsChild, eventually, fails, manualClock, openWait, pipeline, setUp } from "./support.js";

const chat = (template, config = {}) => ({ channel: "chat", template, config });
const tells = (...entries) => pipeline(["a"], { notifications: { completed: entries } });

/** Has the channel ask for a pause, for as long as `refuses` says so. Gives the messages that it refused. */
function limit(scripted, retryAfterSeconds, refuses) {
  const refused = [];
  scripted.send = async (message) => {
    if (!refuses(message, refused.length)) return;
    refused.push(message);
    throw new StepgateError("Too many.", { code: "busy", kind: "retryable", retryAfterSeconds });
  };
  return refused;
}

async function fastForward(clock, seconds, work) {
  const timer = setInterval(() => clock.advance(seconds), 20);
  return work.finally(() => clearInterval(timer));
}

describe("a channel that asks for a pause", () => {
  test.each([
    ["a file", {}],
    ["memory", { database: { url: "sqlite::memory:" } }],
  ])("uses up no try, and run() sees it through, in %s", async (_, config) => {
    const clock = manualClock();
    const { engine, scripted, sent } = await setUp(tells(chat("done")), { clock, config });
    limit(scripted, 10, (_, count) => count < 5);
    const run = await fastForward(clock, 5, engine.run("main"));
    expect([run.notifications, sent]).toMatchObject([[{ status: "sent", attempts: 1 }], ["done"]]);
  });

  test("holds no slot and no turn, and holds up only what goes to the same place", async () => {
    const clock = manualClock();
    const main = { ...tells(chat("first"), chat("second"), chat("page", { to: "pager" })), concurrency_key: "k" };
    const other = pipeline(["b"], { name: "other", concurrency_key: "k" });
    const { engine, scripted, sent } = await setUp([main, other], { clock, config: { concurrency: { max_runs: 1 } } });
    limit(scripted, 600, (_, count) => count === 0);
    const { id } = await engine.start("main");
    await engine.run("other");
    expect(sent).toEqual(["page"]);
    clock.advance(600);
    await engine.waitForRun(id);
    expect(sent).toEqual(["page", "first", "second"]);
  });

  test("is given up after an hour, counted across a restart and for all that wait behind", async () => {
    const [clock, main] = [manualClock(), tells(chat("first"), chat("second"))];
    const first = await setUp(main, { clock });
    const early = limit(first.scripted, 3000, () => true);
    const { id } = await first.engine.start("main");
    await eventually(() => early.length).toBe(1);
    await first.engine.close();

    const { engine, scripted } = await setUp(main, { clock, directory: first.directory });
    const late = limit(scripted, 3000, () => true);
    const undelivered = [];
    engine.subscribe(({ type, kind }) => type === "undelivered" && undelivered.push(kind));
    clock.advance(3000);
    const { status, notifications } = await engine.waitForRun(id);
    expect([status, late, undelivered]).toEqual(["completed", ["first", "second"], ["notification", "notification"]]);
    expect(notifications).toMatchObject(
      Array(2).fill({ status: "failed", error: expect.stringMatching(/hour.*Too many/) }),
    );
  });

  const webhook = { url: "http://127.0.0.1", payload: { text: "hook" } };
  const failing = { name: "a", on_failure: { policy: "continue", webhook } };

  test("delays the step after a failure webhook only if the pause is short", async () => {
    const clock = manualClock();
    const handlers = { a: fails(), b: () => ({ summary: `${sent.length} sent` }) };
    const { engine, scripted, sent } = await setUp(pipeline([failing, "b"]), { clock, handlers });
    for (const [seconds, summary] of [
      [600, "0 sent"],
      [1, "2 sent"],
    ]) {
      limit(scripted, seconds, (_, count) => count === 0);
      const run = await fastForward(clock, seconds / 4, engine.run("main"));
      expect([run.steps[1].parsed_output.summary, run.notifications[0].status]).toEqual([summary, "sent"]);
    }
  });

  test("gets a failure webhook while its run waits for an answer", async () => {
    const clock = manualClock();
    const { engine, scripted, sent } = await setUp(pipeline([failing, asks("b")]), { clock, handlers: { a: fails() } });
    limit(scripted, 600, (_, count) => count === 0);
    await engine.start("main");
    await openWait(engine, "b");
    clock.advance(600);
    await eventually(() => sent).toEqual([{ text: "hook" }]);
  });

  test("gets a child's notification before run() returns, also in a one-shot engine", async () => {
    const clock = manualClock();
    const pipelines = [pipeline([callsChild("call", "child")]), { ...tells(chat("child")), name: "child" }];
    const { engine, scripted, sent } = await setUp(pipelines, { clock, runs: "own" });
    limit(scripted, 60, (_, count) => count < 4);
    await fastForward(clock, 10, engine.run("main"));
    expect(sent).toEqual(["child"]);
  });

  test("is waited for by a one-shot engine only if the run is its own", async () => {
    const clock = manualClock();
    const own = await setUp(tells(chat("done")), { clock, runs: "own" });
    const refused = limit(own.scripted, 60, (_, count) => count === 0);
    const { id } = await own.engine.start("main");
    await eventually(() => refused.length).toBe(1);
    const { engine } = await setUp([], { clock, runs: "own", directory: own.directory });
    await new Promise((resolve) => setTimeout(resolve, 300));
    expect((await engine.waitForRun(id)).notifications).toMatchObject([{ status: "pending" }]);
    expect((await fastForward(clock, 5, own.engine.waitForRun(id))).notifications).toMatchObject([{ status: "sent" }]);
  });
});
