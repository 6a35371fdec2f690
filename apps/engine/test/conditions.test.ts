import { describe, expect, test } from "vitest";
import { fails, gives, pipeline, runOnce, setUp } from "./support.js";

const FIRST = { name: "first", on_failure: "continue" };
const ATOMS = {
  true: 'steps.second.decision == "approved"',
  false: 'steps.second.decision == "rejected"',
  failed: 'steps.first.decision == "approved"',
  skipped: 'steps.never.decision == "approved"',
};

async function outcomesOf(conditions) {
  const { step } = await runOnce(
    [
      FIRST,
      { name: "never", when: "false" },
      gives("second", { decision: "approved" }),
      ...conditions.map((when, index) => ({ name: `s${index}`, when, on_failure: "continue" })),
    ],
    { handlers: { first: fails() } },
  );
  return Object.fromEntries(conditions.map((when, index) => [when, step(`s${index}`)?.status]));
}

test("and, or and not follow three-valued logic, in every order", async () => {
  // With unknown as one half, "and" is the minimum and "or" the maximum.
  const atoms = Object.entries(ATOMS).map(([name, text]) => [text, { true: 1, false: 0 }[name] ?? 0.5]);
  const negated = (all) => [...all, ...all.map(([text, value]) => [`not (${text})`, 1 - value])];
  const joined = (lefts, rights) =>
    lefts.flatMap(([a, x]) =>
      rights.flatMap(([b, y]) => [
        [`(${a}) and (${b})`, Math.min(x, y)],
        [`(${a}) or (${b})`, Math.max(x, y)],
      ]),
    );
  const pairs = negated(joined(atoms, atoms));
  const all = [...negated(atoms), ...pairs, ...joined(pairs, atoms.slice(0, 2))];
  expect(await outcomesOf(all.map(([text]) => text))).toEqual(
    Object.fromEntries(all.map(([text, value]) => [text, value === 1 ? "completed" : "skipped"])),
  );
});

test("unknown is not a value, and does not hide a mistake that could decide", async () => {
  const expected = {
    '(steps.first.decision or "approved") == "approved"': "skipped",
    [`true if ${ATOMS.failed} or ${ATOMS.true} else false`]: "completed",
    [`${ATOMS.failed} or steps.second.typo`]: "failed",
    '("{}" | from_json).state != "down"': "failed",
    [`${ATOMS.failed} and steps.second.typo`]: "skipped",
  };
  expect(await outcomesOf(Object.keys(expected))).toEqual(expected);
});

describe("validate", () => {
  async function problemsOf(earlier, when) {
    const { engine } = await setUp(pipeline([earlier, { name: "act", when }]));
    return engine.problems.map(({ severity, message }) => `${severity} ${message}`);
  }

  test.each([
    [FIRST, 'steps.first.decision != "rejected"'],
    [FIRST, "steps.first.output.decision or steps.first.other"],
    [{ ...FIRST, on_failure: { policy: "continue" } }, "steps.first.a is defined and steps.first.decision"],
    [{ parallel: { name: "g", steps: [FIRST] } }, "steps.first.decision"],
    [{ fan_out: { ...FIRST, over: [1] } }, "steps['first/0'].decision"],
  ])("warns of an unguarded read from %j: %s", async (earlier, when) => {
    expect(await problemsOf(earlier, when)).toEqual([
      expect.stringMatching(/^warning .*on_failure: continue.*no "decision".*default/),
    ]);
  });

  test.each([
    [FIRST, 'steps.first.decision | default("") == "approved"'],
    [FIRST, "steps.first.decision is defined and steps.first.decision"],
    [FIRST, "not steps.first.failed and steps.first.decision"],
    [FIRST, "steps.first.confidence > 0.5 and steps.first.summary"],
    [{ name: "first" }, "steps.first.decision"],
    [{ fan_out: { ...FIRST, over: [1] } }, "steps.first.results"],
  ])("is silent about %j: %s", async (earlier, when) => {
    expect(await problemsOf(earlier, when)).toEqual([]);
  });
});
