import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { setUp } from "./support.js";

async function problemsOf(keys) {
  const text = `name: p\nsteps:\n  - name: act\n    executor: scripted\n    confidence_threshold: 0\n    ${keys}\n`;
  return (await setUp([], { directory: tempDirectory({ "pipelines/p.yaml": text }) })).engine.problems;
}

test.each([
  "verifier: {executor: scripted}",
  "grounding: {enforce: true}",
  "calibration: {enforce: true}",
  "deterministic_checks: [{type: probe}]",
])("a threshold of 0 is warned of beside %s, which could never trip it", async (keys) => {
  expect(await problemsOf(keys)).toMatchObject([
    { severity: "warning", line: 5, message: expect.stringContaining("threshold of 0") },
  ]);
});

test.each(["", "grounding: {enforce: false}", "verifier: {executor: scripted}\n    on_low_confidence: proceed"])(
  "a threshold of 0 is fine beside %j",
  async (keys) => {
    expect(await problemsOf(keys)).toEqual([]);
  },
);
