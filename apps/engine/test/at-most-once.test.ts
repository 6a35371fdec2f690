import { defineExecutor, runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { describe, expect, test } from "vitest";
import { pipeline, setUp } from "./support.js";

const acting = (work) =>
  defineExecutor({
    name: "acting",
    reentrant: true,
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

test("atMostOnce is refused inside once, where it could not wait out a pause", async () => {
  const executor = acting(({ once, atMostOnce }) => once("a", () => atMostOnce("b", () => 1)));
  expect(await inEngine(executor)).toContain("atMostOnce was called inside once");
});

test("the conformance kit replays it", async () => {
  const create = () => acting(({ atMostOnce }) => atMostOnce("a", () => 1));
  await checkConformance({ create, step: {} });
  const unsteady = () => acting(({ atMostOnce }) => atMostOnce(String(Math.random()), () => 1));
  await expect(checkConformance({ create: unsteady, step: {} })).rejects.toThrow("repeated work");
});

test("a wait is refused inside a deferred action too, and allowed after it", async () => {
  const executor = acting(async ({ once, waitFor }) => [
    await once("a", () => waitFor("b"), { deferred: true }).catch(({ message }) => message.split(",")[0]),
    await waitFor("c", { timeoutSeconds: 0.01 }),
  ]);
  expect(JSON.parse(await inEngine(executor))).toEqual(["waitFor was called inside once", { status: "expired" }]);
});
