import { expect, test } from "vitest";
import { fails, runOnce, vetoesAndFails } from "./support.js";

const GROUPS = [
  ["parallel", { parallel: { name: "g", confidence_threshold: 0, steps: ["a", "b"] } }, "g/b"],
  ["fan_out", { fan_out: { name: "g", confidence_threshold: 0, over: [1, 2] } }, "g/1"],
];

test.each(GROUPS)("a %s branch that vetoes and then fails trips the gate at any threshold", async (_, group, name) => {
  const { run, calls } = await runOnce([group, "act"], { handlers: { [name]: vetoesAndFails } });
  expect([run.status, calls.includes("act")]).toEqual(["escalated", false]);
  expect(run.reason).toContain("vetoed: Rejected");
});

test.each(GROUPS)("a %s branch that only fails passes a threshold of 0", async (_, group, name) => {
  const { run } = await runOnce([group, "act"], { handlers: { [name]: fails() } });
  expect(run.status).toBe("completed");
});

test("a check that vetoes and then breaks trips the gate at any threshold", async () => {
  const step = { name: "a", confidence_threshold: 0, deterministic_checks: [{ type: "probe", name: "ask" }] };
  const { run, calls } = await runOnce([step, "act"], { handlers: { ask: vetoesAndFails } });
  expect([run.status, calls]).toEqual(["escalated", ["a", "check:ask"]]);
});
