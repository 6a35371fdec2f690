import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, eventually, hang, sleep, startService, statuses } from "./timed-service.js";

const report = act("report", { prompt_template: "{{ run_status }}: {{ run_reason }}" });
const tell = (template) => ({ channel: "chat", template });
const broken = () => {
  throw new Error("It broke.");
};
const summaryOf = (run, name) => run.steps.find((step) => step.name === name).parsed_output.summary;

describe.each(BACKENDS)("finally, on $name", ({ createDatabase }) => {
  const serve = async (pipelines, options) => startService(await createDatabase(), [pipelines].flat(), options);

  test("runs after each verdict, sees it, and cannot change it", async () => {
    const endings = {
      completed: act("work"),
      stopped: act("work", { executor_config: { proceed: false } }),
      escalated: act("work", { executor_config: { confidence: 0 } }),
      aborted: act("work", { executor_config: { confidence: 0 }, on_low_confidence: "abort" }),
      failed: act("breaks"),
    };
    const pipelines = Object.entries(endings).map(([name, step]) => ({ name, steps: [step], finally: [report] }));
    const { engine } = await serve(pipelines, { handlers: { breaks: broken } });
    for (const status of Object.keys(endings)) {
      const run = await engine.run(status, { data: { run_status: "forged" } });
      expect(run).toMatchObject({ status, cleanup: "completed" });
      expect(summaryOf(run, "report")).toBe(`${status}: ${run.reason}`);
    }
  });

  test("tries each step after one that fails, and says so after the run's own notification", async () => {
    const { engine, calls } = await serve(
      {
        name: "main",
        steps: [act("work")],
        finally: [
          act("breaks"),
          act("doubts", { executor_config: { confidence: 0 } }),
          { fan_out: act("each", { over: [1] }) },
        ],
        notifications: { completed: tell("{{ run_status }}"), escalate: tell("{{ run_status }} {{ run_reason }}") },
      },
      { handlers: { breaks: broken } },
    );
    expect(await engine.run("main")).toMatchObject({ status: "completed", cleanup: "failed" });
    expect(calls).toEqual([
      ...["work", "breaks", "doubts", "each/0", "sent completed"],
      expect.stringMatching(/^sent completed .* cleanup failed\. Step "breaks" failed: It broke\. Step "doubts"/),
    ]);
  });

  test("a roll-back is not skipped silently because the check that it reads has failed", async () => {
    const last = [act("roll-back", { when: 'steps.breaks.state != "up"' }), act("unlock", { when: "steps.lock.id" })];
    const { engine } = await serve(
      { name: "main", steps: [act("breaks"), act("lock")], finally: last },
      { handlers: { breaks: broken } },
    );
    const run = await engine.run("main");
    expect([run.cleanup, statuses(run)]).toEqual([
      "failed",
      { breaks: "failed", "roll-back": "failed", unlock: "skipped" },
    ]);
  });

  test("after a cancel it waits until the step has stopped, and `is started` tells what was called", async () => {
    const restart = (context) =>
      hang(context).finally(async () => {
        // The notification must not wait for the step, and the cleanup then has time to begin too early.
        while (!calls.includes("sent Enough.")) await new Promise((resolve) => setTimeout(resolve, 10));
        await new Promise((resolve) => setTimeout(resolve, 100));
        calls.push("stopped");
      });
    const undo = (step) => act(`undo-${step}`, { when: `steps.${step} is started` });
    const { engine, calls } = await serve(
      [
        {
          name: "main",
          steps: [act("never", { when: "false" }), call("child"), act("later")],
          finally: [undo("never"), undo("call"), undo("later")],
          notifications: { cancelled: tell("{{ run_reason }}") },
        },
        { name: "child", steps: [act("restart")] },
      ],
      { handlers: { restart } },
    );
    const { id } = await engine.start("main");
    await eventually(() => calls).toEqual(["restart"]);
    expect(await engine.cancel(id, "Enough.")).toMatchObject({ cleanup: "running", verdict: { status: "cancelled" } });
    expect(await engine.waitForRun(id)).toMatchObject({ status: "cancelled", reason: "Enough.", cleanup: "completed" });
    expect(calls).toEqual(["restart", "sent Enough.", "stopped", "undo-call"]);
  });

  test("a cancelled parent ends after its child's cleanup, which outlives a restart and a second cancel", async () => {
    const service = await serve([
      { name: "main", steps: [call("child")], concurrency_key: "one" },
      { name: "child", steps: [approval("ask")], finally: [sleep("drain", { seconds: 60 }), report] },
      { name: "next", steps: [act("next")], concurrency_key: "one" },
    ]);
    const { id } = await service.engine.start("main");
    const [{ run_id: child }] = await service.waits(1);
    const next = await service.engine.start("next");
    await service.engine.cancel(id);
    await service.parked(child, "drain");
    await service.restart();
    expect((await service.engine.cancel(id)).completed_at).toBeNull();
    service.pass(60);
    expect((await service.ended(id)).status).toBe("cancelled");
    await service.ended(next.id);
    expect(service.calls).toEqual(["report", "next"]);
  });

  test("a child that timed out cleans up before its retry, and before the next step", async () => {
    const retry = { attempts: 2, delay_seconds: 0 };
    const service = await serve([
      { name: "main", steps: [call("child", { timeout_seconds: 10, retry, on_failure: "continue" }), act("after")] },
      {
        name: "child",
        steps: [act("lock"), approval("ask")],
        finally: [sleep("drain", { seconds: 60 }), act("unlock")],
      },
    ]);
    const { id } = await service.engine.start("main");
    for (const _attempt of [1, 2]) {
      for (const [step, seconds] of [
        ["ask", 10],
        ["drain", 60],
      ]) {
        await eventually(async () => (await service.engine.listWaits()).map((wait) => wait.step)).toEqual([step]);
        service.pass(seconds);
      }
    }
    expect((await service.ended(id)).status).toBe("completed");
    expect(service.calls).toEqual(["lock", "unlock", "lock", "unlock", "after"]);
  });

  test("a rejection in a child counts, though the parent times out during the child's cleanup", async () => {
    const service = await serve([
      { name: "main", steps: [call("child", { timeout_seconds: 10, on_failure: "continue" }), act("after")] },
      { name: "child", steps: [approval("ask")], finally: [sleep("drain", { seconds: 60 })] },
    ]);
    const { id } = await service.engine.start("main");
    const [wait] = await service.waits(1);
    await service.decide(wait, "reject");
    await service.parked(wait.run_id, "drain");
    service.pass(10);
    await eventually(async () => (await service.engine.getRun(id)).verdict?.status).toBe("escalated");
    service.pass(50);
    expect([(await service.ended(id)).status, service.calls]).toEqual(["escalated", []]);
  });

  test("force skips it or gives it up, and the verdict stands", async () => {
    const notifications = { cancelled: tell("cancelled") };
    const service = await serve(
      [
        { name: "asking", steps: [approval("ask")], finally: [report], notifications },
        { name: "stuck", steps: [act("work")], finally: [act("hangs"), report], notifications },
      ],
      { handlers: { hangs: hang } },
    );
    const { engine, calls } = service;
    const asking = await engine.start("asking");
    await service.waits(1);
    expect(await engine.cancel(asking.id, "Now.", { force: true })).toMatchObject({
      status: "cancelled",
      cleanup: "skipped",
    });
    await engine.waitForRun(asking.id);
    const stuck = await engine.start("stuck");
    await eventually(() => calls).toContain("hangs");
    await engine.cancel(stuck.id, "Now.", { force: true });
    expect(await engine.waitForRun(stuck.id)).toMatchObject({ status: "completed", cleanup: "skipped" });
    expect(calls).toEqual(["sent cancelled", "work", "hangs"]);
  });

  test("a run that never had its concurrency key does not touch what the holder has", async () => {
    const service = await serve({
      name: "main",
      concurrency_key: "one",
      steps: [approval("ask")],
      finally: [act("unlock")],
    });
    await service.engine.start("main");
    const { id } = await service.engine.start("main");
    expect(await service.engine.cancel(id)).toMatchObject({ status: "cancelled", cleanup: "skipped" });
    await service.engine.waitForRun(id);
    expect(service.calls).toEqual([]);
  });

  test.each([
    ["resume", ["work", "hangs", "hangs", "report"], "completed"],
    ["cancel", ["work", "hangs", "report"], "failed"],
  ])("a step of it that was cut off waits for a person to %s", async (action, calls, cleanup) => {
    let isFirst = true;
    const handlers = { hangs: (context) => (isFirst ? hang(context) : {}) };
    const service = await serve({ name: "main", steps: [act("work")], finally: [act("hangs"), report] }, { handlers });
    const { id } = await service.engine.start("main");
    await eventually(() => service.calls).toContain("hangs");
    isFirst = false;
    await service.restart();
    expect((await service.engine.waitForRun(id)).status).toBe("interrupted");
    await service.engine[action](id);
    expect(await service.ended(id)).toMatchObject({ status: "completed", reason: "The run reached its end.", cleanup });
    expect(service.calls).toEqual(calls);
  });

  test("runs in spite of the budget, and again in a rerun", async () => {
    const spend = ({ report }) => report({ usage: { input_tokens: 100 } });
    const { engine, calls } = await serve(
      [
        { name: "main", budget: { max_tokens: 10 }, steps: [act("spend")], finally: [call("child")] },
        { name: "child", steps: [act("first"), act("second")] },
      ],
      { handlers: { spend } },
    );
    const run = await engine.run("main");
    expect(run).toMatchObject({ status: "aborted", cleanup: "completed" });
    await engine.waitForRun((await engine.rerun(run.id, "spend")).id);
    expect(calls).toEqual(["spend", "first", "second", "spend", "first", "second"]);
  });

  test("a resolved alert cancels only before cancel_before, and may fire again during the cleanup", async () => {
    const service = await serve({
      name: "main",
      trigger: { match: { alertname: "Down" }, on_resolved: "cancel", cancel_before: "restart" },
      steps: [sleep("settle", { seconds: 60 }), act("restart"), sleep("verify", { seconds: 60 })],
      finally: [sleep("drain", { seconds: 1 })],
    });
    const send = async (status) => {
      const alerts = [{ status, labels: { alertname: "Down" }, fingerprint: "f" }];
      return (await service.engine.submit({ status, alerts }, { source: "alertmanager" }))[0];
    };
    const first = await send("firing");
    await service.parked(first.run_id, "settle");
    expect((await send("resolved")).status).toBe("cancelled");
    await service.parked(first.run_id, "drain");
    const second = await send("firing");
    await service.parked(second.run_id, "settle");
    service.pass(60);
    await service.parked(second.run_id, "verify");
    expect((await send("resolved")).status).toBe("ignored");
    service.pass(60);
    await service.parked(second.run_id, "drain");
    service.pass(1);
    expect(statuses(await service.ended(first.run_id))).toEqual({ settle: "cancelled", drain: "completed" });
    expect([(await service.ended(second.run_id)).status, service.calls]).toEqual(["completed", ["restart"]]);
  });
});
