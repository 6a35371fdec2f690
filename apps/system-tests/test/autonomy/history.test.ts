import { existsSync, readFileSync } from "node:fs";
import { countAnswer, openCase, readTrackRecord } from "@stepgate/autonomy";
import { createEngine } from "@stepgate/engine";
import { expect, onTestFinished, test } from "vitest";
import { approvalOf, drawFrom, executorsWith, restart, seeded, withoutTimes } from "./parts.js";

// Confidences of GPT-4 Turbo, and whether people agreed. They are not ours to ship, so they are read from beside the repository.
const CORPUS = new URL("../../../../../shared/corpus/confidence/gpt-4-turbo.json", import.meta.url);

// For 3,000 cases of each source: FULL_HISTORIES=1 npx vitest run autonomy/history
const IS_FULL = Boolean(process.env.FULL_HISTORIES);

/** Plays cases through the engine, and checks each against the functions that the benchmark simulates. */
async function play(max_error, count, caseAt) {
  drawFrom(seeded("draws"));
  const sent = [];
  const engine = await createEngine({
    config: { database: { url: "sqlite:///:memory:" } },
    executors: executorsWith(true, (text) => sent.push(text)),
    pipelines: [restart({ autonomy: { trust_of: "diagnose", max_error } })],
  });
  onTestFinished(() => engine.close());
  let record = readTrackRecord(undefined);
  const cases = [];
  for (let index = 0; index < count; index += 1) {
    const [trust, isRight] = caseAt(index);
    const { id } = await engine.start("main", { summary: `Case ${index}`, data: { trust } });
    let run = await engine.waitForRun(id, { until: "waiting" });
    const isAlone = run.status === "completed";
    if (!isAlone) {
      const [{ token }] = await engine.listWaits();
      await engine.signal(token, { value: { decision: isRight ? "approve" : "reject" }, via: "test" });
      run = await engine.waitForRun(id);
    }
    const stored = approvalOf(run).raw_response.autonomy;
    const { opened, ...change } = openCase(record, { ...stored, trust }, new Date().toISOString());
    if (opened.route !== stored.route || isAlone !== (opened.route === "autonomy"))
      expect({ isAlone, ...stored }).toEqual(opened);
    ({ record } = isAlone ? change : countAnswer(change.record, opened, { isRejected: !isRight, at: "", run_id: id }));
    cases.push({
      isAlone,
      isRight,
      route: stored.route,
      threshold: stored.evidence?.threshold,
      withdrawals: record.withdrawals,
    });
  }
  expect(withoutTimes((await engine.listLedgers("main"))[0].value)).toEqual(withoutTimes(record));
  await engine.close();
  return { cases, alone: cases.filter(({ isAlone }) => isAlone), sent };
}

const wrongShare = (cases) => cases.filter(({ isRight }) => !isRight).length / cases.length;

test("of GPT-4 Turbo's cases, many need no person and the promise holds", { timeout: 400_000 }, async ({ skip }) => {
  skip(!existsSync(CORPUS), `The confidence data is not at ${CORPUS.pathname}.`);
  const pairs = JSON.parse(readFileSync(CORPUS, "utf8"));
  const random = seeded("cases");
  const count = IS_FULL ? 3000 : 600;
  const { alone } = await play(0.2, count, () => pairs[Math.floor(random() * pairs.length)]);
  console.info(
    `Approved with no person: ${alone.length} of ${count}. Wrong among those: ${wrongShare(alone).toFixed(3)}.`,
  );
  expect(alone.length).toBeGreaterThanOrEqual(IS_FULL ? 1500 : 100);
  expect(wrongShare(alone)).toBeLessThanOrEqual(0.2);
  const lowest = Math.min(...alone.map(({ threshold }) => threshold));
  const passing = pairs.filter(([trust]) => trust >= lowest).map(([, isRight]) => ({ isRight }));
  expect(wrongShare(passing)).toBeLessThanOrEqual(0.2);
});

test("a source that is 1% wrong earns it and keeps it, and loses it soon after a jump to 30%", async () => {
  const jump = IS_FULL ? 3000 : 450;
  const random = seeded("jump");
  const { cases, sent } = await play(0.05, jump + 350, (index) => [
    0.9 + random() / 10,
    random() >= (index < jump ? 0.01 : 0.3),
  ]);
  expect(cases.slice(jump - 50, jump).filter(({ isAlone }) => isAlone).length).toBeGreaterThan(35);
  const withdrawn = cases.findIndex(({ withdrawals }) => withdrawals > 0);
  const audits = cases.slice(jump, withdrawn + 1).filter(({ route }) => route === "audit").length;
  console.info(`Withdrawn after ${audits} audited answers.`);
  expect(withdrawn).toBeGreaterThan(jump);
  expect(audits).toBeLessThanOrEqual(30);
  expect(cases.slice(withdrawn).filter(({ isAlone }) => isAlone)).toEqual([]);
  expect(sent).toEqual([
    expect.stringMatching(/^main: The approval "approve" no longer decides by itself\. People have lately/),
  ]);
});
