import { describe, expect, test } from "vitest";
import { eventually, fails, gives, hangs, latch, manualClock, pipeline, runOnce, setUp } from "./support.js";

const chat = (template) => ({ channel: "chat", template });
const each = (...keys) => ({ notifications: Object.fromEntries(keys.map((key) => [key, chat(key)])) });
const all = each("completed", "stopped", "escalate", "notify", "failed");

describe("notifications", () => {
  test.each([
    ["completed", gives("a", {}), all],
    ["stopped", gives("a", { proceed: false }), all],
    ["escalate", gives("a", { confidence: 0 }), all],
    ["notify", gives("a", { confidence: 0 }, { on_low_confidence: "abort" }), all],
    [
      "rejected",
      gives("a", { confidence: 0 }, { on_low_confidence: "abort", on_abort: "rejected" }),
      each("notify", "rejected"),
    ],
    ["failed", gives("a", { confidence: 85 }), all],
    ["escalate", gives("a", { confidence: 85 }), each("escalate")],
  ])("fires %s", async (key, step, rest) => {
    expect((await runOnce([step], { rest })).sent).toEqual([key]);
  });

  test("templates see the verdict and the step that gave it", async () => {
    const template =
      "{{ current_step }} {{ escalation_reason }} {{ confidence }}<{{ confidence_threshold }} {{ step_summary }} {{ contradicts }} {{ steps.a.confidence }}";
    const { sent } = await runOnce(
      [gives("a", { confidence: 0.5, summary: "Unsure", reasoning: { contradicts: "Logs" } })],
      { rest: { notifications: { escalate: chat(template) } } },
    );
    expect(sent).toEqual(["a low_confidence 0.5<0.75 Unsure Logs 0.5"]);
  });

  test("a template that throws is recorded as failed, and the next entry is still sent", async () => {
    const { run, sent } = await runOnce(["a"], {
      rest: { notifications: { completed: [chat("{{ labels.x.y }}"), chat("second")] } },
    });
    expect([run.status, run.notifications.map(({ status, attempts }) => [status, attempts]), sent]).toEqual([
      "completed",
      [
        ["failed", 1],
        ["sent", 1],
      ],
      ["second"],
    ]);
  });

  test("a channel that keeps failing is tried three times, after the verdict is stored", async () => {
    const clock = manualClock();
    const { engine, scripted } = await setUp(pipeline(["a"], each("completed")), { clock });
    const seen = [];
    scripted.send = async (_, { runId }) => {
      seen.push((await engine.getRun(runId)).status);
      fails("HTTP 500")();
    };
    const ending = engine.run("main");
    await eventually(() => clock.advance(1) ?? seen.length).toBe(3);
    expect([(await ending).notifications, seen]).toEqual([
      [expect.objectContaining({ status: "failed", attempts: 3, error: "HTTP 500" })],
      Array(3).fill("completed"),
    ]);
  });

  test("one that a shutdown cuts off is sent by the next engine", async () => {
    const escalating = pipeline([gives("a", { confidence: 0 })], all);
    const [first, sending] = [await setUp(escalating), latch()];
    first.scripted.send = (_, context) => sending.open() ?? hangs(context);
    const { id } = await first.engine.start("main");
    await sending.opened;
    await first.engine.close({ graceSeconds: 0 });
    const { engine, sent, calls } = await setUp(escalating, { directory: first.directory });
    await eventually(async () => (await engine.getRun(id)).notifications[0].status).toBe("sent");
    expect([sent, calls]).toEqual([["escalate"], []]);
  });

  test("in testing they are logged, and so is a failure webhook", async () => {
    const step = {
      name: "a",
      on_failure: { webhook: { url: "${UNSET}", payload: { text: "{{ step_failure.summary }}" } } },
    };
    const { run, sent, logs } = await runOnce([step], {
      handlers: { a: fails() },
      rest: { stage: "testing", ...each("escalate") },
    });
    expect([run.notifications.map(({ status }) => status), sent]).toEqual([["muted", "muted"], []]);
    expect(logs).toEqual([
      expect.stringContaining('{"text":"boom"}'),
      "warn: Not sent to chat, because the run is in testing: escalate",
    ]);
  });

  test("the log channel uses its level", async () => {
    const { logs } = await runOnce(["a"], {
      rest: { notifications: { completed: { channel: "LOG", template: " done \n", config: { level: "critical" } } } },
    });
    expect(logs).toEqual(["error: done"]);
  });
});
