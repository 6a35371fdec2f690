import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copyFromSqlite } from "@stepgate/backend-postgres";
import { getInsights } from "@stepgate/reports";
import { startHttpServer } from "@stepgate/test-support";
import { INITDB, sql } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BACKENDS } from "../backends.js";
import { openEngine, readHistory } from "./history.mjs";

// These files stand for users' data. They are never written again: a new stored format adds a folder.
const RELEASED = join(import.meta.dirname, "../fixtures/released");

const SCHEMA = `
  SELECT concat_ws(' ', table_name, column_name, data_type, collation_name, is_nullable, column_default, is_identity)
  FROM information_schema.columns WHERE table_schema = 'stepgate'
  UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'stepgate'
  UNION SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'stepgate'::regnamespace ORDER BY 1`;

test.skipIf(!INITDB)(
  "a cluster of 0.1.0 is not upgraded under a live process, and a killed one's run goes on",
  async () => {
    const { url, open } = await BACKENDS[1].createDatabase();
    await sql(url, readFileSync(join(RELEASED, "0.1.0/postgres.sql"), "utf8"));
    const [{ id }] = await sql(url, "SELECT id FROM pipeline_runs WHERE status = 'waiting'");
    // Through that version's own function, as its journal sent it.
    const key = JSON.stringify(["step", "odd \0 \ud800 ✓"]);
    const writes = [{ kind: "memo", key: JSON.stringify(key), value: "[1]" }];
    const operations = [
      { kind: "resume", run: id, attend: false },
      { kind: "claim", run: id, attendedOnly: false, now: 1, at: "1970" },
      { kind: "record", run: id, writes },
    ];
    await sql(url, "SELECT commit_batch('old', 1, 3600000, $1)", [{ needs: ["owner"], definitions: {}, operations }]);
    await expect(open()).rejects.toThrow("is in use by an older Stepgate, and was left untouched");

    await sql(url, "UPDATE owners SET heartbeat_at = to_timestamp(5)");
    const { journal } = await open();
    onTestFinished(() => journal.close());
    expect(await journal.claim(id, { attendedOnly: false }, Date.now())).toMatchObject({ cutOffAt: 5000 });
    expect((await journal.readHistory(id)).memos).toEqual(new Map([[key, [1]]]));
  },
);

test("a SQLite file of 0.1.0 is not upgraded under a live process, even a frozen one", async () => {
  const { url, open } = await BACKENDS[0].createDatabase();
  const path = url.replace("sqlite:///", "");
  copyFileSync(join(RELEASED, "0.1.0/runs.db"), path);
  // It registers as that version did, and then sends no heartbeat.
  const program = `
    const { readFileSync, readlinkSync } = require("node:fs");
    const db = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    const isLinux = process.platform === "linux";
    const machine = isLinux ? readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim() + " " + readlinkSync("/proc/self/ns/pid") : "";
    const started = isLinux ? readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ")[19] : null;
    db.prepare("INSERT INTO owners VALUES ('old', ?, ?, ?, ?)").run(machine, process.pid, started, isLinux ? 5 : Date.now());
    console.log(db.prepare("PRAGMA user_version").get().user_version);
    process.stdin.on("data", () => console.log(db.prepare("PRAGMA user_version").get().user_version));`;
  const old = spawn(process.execPath, ["-e", program, path], { cwd: import.meta.dirname });
  onTestFinished(() => old.kill());
  await once(old.stdout, "data");
  await expect(open()).rejects.toThrow(`is in use by an older Stepgate (process ${old.pid})`);
  old.stdin.write("\n");
  expect(String(await once(old.stdout, "data"))).toBe("1\n");

  old.kill("SIGKILL");
  await once(old, "exit");
  await (await vi.waitFor(open, { timeout: 30_000, interval: 500 })).journal.close();
});

async function expectCounted(engine, stored) {
  const ended = stored.filter(({ run }) => run.completed_at !== null).map(({ run }) => run);
  const days = ended.map(({ completed_at }) => completed_at.slice(0, 10)).sort();
  const read = (stage) => getInsights(engine, { stage, since: days[0], until: days.at(-1) });
  const [production, testing] = [await read("production"), await read("testing")];
  expect(production.total.count + testing.total.count).toBe(ended.length);
}

describe.each(readdirSync(RELEASED))("the history that %s wrote", (version) => {
  const read = (name) => readFileSync(join(RELEASED, version, name), "utf8");

  test.skipIf(!INITDB)("is copied from SQLite to PostgreSQL as it is", async () => {
    const [from, to] = await Promise.all(BACKENDS.map(({ createDatabase }) => createDatabase()));
    const path = from.url.replace("sqlite:///", "");
    copyFileSync(join(RELEASED, version, "runs.db"), path);
    expect((await copyFromSqlite(path, to.url)).runs).toBe(JSON.parse(read("history.json")).runs.length);
    const engine = await openEngine(to.url, "http://127.0.0.1:1");
    onTestFinished(() => engine.close());
    expect(await engine.listRuns({ label: ["service=cut-off"] })).toHaveLength(1);
    await expectCounted(engine, JSON.parse(read("history.json")).runs);
  });

  test.skipIf(!INITDB)("ends up on PostgreSQL with the same schema as a new database", async () => {
    const [upgraded, fresh] = await Promise.all([1, 2].map(BACKENDS[1].createDatabase));
    await sql(upgraded.url, read("postgres.sql"));
    for (const { open } of [upgraded, fresh]) await (await open()).journal.close();
    expect(await sql(upgraded.url, SCHEMA)).toEqual(await sql(fresh.url, SCHEMA));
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
    await expectCounted(engine, stored.runs);
    const isCutOff = ({ run }) => run.normalised_context.labels.service === "cut-off";
    const wanted = stored.runs.filter(isCutOff).map(({ run }) => ({ id: run.id, started_by: null }));
    expect(wanted).toHaveLength(1);
    for (const filter of [{ label: ["service=cut-off"] }, { q: "CUT-OFF" }, { q: "cut-off", since: "2020-01-01" }])
      expect(await engine.listRuns(filter)).toMatchObject(wanted);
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
