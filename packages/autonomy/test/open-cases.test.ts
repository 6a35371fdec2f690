import { expect, it } from "vitest";
import { deadlineOf, openCase } from "../src/index.js";
import { Approval, AT } from "./helpers.js";

const after = (seconds) => new Date(Date.parse(AT) + seconds * 1000).toISOString();

it("is not earned on quick approvals while the cases that people hesitate over are open", () => {
  const approval = new Approval();
  const slow = Array.from({ length: 10 }, () => approval.open());
  expect(approval.approve(40).threshold).toBeUndefined();
  for (const opened of slow) approval.answer(opened, false);
  expect([approval.threshold, approval.evidence.open]).toEqual([0.9, []]);
});

it("forgets an open case once it has timed out, and is not held back by one below the threshold", () => {
  const approval = new Approval();
  approval.open({ trust: 0.6, deadline: after(9999) });
  const ignored = approval.open();
  approval.approve(33);
  expect(openCase(approval.record, ignored, after(59)).opened.route).toBe("not_earned");
  expect(openCase(approval.record, ignored, after(76)).opened.route).toBe("autonomy");
});

it("keeps any number of open cases in a few counts", () => {
  const approval = new Approval();
  const first = approval.open();
  for (let second = 0; second < 1000; second += 0.5)
    approval.record = openCase(
      approval.record,
      { ...first, deadline: deadlineOf(after(second), 60) },
      after(second),
    ).record;
  expect(approval.evidence.open.length).toBeLessThanOrEqual(6);
  expect(approval.evidence.open.reduce((sum, { count }) => sum + count, 0)).toBeGreaterThanOrEqual(120);
});
