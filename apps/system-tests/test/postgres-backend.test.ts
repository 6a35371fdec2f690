import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { copyFromSqlite, openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { createEngine } from "@stepgate/engine";
import { openSqliteBackend } from "@stepgate/engine/internal";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, onTestFinished, test } from "vitest";
import { stepgate } from "./command.js";
import { decision, engineOptions, expectStoryEnded, STORIES, startWorld } from "./crash/scenario.js";
import { ANY, begin, log, NOW, step } from "./journal-rows.js";
import { INITDB, postgres, sql } from "./postgres.js";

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

describe.skipIf(!INITDB)("the PostgreSQL backend", () => {
  test("refuses a newer schema and another program's, and leaves other schemas alone", async () => {
    const url = await createDatabase();
    await sql(
      url,
      "CREATE SCHEMA stepgate; CREATE TABLE stepgate.theirs (); CREATE TABLE public.pipeline_runs (x text)",
    );
    await expect(open(url)).rejects.toMatchObject({ code: "database_foreign" });
    await sql(url, "DROP TABLE stepgate.theirs");
    await begin((await open(url)).journal);
    await sql(url, "UPDATE stepgate_version SET version = 99");
    await expect(open(url)).rejects.toMatchObject({
      code: "database_newer",
      message: expect.stringContaining("Upgrade Stepgate"),
    });
    expect(await sql(url, "TABLE public.pipeline_runs")).toEqual([]);
  });

  test("says what is wrong with a URL, and never its password", async () => {
    const { host } = new URL(await createDatabase());
    await sql(`postgresql://tester@${host}/postgres`, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    for (const [url, advice] of [
      [`postgresql://tester:hunter2@${host}/latin`, "ENCODING 'UTF8'"],
      [`postgresql://tester:hunter2@${host}/missing`, "Create the database"],
      [`postgresql://nobody@${host}/postgres?password=hunter2`, "Check the user"],
      [`postgresql://tester:hunter2/x@${host}/postgres`, "Percent-encode"],
      [`postgresql://tester:12/hunter2@${host}/postgres`, "Percent-encode"],
      [`postgresql://tester:hunter2@${host}/postgres?takeover_seconds=soon`, "from 1 to 3600"],
    ]) {
      const { message, cause } = await open(url).catch((error) => error);
      expect([message, message.includes("hunter2"), cause]).toEqual([
        expect.stringContaining(advice),
        false,
        undefined,
      ]);
    }
  });

  test("a commit whose reply is lost takes effect once", async () => {
    const url = new URL(await createDatabase());
    const { port } = url;
    let repliesToLose = 0;
    const relay = createServer((client) => {
      const upstream = connect(Number(port), "127.0.0.1").on("error", () => {});
      client.on("error", () => {}).pipe(upstream);
      upstream
        .on("data", (bytes) =>
          bytes.includes('["done"') && repliesToLose-- > 0 ? client.destroy() : client.write(bytes),
        )
        .on("end", () => client.end());
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void relay.close());
    url.port = relay.address().port;
    const { journal } = await open(url.href);
    repliesToLose = 1;
    const run = await begin(journal);
    repliesToLose = 2;
    await run.write(log("once"), { kind: "spend", runIds: [run.id], tokens: 5, costUsd: null });
    expect([
      repliesToLose,
      (await journal.getLog(run.id, 0, 9)).length,
      (await journal.getRun(run.id)).total_tokens,
    ]).toEqual([-1, 1, 5]);
  });

  test("a write that the server refuses fails its own lease and no other in the commit", async () => {
    const { journal } = await open(await createDatabase());
    const [good, bad] = [await begin(journal), await begin(journal)];
    const results = await Promise.allSettled([
      good.write(log(1)),
      bad.write(log(1), step("a", { executor: null })),
      bad.write(log(2)),
      good.write(log(2)),
    ]);
    expect(results.map(({ reason }) => reason?.code)).toEqual([undefined, "database", "database", undefined]);
    expect([(await journal.getLog(good.id, 0, 9)).length, await journal.getLog(bad.id, 0, 9)]).toEqual([2, []]);
  });

  test("silence from before the server started does not count against an owner", async () => {
    const url = await createDatabase();
    const [{ journal: silent }, { journal }] = [await open(`${url}?takeover_seconds=3600`), await open(url)];
    const run = await begin(silent);
    await sql(url, "UPDATE owners SET heartbeat_at = now() - interval '1 day'");
    expect((await journal.due(ANY, NOW)).runs).toEqual([]);
    await sql(url, "UPDATE owners SET patience = '0'");
    expect((await journal.due(ANY, NOW)).runs).toEqual([{ id: run.id, urgent: true }]);
    await expect(run.write(log("stale"))).rejects.toMatchObject({ code: "lease_lost" });
  });

  test("delivers runs that have begun first, each once, and never more than there are slots", async () => {
    const url = await createDatabase();
    const [{ dispatcher }, ...senders] = await Promise.all([open(url, true), open(url, true), open(url, true)]);
    for (const [id, urgent] of [
      ["new", false],
      ["newer", false],
      ["begun", true],
    ])
      for (const sender of senders) sender.dispatcher.wake(id, urgent);
    // Closing sends everything. A wake-up that came while its job was held would rightly be delivered again.
    for (const sender of senders) await sender.dispatcher.close();
    const [delivered, finishers] = [[], []];
    dispatcher.work((id) => new Promise((resolve) => delivered.push(id) && finishers.push(resolve)), 2);
    await expect.poll(() => delivered, { timeout: 30_000 }).toEqual(["begun", "new"]);
    expect(dispatcher.reserve()).toBeUndefined();
    finishers[0]();
    await expect.poll(() => delivered.slice(0, 3), { timeout: 30_000 }).toEqual(["begun", "new", "newer"]);
  });

  test("a copied run whose owner had died is due, as cut off, with its memos", async () => {
    const [cwd, url] = [tempDirectory(), await createDatabase()];
    const { journal: old } = await openSqliteBackend(join(cwd, "live.db"));
    const run = await begin(old);
    const memos = new Map(Array.from({ length: 450 }, (_, index) => [`key "${index}"`, index]));
    await run.write(step("cut"), ...[...memos].map(([key, value]) => ({ kind: "memo", key, value })));
    leaveAsAfterCrash(cwd);
    await old.close();
    expect(await copyFromSqlite(join(cwd, "runs.db"), url)).toEqual({ runs: 1, unfinished: 1 });
    const claim = await (await open(url)).journal.claim(run.id, false, NOW);
    expect([claim.steps, claim.memos, claim.cutOffAt]).toEqual([[step("cut").step], memos, expect.any(Number)]);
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
