import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readTrackRecord, withdraw } from "../src/index.js";
import { Approval, AT, AUDITED, REVOKED, TERMS, VERSION } from "./helpers.js";

// The numbers of answers were worked out from the formula with exact fractions, without this code.

const earned = () => new Approval().approve(33);

describe("earning", () => {
  it.each([
    [{ max_error: 0.2 }, 0, 33],
    [{ max_error: 0.2 }, 1, 50],
    [{ max_error: 0.2 }, 3, 66],
    [{ max_error: 0.2, certainty: 0.99 }, 0, 41],
    [{ max_error: 0.05 }, 0, 143],
  ])("under %o, after %i rejections, takes %i approvals", (terms, rejections, approvals) => {
    expect(new Approval({ ...TERMS, ...terms }).reject(rejections).approvalsUntilEarned()).toBe(approvals);
  });

  it("reports the threshold once, with its evidence", () => {
    const approval = new Approval().approve(32);
    const evidence = { threshold: 0.9, answers: 33, rejections: 0 };
    const [last, late] = [approval.open(), approval.open({ deadline: AT })];
    expect(approval.answer(last, false).earned).toEqual(evidence);
    expect(approval.open()).toMatchObject({ route: "autonomy", evidence });
    expect(approval.answer(late, false).earned).toBeUndefined();
  });

  it("lowers the threshold only once people have approved cases in the lower band", () => {
    const approval = earned().approve(4, { ...AUDITED, trust: 0.8 });
    expect(approval.threshold).toBe(0.9);
    expect(approval.approve(1, { ...AUDITED, trust: 0.8 }).threshold).toBe(0.8);
  });

  it("does not let good answers above carry a band that people reject half of the time", () => {
    const low = { ...AUDITED, trust: 0.5 };
    expect(earned().approve(500, AUDITED).reject(6, low).approve(6, low).threshold).toBe(0.9);
  });

  it("takes no threshold from answers below the grid", () => {
    const { evidence } = new Approval().approve(100, { trust: 0.49 });
    expect(evidence).toMatchObject({ earned: null, below: { answers: 100, rejections: 0 } });
  });
});

describe("once earned", () => {
  it.each([
    [{}, "autonomy", false],
    [{ draw: 0.1 }, "autonomy", false],
    [{ draw: 0.099 }, "audit", true],
    [{ trust: 0.899 }, "below_threshold", false],
    [{ trust: 0.899, draw: 0.099 }, "below_threshold", true],
    [{ trust: Number.NaN }, "below_threshold", false],
    [{ trust: null, draw: 0 }, "excluded", false],
    [{ allowed: false }, "not_allowed", true],
    [{ version: { ...VERSION, written: "w2" } }, "not_earned", true],
    [{ version: { ...VERSION, answered: "a2" } }, "not_earned", true],
    [{ terms: { ...TERMS, max_error: 0.1 } }, "not_earned", true],
    [{ terms: { ...TERMS, certainty: 0.99 } }, "not_earned", true],
  ])("a case with %o has the route %s, and counts: %s", (given, route, counts) => {
    expect(earned().open(given)).toMatchObject({ route, counts });
  });

  it("an answer that the draw did not choose is no evidence", () => {
    const approval = earned();
    const { bands } = approval.evidence;
    expect(approval.approve(50, { trust: 0.8 }).reject(50, { trust: 0.8 }).evidence.bands).toEqual(bands);
  });

  it("an incident that a person rejected goes to people until one approves it", () => {
    const approval = earned().reject(1, { ...AUDITED, incident: "db" });
    expect([approval.open({ incident: "db" }).route, approval.open({ incident: "web" }).route]).toEqual([
      "held",
      "autonomy",
    ]);
    expect(approval.approve(1, { incident: "db" }).open({ incident: "db" }).route).toBe("autonomy");
  });

  it("the tallies tell the routes apart", () => {
    const approval = earned().approve(3, AUDITED).reject(1, AUDITED).approve(2, { allowed: false });
    for (const given of [{}, {}, AUDITED, { trust: 0.1 }]) approval.open(given);
    expect(approval.evidence).toMatchObject({
      approved_alone: 2,
      audits: { drawn: 5, answers: 4, rejections: 1 },
      would_have_approved: { answers: 2, rejections: 0 },
    });
  });

  it("another version keeps its own evidence", () => {
    const approval = earned().reject(20, { version: { ...VERSION, answered: "a2" } });
    expect(approval.open().route).toBe("autonomy");
  });

  it.each([0.1, 0.3])("a late answer does not bring back the earlier max_error of %f", (max_error) => {
    const approval = new Approval();
    const late = approval.open({ terms: { ...TERMS, max_error }, deadline: AT });
    const before = approval.approve(33).evidence.earned;
    expect(approval.answer(late, false).earned).toBeUndefined();
    expect(approval.evidence.earned).toEqual(before);
    expect(approval.open().evidence.answers).toBe(34);
  });
});

describe("withdrawal", () => {
  // Each rejection adds log(3 / 1.32) = 0.82 to the sum, and the alarm is at log(100) = 4.61.
  it("comes with the sixth rejected audit in a row, however long the good record before it", () => {
    const approval = earned().approve(2000, AUDITED).reject(5, AUDITED);
    expect(approval.threshold).toBe(0.9);
    expect(approval.answer(approval.open(AUDITED), true).isWithdrawn).toBe(true);
    expect(approval.record).toMatchObject({ withdrawals: 1, last_withdrawal: { cause: "audits", run_id: "run-1" } });
    expect(approval.open().route).toBe("not_earned");
  });

  it("does not come from rejections below the threshold", () => {
    expect(earned().reject(50, { ...AUDITED, trust: 0.8 }).threshold).toBe(0.9);
  });

  it("raises the bar each time", () => {
    const approval = new Approval();
    const needed = [0, 1, 2].map(() => {
      const count = approval.approvalsUntilEarned();
      approval.record = withdraw(approval.record, REVOKED);
      return count;
    });
    expect(needed).toEqual([33, 38, 42]);
  });

  it("drops every version, and the answers to cases that were open, but remembers their no", () => {
    const other = { version: { ...VERSION, written: "w2" } };
    const approval = earned().approve(33, other);
    const late = approval.open({ ...AUDITED, incident: "db" });
    approval.record = withdraw(approval.record, REVOKED);
    expect([approval.open(other).route, approval.open().route]).toEqual(["not_earned", "not_earned"]);
    approval.answer(late, true);
    expect([approval.progress.thresholds[0].answers, approval.record.held]).toEqual([0, ["db"]]);
  });
});

describe("the record", () => {
  it("does not grow with the answers, the incidents or the versions", () => {
    const approval = new Approval();
    const sizeAfter = (from, to) => {
      for (let n = from; n < to; n++) {
        const version = { ...VERSION, written: `w${Math.floor(n / 10)}` };
        approval.reject(1, { version, incident: `incident-${n}` });
      }
      return JSON.stringify(approval.record).length;
    };
    expect(sizeAfter(1000, 1500)).toBe(sizeAfter(1500, 4000));

    const [few, many] = [100, 10_000].map((count) => JSON.stringify(new Approval().approve(count, AUDITED).record));
    expect(many.replace(/\d+/g, "0")).toBe(few.replace(/\d+/g, "0"));
  });

  it("is refused if a later release stored it", () => {
    expect(() => readTrackRecord({ kind: "autonomy", format: 2 })).toThrow("Upgrade Stepgate");
  });
});

it("in any history, approves alone only if allowed, undrawn and at a threshold that the counted answers earned", () => {
  const given = fc.record({
    terms: fc.constantFrom(TERMS, TERMS, { ...TERMS, max_error: 0.3 }),
    allowed: fc.boolean(),
    version: fc.constantFrom(VERSION, VERSION, VERSION, { ...VERSION, answered: "a2" }),
    trust: fc.constantFrom(null, 0.3, 0.79, 0.8, 0.9, 0.9, 1),
    incident: fc.constantFrom(null, "db", "web"),
    draw: fc.constantFrom(0, 0.099, 0.1, 0.9),
  });
  const action = fc.oneof(
    { weight: 100, arbitrary: fc.record({ given }) },
    { weight: 80, arbitrary: fc.record({ answer: fc.nat(), isRejected: fc.constantFrom(false, false, false, true) }) },
    { weight: 1, arbitrary: fc.constant({ revoke: true }) },
  );
  const routes = new Set();
  const property = fc.property(fc.nat(60), fc.array(action, { minLength: 60, maxLength: 120 }), (start, actions) => {
    const approval = new Approval().approve(start, AUDITED);
    const [open, rejected] = [[], new Set()];
    for (const { given, answer, isRejected, revoke } of actions) {
      // As a ledger does.
      approval.record = readTrackRecord(JSON.parse(JSON.stringify(approval.record)));
      if (revoke) approval.record = withdraw(approval.record, REVOKED);
      else if (given) {
        const opened = approval.open(given);
        routes.add(opened.route);
        if (opened.route !== "autonomy") open.push(opened);
        else {
          const { threshold, answers } = opened.evidence;
          expect([given.allowed, given.trust !== null && given.trust >= threshold]).toEqual([true, true]);
          expect([given.draw >= 0.1, rejected.has(given.incident), opened.counts]).toEqual([true, false, false]);
          // Even with no rejection, the evidence is at most this.
          expect((1 - given.terms.max_error) ** -answers).toBeGreaterThan(400);
          expect(approval.evidence.version).toEqual(given.version);
        }
      } else if (open.length > 0) {
        const [opened] = open.splice(answer % open.length, 1);
        approval.answer(opened, isRejected);
        if (opened.incident) rejected[isRejected ? "add" : "delete"](opened.incident);
      }
    }
  });
  fc.assert(property, { seed: 18, numRuns: 60 });
  expect(routes.size).toBe(7);
});
