import { expect, it } from "vitest";
import { noEvidence, progressOf } from "../src/index.js";
import { Approval, AT, AUDITED, seededRandom, TERMS, VERSION } from "./helpers.js";

it("gives each threshold the answers at or above it", () => {
  const { thresholds } = new Approval({ ...TERMS, max_error: 0.01 })
    .approve(100, { trust: 0.95 })
    .approve(80, { trust: 0.7 })
    .reject(20, { trust: 0.74 })
    .reject(50, { trust: 0.2 }).progress;
  expect(thresholds.filter(({ threshold }) => [0.7, 0.75, 0.98].includes(threshold))).toEqual([
    { threshold: 0.7, answers: 200, rejections: 20, coverage: 0.8, error_bound: expect.closeTo(0.199_85, 4) },
    { threshold: 0.75, answers: 100, rejections: 0, coverage: 0.4, error_bound: expect.closeTo(0.070_65, 4) },
    { threshold: 0.98, answers: 0, rejections: 0, coverage: 0, error_bound: null },
  ]);
});

it("gives the fewest answers that could do before there are any", () => {
  const needed = [0, 1].map((withdrawals) => progressOf(noEvidence(VERSION, AT), TERMS, withdrawals).answers_needed);
  expect(needed).toEqual([33, 38]);
});

it.each([
  [10, 0],
  [10, 1],
  [0, 3],
  [40, 12],
])("after %i approvals and %i rejections, the best case is what approvals then take", (approvals, rejections) => {
  const approval = new Approval().reject(rejections).approve(approvals);
  expect(approval.progress.answers_needed_at_best).toBe(approval.approvalsUntilEarned());
});

it("counts the approvals that a threshold's own band lacks", () => {
  const approval = new Approval({ ...TERMS, max_error: 0.5 });
  const trusts = [0.5, 0.6, 0.7, 0.8, 0.9];
  for (const trust of trusts) approval.approve(3, { trust });
  // Each band lacks 2, and gets one answer in 5.
  expect([approval.threshold, approval.progress.answers_needed]).toEqual([undefined, 10]);
});

it("matches a continuation that repeats the answers so far", () => {
  const approval = new Approval();
  const round = [...Array(9).fill([0.9, false]), [0.9, true], ...Array(10).fill([0.3, true])];
  let count = 0;
  const next = () => {
    const [trust, isRejected] = round[count++ % round.length];
    approval.answer(approval.open({ trust }), isRejected);
  };
  while (count < 40) next();
  const estimate = approval.progress.answers_needed;
  while (!approval.threshold) next();
  // Evidence is highest just before a rejection, so the real one comes a little sooner.
  expect(estimate).toBe(360);
  expect(count - 40).toBeGreaterThan(0.85 * estimate);
  expect(count - 40).toBeLessThanOrEqual(estimate);
});

it("is near the median of random continuations", () => {
  const start = new Approval().reject(2).approve(18);
  const random = seededRandom(18);
  const counts = Array.from({ length: 101 }, () => {
    const approval = Object.assign(new Approval(), { record: start.record });
    let count = 0;
    for (; !approval.threshold; count++) approval.answer(approval.open(), random() < 0.1);
    return count;
  });
  const ratio = counts.sort((a, b) => a - b)[50] / start.progress.answers_needed;
  expect(ratio).toBeGreaterThan(0.75);
  expect(ratio).toBeLessThan(1.1);
});

it("has no estimate if answers like these never earn it", () => {
  expect(new Approval().reject(5).approve(20).progress.answers_needed).toBeNull();
  expect(new Approval().approve(20, { trust: 0.4 }).progress).toMatchObject({
    answers_needed: null,
    answers_needed_at_best: null,
  });
});

it("needs no more once it is earned, although rejections have weakened the evidence", () => {
  const approval = new Approval().approve(33).reject(2, AUDITED);
  expect(approval.progress).toMatchObject({ answers_needed: 0, answers_needed_at_best: 0 });
  expect(progressOf(approval.evidence, { ...TERMS, max_error: 0.15 }, 0).answers_needed).toBeGreaterThan(0);
});
