import { once } from "node:events";
import { connect, createServer } from "node:net";
import { openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { ANY, begin, log, NOW, step } from "@stepgate/test-support/harness/journal-rows";
import { INITDB, postgres, sql } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test } from "vitest";

const createDatabase = async () => (await postgres()).createDatabase();

async function open(url, sharesWork = false) {
  const backend = await openBackend({ url, sharesWork, logger: SILENT_LOGGER });
  onTestFinished(() => backend.dispatcher.close().then(() => backend.journal.close()));
  return backend;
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
});
