import { expect, test } from "vitest";
import { getReadiness } from "../src/index.js";
import { file, setUp, step } from "./readiness-support.js";

const accuracy = { min_accuracy: 0.9, min_marked: 2 };
const items = (length) => ({ data: { items: Array.from({ length }, (_, at) => at) } });
const fanOut = (readiness) => file([{ fan_out: step("f", { over: "metadata.items" }) }], { readiness });

test("failures are reported, and count as wrong once they are marked so", async () => {
  const { engine, runs, mark, tiers } = await setUp(file([step("a")], { readiness: { accuracy } }));
  await mark(await runs("p", 2), "correct", "a");
  const failed = await runs("p", 3, { a: "error" });
  await mark(failed, "correct");
  expect(await getReadiness(engine, "p")).toMatchObject({
    summary: 'Ready: every criterion is met. "a" had a failure in 3 of 5 runs.',
    steps: [{ runs: 5, failed: 3, tiers: [{ evidence: { marked: 2 } }] }],
  });
  await mark(failed.slice(0, 2), "incorrect", "a");
  await mark(failed.slice(2), "incorrect");
  // (1 + 1 + 0 + 0 + 0) / 5
  expect((await tiers("p"))["a accuracy"]).toMatchObject({ verdict: "fail", mean: 0.4, marked: 5, human_marked: 4 });
});

test("marks on failed branches count, and so do those on a group that had none", async () => {
  const { engine, runs, mark, tiers } = await setUp(fanOut({ accuracy }));
  const ids = await runs("p", 1, { 1: "error", 2: "error", 3: "error" }, items(4));
  await mark(ids, "correct", "f/0");
  for (const name of ["f/1", "f/2", "f/3"]) await mark(ids, "incorrect", name);
  // (1 + 0 + 0 + 0) / 4
  expect((await tiers("p"))["f accuracy"]).toMatchObject({ verdict: "fail", mean: 0.25 });
  await mark(await runs("p", 1, { 0: "error", 1: "error" }, items(2)), "incorrect", "f");
  await mark(await runs("p", 1, {}, { data: { items: 7 } }), "incorrect", "f");
  // One more 0 for each of the two groups: 1 / 6.
  expect((await tiers("p"))["f accuracy"]).toMatchObject({ marked: 6, mean: expect.closeTo(1 / 6, 9) });
  expect((await getReadiness(engine, "p")).steps[0].notes).toContain("It or a branch failed in 3 of 3 runs.");
});

test("one mark on a fan-out counts once, and a run over nothing does not count", async () => {
  const { runs, mark, tiers } = await setUp(
    fanOut({ operational: { min_runs: 2 }, accuracy: { ...accuracy, min_human_marked: 5 }, calibration: { n_min: 5 } }),
  );
  await mark(await runs("p", 1, {}, items(5)), "correct", "f");
  await mark(await runs("p", 1, {}, items(0)), "correct", "f");
  expect(await tiers("p")).toMatchObject({
    "f operational": { verdict: "insufficient_data", acceptable: 1, finding: expect.stringContaining("leaves out 1") },
    "f accuracy": { verdict: "insufficient_data", marked: 1, human_marked: 1 },
    "f calibration": { verdict: "insufficient_data", bands: [{ count: 1 }] },
  });
});

test("no branch of a parallel group passes on the marks of another", async () => {
  const write = (...others) =>
    file([{ parallel: { name: "g", steps: [step("a"), ...others] } }], {
      readiness: { accuracy: { min_accuracy: 0.6, min_marked: 2 } },
    });
  const { runs, mark, edit, tiers } = await setUp(write(step("b")));
  const judged = async () => (await tiers("p"))["g accuracy"];
  await mark(await runs("p", 2), "correct", "g");
  expect(await judged()).toMatchObject({ verdict: "pass", human_marked: 2 });
  await edit(write(step("b"), step("c")));
  expect(await judged()).toMatchObject({ verdict: "insufficient_data", needed: "c: 2 more marked results." });
  await edit(write(step("b", { prompt_template: "New" })));
  expect(await judged()).toMatchObject({ verdict: "insufficient_data", needed: "b: 2 more marked results." });
  // Together they have (1 + 1 + 0.5 + 0.5) / 4 = 0.75, but b has 0.5, under 0.6.
  await mark(await runs("p", 2), "partial", "g/b");
  expect(await judged()).toMatchObject({ verdict: "fail", mean: 0.75, finding: expect.stringMatching(/^b: .* 50%/) });
});

test("marks are of one model, which is named, and of the vars that the step reads", async () => {
  const keys = { prompt_template: "{{ question }}", executor_config: { url: "{{ host }}" } };
  const write = (vars) =>
    file([step("a", keys)], { readiness: { accuracy }, vars: { question: "x", host: "x", other: "x", ...vars } });
  const { engine, runs, mark, edit } = await setUp(write({}));
  const judged = async () => (await getReadiness(engine, "p")).steps[0];
  await mark(await runs("p", 2), "correct");
  const verdicts = { question: "insufficient_data", host: "insufficient_data", other: "pass" };
  for (const [name, verdict] of Object.entries(verdicts)) {
    await edit(write({ [name]: "y" }));
    expect(await judged(), name).toMatchObject({ verdict });
  }
  expect((await judged()).notes).toEqual(["Its latest call went to large."]);
  for (const script of [{ model: "broken", a: "error" }, { model: "small" }]) {
    await runs("p", 1, script);
    expect(await judged()).toMatchObject({ verdict: "insufficient_data", models: [script.model] });
  }
  await mark(await runs("p", 2, { model: "spare", fellBack: true }), "correct");
  expect((await judged()).notes).toContain("Its latest call went to spare, a fallback, because its own model failed.");
});
