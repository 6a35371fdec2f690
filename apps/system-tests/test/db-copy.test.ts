import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { copyFromSqlite, openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { createEngine } from "@stepgate/engine";
import { openSqliteBackend } from "@stepgate/engine/internal";
import { tempDirectory } from "@stepgate/test-support";
import { stepgate } from "@stepgate/test-support/harness/command";
import { ANY, begin, NOW, step } from "@stepgate/test-support/harness/journal-rows";
import { INITDB, postgres } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { decision, engineOptions, expectStoryEnded, STORIES, startWorld } from "./crash/scenario.js";

const createDatabase = async () => (await postgres()).createDatabase();

async function open(url, sharesWork = false) {
  const backend = await openBackend({ url, sharesWork, logger: SILENT_LOGGER });
  onTestFinished(() => backend.dispatcher.close().then(() => backend.journal.close()));
  return backend;
}

/** Copies live.db to runs.db. Another process does it, because closing the file here would drop SQLite's locks. */
function leaveAsAfterCrash(cwd) {
  for (const suffix of ["", "-wal"]) execFileSync("cp", [`live.db${suffix}`, `runs.db${suffix}`], { cwd });
}

describe.skipIf(!INITDB)("from SQLite to PostgreSQL", () => {
  test("a copied run whose owner had died is due, as cut off, with its memos and its ledger", async () => {
    const [cwd, url] = [tempDirectory(), await createDatabase()];
    const { journal: old } = await openSqliteBackend(join(cwd, "live.db"));
    const run = await begin(old);
    const memos = new Map(Array.from({ length: 450 }, (_, index) => [`key "${index}"`, index]));
    await run.write(step("cut"), ...[...memos].map(([key, value]) => ({ kind: "memo", key, value })));
    const name = { pipeline: "main", step: "cut", executor: "any" };
    await old.ledgers.change({ name, definition: "hash", decide: () => ({ value: { count: 7 } }) }, NOW);
    leaveAsAfterCrash(cwd);
    await old.close();
    expect(await copyFromSqlite(join(cwd, "runs.db"), url)).toEqual({ runs: 1, unfinished: 1 });
    const { journal } = await open(url);
    const claim = { ...(await journal.claim(run.id, ANY, NOW)), ...(await journal.readHistory(run.id)) };
    expect([claim.steps, claim.memos, claim.cutOffAt]).toEqual([[step("cut").step], memos, expect.any(Number)]);
    expect(await journal.ledgers.list("main")).toEqual([{ ...name, value: { count: 7 } }]);
  });

  test("`db copy` moves a history whose waiting run then finishes, and refuses a source in use or a target with runs", async () => {
    const [world, url, story] = [await startWorld(), await createDatabase(), STORIES.approved];
    const cwd = tempDirectory({ "config.yaml": JSON.stringify({ database: { url } }) });
    const copy = (file = "runs.db") => stepgate({ cwd }, "db", "copy", file).ended;
    const read = async (engine) =>
      Promise.all(
        (await engine.listRuns()).map(async ({ id }) => [
          await engine.getRun(id),
          await engine.getRunLog(id),
          await engine.getFeedback(id),
          await engine.listWaits({ run_id: id }),
        ]),
      );
    const answer = async (engine, id, told) => {
      await engine.waitForRun(id, { until: "waiting" });
      for (const wait of await engine.listWaits({ run_id: id })) await engine.signal(wait.token, decision(told, wait));
    };

    const old = await createEngine(engineOptions(world.url, `sqlite:///${join(cwd, "live.db")}`, false));
    const [rejected, waiting] = [await old.start("main", { idempotency_key: "alert" }), await old.start("main")];
    await answer(old, rejected.id, STORIES["rejected in the child"]);
    await old.waitForRun(rejected.id);
    await old.giveFeedback(rejected.id, { outcome: "correct" });
    await old.waitForRun(waiting.id, { until: "waiting" });
    const history = await read(old);
    expect(await copy("live.db")).toMatchObject({ code: 1, stderr: expect.stringContaining("Stop it first") });
    leaveAsAfterCrash(cwd);
    await old.close();
    expect(await copy()).toEqual({
      code: 0,
      stderr: "",
      stdout: expect.stringContaining("Runs copied: 4. Unfinished: 2."),
    });
    expect(await copy()).toMatchObject({ code: 1, stderr: expect.stringContaining("has runs already") });
    expect(await copy("typo.db")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("There is no database at"),
    });
    expect((await copy("config.yaml")).stderr).toContain("not a database. Name Stepgate's SQLite file");

    const engine = await createEngine(engineOptions(world.url, url, false));
    onTestFinished(() => engine.close());
    expect(await read(engine)).toEqual(history);
    expect((await engine.start("main", { idempotency_key: "alert" })).id).toBe(rejected.id);
    for (const _approval of Object.keys(story.answers)) await answer(engine, waiting.id, story);
    await engine.waitForRun(waiting.id);
    await expectStoryEnded(engine, world, waiting.id, story);
    expect([...world.counts].filter(([key, count]) => count > 1 && !key.endsWith(":flaky"))).toEqual([]);
    expect((await engine.start("child")).id).toBe((await engine.listRuns())[0].id);
  });
});
