import { expect, test } from "vitest";
import { startSite, TOKENS, wordsOf } from "./support/site.js";

const pipeline = (name, readiness, stage = "testing") => ({
  name,
  stage,
  readiness,
  steps: [{ name: "<i>look", executor: "agent" }],
});

test("the card and the route say what is met, and what is still needed", async () => {
  const { engine, origin, signIn } = await startSite({
    pipelines: [
      pipeline("new", { operational: { min_runs: 1 }, accuracy: { min_accuracy: 0.9, min_marked: 3 } }),
      pipeline("typo", { acuracy: {} }),
      pipeline("bare"),
      pipeline("live", undefined, "production"),
    ],
  });
  const { id } = await engine.run("new");
  await engine.giveFeedback(id, { outcome: "correct" });
  const viewer = await signIn("auditor");
  const markup = await viewer.read("/pipelines/new");
  expect(markup).not.toContain("<i>look");
  expect(wordsOf(markup)).toMatch(
    /Not ready yet.*Has it run often enough\? operational met .*right often enough\? accuracy too early to say .*Still needed: 2 more marked results/,
  );
  expect(wordsOf(await viewer.read("/pipelines/typo"))).toMatch(/Readiness Nothing was judged.*mean "accuracy"/);
  expect(await viewer.read("/pipelines/bare")).toContain("No step has criteria");
  expect(await viewer.read("/pipelines/live")).not.toContain("Readiness");

  const get = (name, who) =>
    fetch(`${origin}/ops/pipelines/${name}/promotion-readiness`, {
      headers: { authorization: `Bearer ${TOKENS[who]}` },
    });
  expect(await (await get("new", "auditor")).json()).toMatchObject({
    verdict: "insufficient_data",
    steps: [{ tiers: [{ verdict: "pass" }, { evidence: { marked: 1 } }] }],
  });
  expect([(await get("new", "team")).status, (await get("absent", "auditor")).status]).toEqual([403, 404]);
});

test("a mark on a group says that it counts for readiness", async () => {
  const steps = [{ parallel: { name: "g", steps: [{ name: "a", executor: "agent" }] } }];
  const { engine, signIn } = await startSite({ pipelines: [{ name: "p", steps }] });
  const { id } = await engine.run("p");
  await engine.giveFeedback(id, { step: "g", outcome: "incorrect" });
  const words = wordsOf(await (await signIn("auditor")).read(`/runs/${id}/step?name=g`));
  expect(words).toContain("mark on a group counts for readiness");
  expect(words).not.toContain("not counted");
});
