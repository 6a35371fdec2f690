import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  binExecutions,
  binOf,
  costOf,
  criticPrompt,
  decideVerdict,
  explainTrip,
  explainVerdict,
  judgePrompt,
} from "../src/index.js";

const SEEDED = { seed: 7, numRuns: 2000 };
const share = fc.oneof(fc.double({ min: 0, max: 1, noNaN: true }), fc.constantFrom(0, 0.6, 0.75, 1));
const [detail, on_error, enforce] = [fc.constant("detail"), fc.constantFrom("fail", "ignore"), fc.boolean()];
const parts = {
  veto: fc.string(),
  verifier: fc.record({
    mode: fc.constant("critic"),
    strategy: fc.constantFrom("minimum", "veto"),
    veto_floor: share,
    on_error,
    confidence: fc.option(share),
    detail,
  }),
  grounding: fc.record({ enforce, on_error, score: fc.option(share), detail }),
  calibration: fc.record({
    enforce,
    on_uncalibrated: fc.constantFrom("proceed", "escalate"),
    n_min: fc.nat(30),
    count: fc.nat(40),
    accuracy: fc.option(share),
  }),
  checks: fc.array(fc.record({ name: fc.string(), type: fc.constant("shell"), passed: fc.boolean(), detail }), {
    maxLength: 3,
  }),
};
const signals = fc.record({ confidence: share, ...parts }, { requiredKeys: ["confidence"] });
const threshold = fc.double({ min: Number.MIN_VALUE, max: 1, noNaN: true });

describe("the verdict", () => {
  test.each(Object.keys(parts))("adding %s never raises trust, nor opens a gate", (key) => {
    const property = fc.property(signals, parts[key], threshold, (others, part, bar) => {
      const without = decideVerdict({ ...others, [key]: undefined }, bar);
      const withIt = decideVerdict({ ...others, [key]: part }, bar);
      return withIt.trust <= without.trust && without.trust <= others.confidence && (without.passed || !withIt.passed);
    });
    fc.assert(property, SEEDED);
  });

  test("a broken reviewer, a failed check or a veto never passes, unless the author asked to ignore it", () => {
    const property = fc.property(signals, threshold, (given, bar) => {
      const { verifier, grounding, checks = [], veto } = given;
      const brokenVerifier = verifier?.confidence === null && verifier.on_error === "fail";
      const brokenJudge = grounding?.score === null && grounding.enforce && grounding.on_error === "fail";
      fc.pre(brokenVerifier || brokenJudge || veto !== undefined || checks.some(({ passed }) => !passed));
      return !decideVerdict(given, bar).passed;
    });
    fc.assert(property, SEEDED);
  });

  test("is explained with a sentence for each signal and one for the gate", () => {
    const property = fc.property(signals, threshold, (given, bar) => {
      const report = decideVerdict(given, bar);
      const lines = explainVerdict(report);
      const { confidence: _, checks = [], ...single } = given;
      expect(lines).toHaveLength(2 + checks.length + Object.keys(single).length);
      expect(lines.at(-1)).toContain(report.passed ? "passes" : "trips");
    });
    fc.assert(property, { ...SEEDED, numRuns: 300 });
  });

  test("only a signal that lowered trust is said to", () => {
    const lowering = (verified, accuracy, score) => {
      const verifier = { mode: "critic", strategy: "minimum", on_error: "fail", confidence: verified, detail: "" };
      const calibration = { enforce: true, on_uncalibrated: "proceed", n_min: 1, count: 5, accuracy };
      const grounding = { enforce: true, on_error: "fail", score, detail: "" };
      const lines = explainVerdict(decideVerdict({ confidence: 0.9, verifier, calibration, grounding }, 0.75));
      return lines.slice(1, -1).map((line) => line.includes("lowers trust"));
    };
    expect(lowering(0.3, 0.8, 0.5)).toEqual([true, false, false]);
    expect(lowering(0.9, 0.4, 0.5)).toEqual([false, true, false]);
    expect(lowering(0.8, 0.7, 0.6)).toEqual([true, true, true]);
  });

  test("a trip names the signal that decided it", () => {
    const verifier = {
      mode: "critic",
      strategy: "minimum",
      veto_floor: 0.6,
      on_error: "fail",
      confidence: 0.7,
      detail: "",
    };
    expect(explainTrip(decideVerdict({ confidence: 0.9, verifier }, 0.75))).toBe(
      "trust 0.7 is below the threshold 0.75, because the verifier was less sure",
    );
    const grounding = { enforce: true, on_error: "fail", score: 0.5, detail: "" };
    expect(explainTrip(decideVerdict({ confidence: 0.9, verifier, grounding }, 0.75))).toContain(
      "the trace does not support enough claims",
    );
  });
});

test.each([criticPrompt, judgePrompt])("text under review stays inside its JSON string (%#)", (prompt) => {
  const lineCount = (text) =>
    prompt({ task: text, answer: { summary: text }, transcript: [{ type: "text", text }] }).split(
      /[\n\r\u0085\u2028\u2029]/,
    ).length;
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "\n", "\r", "\u2028", "}", "a") });
  fc.assert(
    fc.property(text, (given) => lineCount(given) === lineCount("")),
    SEEDED,
  );
});

test("a confidence on a bin's edge belongs to the bin above, and 1 to the top one", () => {
  const executions = [0.3, 0.7, 0.79, 0.9, 1].map((confidence, index) => ({ confidence, label: index % 2 }));
  expect(binExecutions(executions, 0.1).map(({ from, count, accuracy }) => [from, count, accuracy])).toEqual([
    [0.3, 1, 0],
    [0.7, 2, 0.5],
    [0.9, 2, 0.5],
  ]);
  expect([binOf(0.7, executions, 0.1).count, binOf(0.69, executions, 0.1)]).toEqual([2, undefined]);
});

test("the longest model prefix sets the price, and unpriced is null", () => {
  const prices = [
    { match: { provider: "acme", model: "big" }, input_per_mtok: 1, output_per_mtok: 2 },
    { match: { provider: "acme", model: "big-pro" }, input_per_mtok: 10, output_per_mtok: 20 },
  ];
  const cost = (provider, model) => costOf({ provider, model, input_tokens: 1e6, output_tokens: 5e5 }, prices);
  expect([cost("acme", "big-1"), cost("acme", "acme/big-pro-2"), cost("other", "big"), cost("acme", null)]).toEqual([
    2,
    20,
    null,
    null,
  ]);
});
