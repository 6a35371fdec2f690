import { expect, test, vi } from "vitest";
import { z } from "zod";
import * as ours from "../src/index.js";
import { checkConformance } from "../src/testing.js";

// An engine and an executor may each have installed their own core.
vi.resetModules();
const theirs = await import("../src/index.js");

class Foreign extends theirs.BaseExecutor {
  name = "foreign";
  configSchema = z.object({ fail: z.boolean().default(false) });
  start = vi.fn();

  async execute(step) {
    if (step.executor_config.fail) throw new theirs.StepgateError("Stop everything.", { code: "stop", kind: "fatal" });
    return { confidence: 1, summary: "Done" };
  }
}

test("executors and errors of another copy are recognised, though instanceof fails", () => {
  const executor = new Foreign();
  const error = new theirs.StepgateError("No.", { code: "no" });
  expect([executor instanceof ours.BaseExecutor, error instanceof ours.StepgateError]).toEqual([false, false]);
  expect([ours.isExecutor(executor), ours.isStepgateError(error)]).toEqual([true, true]);
});

test.each([[null], ["StepgateError"], [{ name: "StepgateError", code: "no", execute() {} }], [Foreign]])(
  "a look-alike is not: %s",
  (value) => {
    expect([ours.isExecutor(value), ours.isStepgateError(value)]).toEqual([false, false]);
  },
);

test("another copy's error keeps its kind", async () => {
  await expect(ours.runStep(new Foreign(), { executor_config: { fail: true } })).rejects.toMatchObject({
    code: "stop",
    kind: "fatal",
  });
});

test("an executor that both copies run is started once", async () => {
  const executor = new Foreign();
  await ours.runStep(executor, {});
  await theirs.runStep(executor, {});
  expect(executor.start).toHaveBeenCalledOnce();
});

test("the conformance kit accepts another copy's executor", async () => {
  await expect(checkConformance({ create: () => new Foreign(), step: {} })).resolves.toBeUndefined();
});
