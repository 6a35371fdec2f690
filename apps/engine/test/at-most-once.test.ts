import { defineExecutor, runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { describe, expect, test } from "vitest";
import { pipeline, setUp } from "./support.js";

const acting = (work, reentrant = true) =>
  defineExecutor({
    name: "acting",
    reentrant,
    run: async ({ context }) => ({ confidence: 1, summary: JSON.stringify(await work(context)) }),
  });

async function inEngine(executor, step = {}) {
  const { engine } = await setUp(pipeline([{ name: "act", executor: "acting", ...step }]), { executors: [executor] });
  const [done] = (await engine.run("main")).steps;
  return done.error ?? done.parsed_output.summary;
}

describe.each([
  ["in an engine", inEngine],
  ["with no engine", async (executor) => (await runStep(executor, {})).summary],
])("atMostOnce %s", (_, run) => {
  test("runs each of several actions at once a single time", async () => {
    let count = 0;
    const work = ({ atMostOnce }) => Promise.all(["a", "b", "a"].map((key) => atMostOnce(key, async () => ++count)));
    expect(JSON.parse(await run(acting(work)))).toEqual([1, 2, 1].map((value) => ({ status: "done", value })));
  });

  test("gives unknown for an action that has thrown", async () => {
    const work = async ({ atMostOnce }) => [
      await atMostOnce("a", () => Promise.reject(new Error("Lost"))).catch(({ message }) => message),
      await atMostOnce("a", () => "again"),
    ];
    expect(JSON.parse(await run(acting(work)))).toEqual(["Lost", { status: "unknown" }]);
  });
});

test("a retry does not repeat an action that failed", async () => {
  const executor = acting(({ atMostOnce }) => atMostOnce("a", () => Promise.reject(new Error("Lost"))));
  expect(await inEngine(executor, { retry: { attempts: 2, delay_seconds: 0 } })).toBe('{"status":"unknown"}');
});

test.each([
  ["inside once", true, ({ once }, act) => once("a", act)],
  ["in an executor that is not reentrant", false, (_, act) => act()],
])("%s, where the step cannot park, a pause does not hold it back", async (_, reentrant, wrap) => {
  const executor = acting(async (context) => {
    await engine.pause({ reason: "An incident" });
    return wrap(context, () => context.atMostOnce("b", () => 1));
  }, reentrant);
  const { engine } = await setUp(pipeline([{ name: "act", executor: "acting" }]), { executors: [executor] });
  expect((await engine.run("main")).steps[0].parsed_output.summary).toBe('{"status":"done","value":1}');
});

test("the conformance kit replays it", async () => {
  const create = () => acting(({ atMostOnce }) => atMostOnce("a", () => 1));
  await checkConformance({ create, step: {} });
  const unsteady = () => acting(({ atMostOnce }) => atMostOnce(String(Math.random()), () => 1));
  await expect(checkConformance({ create: unsteady, step: {} })).rejects.toThrow("repeated work");
});
