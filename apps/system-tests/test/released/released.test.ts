import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copyFromSqlite } from "@stepgate/backend-postgres";
import { startHttpServer } from "@stepgate/test-support";
import { INITDB, sql } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BACKENDS } from "../backends.js";
import { openEngine, readHistory } from "./history.mjs";

// These files stand for users' data. They are never written again: a new stored format adds a folder.
const RELEASED = join(import.meta.dirname, "../fixtures/released");

describe.each(readdirSync(RELEASED))("the history that %s wrote", (version) => {
  const read = (name) => readFileSync(join(RELEASED, version, name), "utf8");

  test.skipIf(!INITDB)("is copied from SQLite to PostgreSQL as it is", async () => {
    const [from, to] = await Promise.all(BACKENDS.map(({ createDatabase }) => createDatabase()));
    const path = from.url.replace("sqlite:///", "");
    copyFileSync(join(RELEASED, version, "runs.db"), path);
    expect((await copyFromSqlite(path, to.url)).runs).toBe(JSON.parse(read("history.json")).runs.length);
  });

  test.each(BACKENDS)("opens whole on $name, and its unfinished runs go on with no pipeline file", async (backend) => {
    const { url } = await backend.createDatabase();
    if (backend.name === "SQLite") copyFileSync(join(RELEASED, version, "runs.db"), url.replace("sqlite:///", ""));
    else await sql(url, read("postgres.sql"));
    const desk = await startHttpServer((_, response) => response.end('{"ticket": "T-2"}'));
    const engine = await openEngine(url, desk.url);
    onTestFinished(() => engine.close());

    const stored = JSON.parse(read("history.json"));
    expect(await readHistory(engine)).toMatchObject(stored);
    const statuses = async () => (await engine.listRuns()).map(({ status }) => status).sort();
    expect([...new Set(await statuses())].join()).toBe("cancelled,completed,escalated,interrupted,queued,waiting");

    await engine.resume(stored.runs.find(({ run }) => run.status === "interrupted").run.id);
    const answer = (token, decision) => engine.signal(token, { value: { decision }, guest: "ops", via: "test" });
    for (const { token } of stored.waits) await answer(token, "approve");
    // The queued run now has its turn.
    await vi.waitFor(async () => expect(await engine.listWaits()).toHaveLength(1), { timeout: 30_000 });
    await answer((await engine.listWaits())[0].token, "reject");
    await Promise.all(stored.runs.map(({ run }) => engine.waitForRun(run.id)));

    expect(await statuses()).toEqual(["cancelled", ...Array(6).fill("completed"), "escalated", "escalated"]);
    // No finished step ran again, and later steps read what they had stored.
    expect(desk.requests.map(({ url, body }) => `${url} ${body}`).sort()).toEqual([
      '/act {"ticket": "T-1 ✓"}',
      '/act {"ticket": "T-1 ✓"}',
      '/done {"service": "nested"}',
      '/hang {"service": "cut-off"}',
      '/open {"service": "waiting"}',
    ]);
  });
});
