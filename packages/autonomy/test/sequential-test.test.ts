import fc from "fast-check";
import { expect, it } from "vitest";
import { errorBound, isEnough, logEvidence, logEvidenceNeeded } from "../src/sequential-test.js";

// The expected values were worked out from the formula with exact fractions, without this code.

const SEEDED = { seed: 18, numRuns: 300 };
const anyCounts = fc
  .tuple(fc.nat(2000), fc.nat(200))
  .map(([approvals, rejections]) => ({ answers: approvals + rejections, rejections }));
const anyBound = fc.integer({ min: 1, max: 900 }).map((thousandths) => thousandths / 1000);

it.each([
  [0, 0, 0.05, 1],
  [1, 0, 0.5, (2 + 1.8 + 1.6 + 1.4 + 1.2) / 5],
  [2, 1, 0.5, (0 + 0.2 * 1.8 + 0.4 * 1.6 + 0.6 * 1.4 + 0.8 * 1.2) / 5],
  [100, 1, 0.05, 5.505_299_621_6],
  [100, 5, 0.05, 0.332_259_820_2],
  [200, 20, 0.2, 407.102_237_688_9],
])("%i answers with %i rejections, against a bound of %f, are evidence of %f", (answers, rejections, bound, value) => {
  expect(Math.exp(logEvidence({ answers, rejections }, bound))).toBeCloseTo(value, 8);
});

it("does not overflow after a billion answers", () => {
  expect(logEvidence({ answers: 1e9, rejections: 0 }, 0.05)).toBeCloseTo(-1e9 * Math.log(0.95) - Math.log(5), 0);
  expect(logEvidence({ answers: 1e9, rejections: 1e9 }, 0.05)).toBeCloseTo(1e9 * Math.log(0.8) - Math.log(5), 0);
});

it("expects no gain from the next answer if the error is at the bound, as Ville's inequality requires", () => {
  const property = fc.property(anyCounts, anyBound, ({ answers, rejections }, bound) => {
    const gain = (more) =>
      Math.exp(
        logEvidence({ answers: answers + 1, rejections: rejections + more }, bound) -
          logEvidence({ answers, rejections }, bound),
      );
    expect(bound * gain(1) + (1 - bound) * gain(0)).toBeCloseTo(1, 9);
    expect(gain(1)).toBeLessThan(gain(0));
  });
  fc.assert(property, SEEDED);
});

it("spends no more than the whole risk on ten thresholds and any number of withdrawals", () => {
  const bars = Array.from({ length: 10_000 }, (_, withdrawals) => Math.exp(logEvidenceNeeded(0.95, withdrawals)));
  expect(bars.slice(0, 3).map(Math.round)).toEqual([400, 1200, 2400]);
  const risk = bars.reduce((sum, bar) => sum + 10 / bar, 0);
  expect(risk).toBeLessThan(0.05);
  expect(risk).toBeGreaterThan(0.0499);
});

it("has more evidence for a looser bound, so a bound may be chosen after seeing the answers", () => {
  const property = fc.property(anyCounts, anyBound, (counts, bound) => {
    expect(logEvidence(counts, bound + 0.001)).toBeGreaterThanOrEqual(logEvidence(counts, bound));
    expect(isEnough(counts, bound, Math.log(20))).toBe(logEvidence(counts, bound) >= Math.log(20));
  });
  fc.assert(property, SEEDED);
});

it("gives the lowest bound that the counts prove", () => {
  const needed = Math.log(400);
  expect(errorBound({ answers: 100, rejections: 0 }, needed)).toBeCloseTo(0.070_65, 4);
  expect(errorBound({ answers: 200, rejections: 20 }, needed)).toBeCloseTo(0.199_85, 4);
  expect(errorBound({ answers: 0, rejections: 0 }, needed)).toBeNull();
  expect(errorBound({ answers: 50, rejections: 50 }, needed)).toBeNull();

  const property = fc.property(anyCounts, (counts) => {
    const bound = errorBound(counts, needed);
    fc.pre(bound !== null);
    expect(logEvidence(counts, bound)).toBeGreaterThanOrEqual(needed);
    expect(logEvidence(counts, bound - 2e-6)).toBeLessThan(needed);
    expect(bound).toBeGreaterThan(counts.rejections / counts.answers);
  });
  fc.assert(property, SEEDED);
});
