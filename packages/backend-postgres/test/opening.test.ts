import { begin } from "@stepgate/test-support/harness/journal-rows";
import { PGBOUNCER, startPgBouncer } from "@stepgate/test-support/harness/pgbouncer";
import { INITDB, postgres, sql } from "@stepgate/test-support/harness/postgres";
import { describe, expect, test } from "vitest";
import { createDatabase, open } from "./support.js";

describe.skipIf(!INITDB)("opening a database", () => {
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

  test.each([
    "tester@/NAME?host=FOLDER&port=PORT",
    "/NAME?host=FOLDER&port=PORT&user=tester",
    "tester@ENCODED:PORT/NAME",
  ])("takes a Unix socket, as postgresql://%s", async (form) => {
    const [{ folder }, { port, pathname }] = [await postgres(), new URL(await createDatabase())];
    const parts = { NAME: pathname.slice(1), FOLDER: folder, ENCODED: encodeURIComponent(folder), PORT: port };
    const { journal } = await open(`postgresql://${form.replace(/[A-Z]+/g, (name) => parts[name])}`, true);
    expect((await journal.getRun((await begin(journal)).id)).status).toBe("running");
  });

  test.skipIf(!PGBOUNCER)("refuses PgBouncer in transaction mode by name, before it changes anything", async () => {
    const url = await createDatabase();
    await expect(open(await startPgBouncer(await postgres(), url, "transaction"))).rejects.toThrow(
      "in transaction mode, which does not carry LISTEN or session settings. Set pool_mode = session",
    );
    expect(await sql(url, "SELECT FROM pg_namespace WHERE nspname LIKE 'stepgate%'")).toEqual([]);
  });
});
