import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { HumanExecutor } from "@stepgate/executor-human";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { getAutonomy, revokeAutonomy } from "../src/index.js";

class Model extends BaseExecutor {
  readonly name = "model";
  readonly configSchema = z.object({ autonomy: z.unknown().optional() });

  async execute(_step, context) {
    context.report({ model: context.render("{{ metadata.model }}") });
    return { confidence: Number(context.render("{{ metadata.trust }}")), summary: "Found it." };
  }
}

/** Seven approvals earn these terms. */
const TERMS = { trust_of: "diagnose", max_error: 0.5, certainty: 0.5, audit: 0.01 };

function file({ terms = {}, question = "Restart?", stage = "production", isBranch = false } = {}) {
  const approve = {
    name: "approve",
    executor: "human",
    prompt_template: question,
    executor_config: { autonomy: { ...TERMS, ...terms } },
  };
  const diagnose = { name: "diagnose", executor: "model", confidence_threshold: 0, executor_config: { autonomy: 1 } };
  const steps = [diagnose, isBranch ? { parallel: { name: "group", steps: [approve] } } : approve];
  return JSON.stringify({ name: "p", stage, steps });
}

async function open(options = {}, allow_autonomy = true) {
  const directory = tempDirectory({ "p.yaml": file(options) });
  const logged: string[] = [];
  const log = (line: string) => void logged.push(line);
  const engine = await createEngine({
    config: { database: { url: "sqlite::memory:" }, pipeline_config_dir: directory },
    executors: [new Model(), new HumanExecutor({ human_approval: { allow_autonomy } })],
    logger: { debug() {}, info: log, warn: log, error: log },
  });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  let cases = 0;
  const start = async (data = {}) => {
    const { id } = await engine.start("p", { summary: `Case ${cases++}`, data: { trust: 0.92, model: "a", ...data } });
    await engine.waitForRun(id, { until: "waiting" });
    return { id, wait: (await engine.listWaits({ run_id: id }))[0] };
  };
  return {
    engine,
    start,
    notices: () => logged.filter((line) => line.includes("no longer decides by itself")),
    async answer(times: number, decision = "approve", data = {}) {
      for (let done = 0; done < times; done++) {
        const { id, wait } = await start(data);
        if (wait) await engine.signal(wait.token, { value: { decision }, user: "ana", via: "code" });
        await engine.waitForRun(id);
      }
    },
    read: async () => (await getAutonomy(engine, "p")).approvals[0],
    async edit(text: string) {
      writeFiles(directory, { "p.yaml": text });
      await engine.reload();
    },
  };
}

test.each([false, true])(
  "its estimate holds, from no answers until it is earned (in a group: %s)",
  async (isBranch) => {
    const { engine, answer, read } = await open({ isBranch });
    expect((await getAutonomy(engine, "p")).approvals).toMatchObject([{ state: "no_answers", can_revoke: false }]);
    expect((await read()).summary[1]).toContain("about 7 answers");
    await answer(3);
    expect(await read()).toMatchObject({ state: "learning", headline: "Still learning: about 4 more answers needed" });
    await answer(3);
    expect((await read()).headline).toContain("1 more answer needed");
    await answer(1);
    expect(await read()).toMatchObject({
      state: "earned",
      summary: [expect.stringContaining('"diagnose" is 0.9 or more'), expect.stringContaining("A random 1%")],
      promise: expect.stringMatching(/With 50% certainty.* at most 50%/),
      evidence: [{ label: "a", threshold: 0.9, thresholds: [{ threshold: 0.9, answers: 7, coverage: 1 }] }],
    });
  },
);

test("says that answers will never earn it, and names terms that they earn as soon as the file has them", async () => {
  const { answer, read, edit } = await open({ terms: { max_error: 0.01 } });
  await answer(1, "reject");
  expect(await read()).toMatchObject({ state: "out_of_reach", headline: "Still learning: too early to tell" });
  await answer(29);
  const { headline, summary, evidence } = await read();
  const [{ supported_max_error: supported, findings }] = evidence;
  expect([headline, summary.at(-1)]).toEqual(["Not earned, and not on course", expect.stringContaining("never")]);
  expect(findings.join(" ")).toContain(`max_error: ${supported}.`);
  await edit(file({ terms: { max_error: supported - 0.01 } }));
  expect((await read()).state).toBe("learning");
  await edit(file({ terms: { max_error: supported } }));
  expect((await read()).state).toBe("earned");
});

test("does not blame rejections when no case has enough trust", async () => {
  const { answer, read } = await open();
  await answer(2, "approve", { trust: 0.3 });
  expect((await read()).summary[1]).toContain("No case has had enough trust");
});

test("with the switch off, shows what would have happened, and a revocation notifies nobody", async () => {
  const { engine, answer, read, notices } = await open({}, false);
  expect((await read()).notes).toEqual([expect.stringContaining("allow_autonomy")]);
  await answer(12);
  const { state, evidence } = await read();
  expect([state, evidence[0].findings[1]]).toEqual(["not_allowed", expect.stringMatching(/would have approved \d/)]);
  expect((await revokeAutonomy(engine, "p")).revoked).toEqual([{ step: "approve", was_in_use: false, answers: 12 }]);
  await answer(1);
  expect([(await read()).evidence[0].answers, notices()]).toEqual([1, []]);
});

test("keeps each model's evidence apart, and leads with the one that approves by itself", async () => {
  const { answer, read } = await open();
  await answer(7);
  await answer(2, "approve", { model: "b" });
  expect(await read()).toMatchObject({
    headline: "Earned: it approves by itself, for 1 of 2 models",
    evidence: [
      { label: "a", state: "earned" },
      { label: "b", state: "learning", answers: 2 },
    ],
  });
});

test("starts afresh after a change, and counts nothing in testing", async () => {
  const { answer, read, edit } = await open();
  await answer(7);
  await edit(file({ question: "Delete it?" }));
  expect(await read()).toMatchObject({
    state: "changed",
    notes: [expect.stringContaining("7 answers about other versions")],
    evidence: [],
    can_revoke: true,
  });
  await edit(file({ stage: "testing" }));
  expect((await read()).state).toBe("testing");
});

test("counts an audit as unanswered only once it has closed", async () => {
  const { engine, answer, start, read } = await open({ terms: { audit: 1 } });
  await answer(7);
  const before = await read();
  const { id } = await start();
  expect(await read()).toEqual(before);
  await engine.cancel(id);
  expect((await read()).notes).toEqual([expect.stringContaining("Nobody answered 1 audit.")]);
});

test("a revocation says who and why, notifies once, and has people asked again", async () => {
  const { engine, answer, start, read, notices } = await open();
  await answer(7);
  const revoke = () => revokeAutonomy(engine, "p", { reason: " Bad deploy ", guest: "bo", via: "cli" });
  const results = await Promise.all([revoke(), revoke()]);
  expect(results.map(({ message }) => message).sort()).toEqual([
    expect.stringMatching(/^Revoked: "approve" no longer approves by itself\. Its 7 answers/),
    expect.stringContaining("nothing to revoke"),
  ]);
  const reason = "It was revoked by bo (not signed in): Bad deploy.";
  expect(await read()).toMatchObject({
    state: "withdrawn",
    withdrawals: 1,
    last_withdrawal: { by: "guest:bo", reason },
  });
  expect(await engine.listAudit({ action: "autonomy_withdrawn" })).toMatchObject([{ actor: "guest:bo", via: "cli" }]);
  await expect.poll(notices).toEqual([expect.stringContaining(reason)]);
  expect((await start()).wait).toBeDefined();
});

test("revokes evidence that the file no longer names, and refuses what it cannot find", async () => {
  const { engine, answer, edit } = await open();
  await answer(1);
  await expect(revokeAutonomy(engine, "p", { step: "aprove" })).rejects.toThrow(/nothing was revoked.*one of: approve/);
  await expect(revokeAutonomy(engine, "p", { reason: "x".repeat(1001) })).rejects.toThrow("Shorten it");
  for (const call of [getAutonomy, revokeAutonomy])
    await expect(call(engine, "q")).rejects.toMatchObject({ code: "not_found" });
  await edit(file().replace('"name":"p"', '"name":"renamed"'));
  expect((await revokeAutonomy(engine, "p", { step: "approve" })).revoked).toHaveLength(1);
});
