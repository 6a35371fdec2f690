import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { defineExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { backUpSqlite } from "@stepgate/engine/internal";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { pgDumpCommand } from "../src/database/pg-dump-command.js";
import { BIN, launch, PATIENCE, pipeline, project } from "./harness.js";

const { DatabaseSync } = createRequire(new URL("../../engine/package.json", import.meta.url))("@photostructure/sqlite");
const CONFIG = { "config.yaml": "database: {url: 'sqlite:///runs.db'}" };
const steps = (...names) => names.map((name) => ({ name, executor: "note" }));
const FILES = {
  ...CONFIG,
  ...pipeline("busy", steps("one", "two", "three"), { durable: true }),
  ...pipeline("durable", steps("before", "hang", "after"), { durable: true }),
  ...pipeline("fragile", steps("hang")),
  ...pipeline("asking", steps("ask", "after")),
};

/** An engine on the folder's config. `calls` has the steps that it ran. */
async function open(cwd, { hangs = false } = {}) {
  const calls = [];
  const note = defineExecutor({
    name: "note",
    async run({ step: { name }, context }) {
      calls.push(`${context.runId} ${name}`);
      if (name === "hang" && hangs) await new Promise((resolve) => context.signal.addEventListener("abort", resolve));
      if (name === "ask") await context.waitFor("ask", { message: "Go on?" });
      return { confidence: 1, summary: "Done" };
    },
  });
  const engine = await createEngine({ config: join(cwd, "config.yaml"), executors: [note] });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  return { engine, calls };
}

function query(file, sql) {
  const database = new DatabaseSync(file);
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

/** A folder whose database is closed, and has one run. */
async function stopped() {
  const cwd = tempDirectory(FILES);
  const { engine } = await open(cwd);
  await engine.run("busy");
  await engine.close();
  return {
    cwd,
    source: join(cwd, "runs.db"),
    listing: () => readdirSync(cwd).filter((name) => !/^runs\.db/.test(name)),
  };
}

test("a backup taken under load restores and goes on, while the original's process still lives", async () => {
  const { cwd, json } = project(FILES);
  const live = await open(cwd, { hangs: true });
  const [durable, fragile, asking] = await Promise.all(
    ["durable", "fragile", "asking"].map(async (name) => (await live.engine.start(name)).id),
  );
  await live.engine.waitForRun(asking, { until: "waiting" });
  const [{ token }] = await live.engine.listWaits({ run_id: asking });
  await expect.poll(() => live.calls.filter((call) => call.endsWith("hang")), PATIENCE).toHaveLength(2);
  const finishedBefore = (await live.engine.run("busy")).id;

  let isLoaded = true;
  const load = Array.from({ length: 4 }, async () => {
    while (isLoaded) expect((await live.engine.run("busy")).status).toBe("completed");
  });
  const backup = await json("db backup copy.db").finally(() => (isLoaded = false));
  await Promise.all(load);
  const { mode, size } = statSync(backup.file);
  expect([mode & 0o777, size]).toEqual([0o600, backup.bytes]);
  expect(readdirSync(cwd).filter((name) => /^(copy|incomplete)/.test(name))).toEqual(["copy.db"]);

  const ids = query(backup.file, "SELECT id FROM pipeline_runs").map(({ id }) => id);
  const done = query(
    backup.file,
    "SELECT run_id || ' ' || name AS call FROM pipeline_steps WHERE status = 'completed'",
  );
  expect([ids.length, ids.includes(finishedBefore)]).toEqual([backup.runs, true]);

  const elsewhere = tempDirectory(FILES);
  copyFileSync(backup.file, join(elsewhere, "runs.db"));
  const { engine, calls } = await open(elsewhere);
  await engine.signal(token, { decision: "approve" });
  const statuses = () => Promise.all(ids.map(async (id) => (await engine.getRun(id)).status));
  // PATIENCE is shorter than the time for which a living owner keeps its runs.
  await expect.poll(statuses, PATIENCE).toEqual(ids.map((id) => (id === fragile ? "interrupted" : "completed")));
  expect(calls.filter((call) => call.startsWith(durable))).toEqual([`${durable} hang`, `${durable} after`]);
  expect(done.filter(({ call }) => calls.includes(call))).toEqual([]);
  expect(done).toContainEqual({ call: `${durable} before` });
  expect((await live.engine.getRun(durable)).status).toBe("running");
});

test("a session that was closed after the backup does not come back with it", async () => {
  const [cwd, elsewhere] = [tempDirectory(CONFIG), tempDirectory(CONFIG)];
  const { engine } = await open(cwd);
  const secret = await engine.openSession({ user: "ana", via: "web", seconds: 3600 });
  backUpSqlite(join(cwd, "runs.db"), join(elsewhere, "runs.db"));
  expect(await engine.getSession(secret)).toMatchObject({ user: "ana" });
  await engine.closeSession(secret);
  expect(await (await open(elsewhere)).engine.getSession(secret)).toBeUndefined();
});

test("it neither waits for a writer nor copies what is uncommitted", async () => {
  const { cwd, source } = await stopped();
  const writer = new DatabaseSync(source);
  onTestFinished(() => writer.close());
  writer.exec("BEGIN IMMEDIATE; DELETE FROM pipeline_runs");
  expect(backUpSqlite(source, join(cwd, "it's a copy?.db")).runs).toBe(1);
});

test("it does not migrate or change the source, and refuses one that is missing, empty or not a database", async () => {
  const { cwd, source } = await stopped();
  query(source, "PRAGMA user_version = 1");
  const before = readFileSync(source);
  backUpSqlite(source, join(cwd, "copy.db"));
  expect(query(join(cwd, "copy.db"), "PRAGMA user_version")).toEqual([{ user_version: 1 }]);
  expect(readFileSync(source).equals(before)).toBe(true);

  const other = tempDirectory({ "empty.db": "", "text.db": "Not a database. ".repeat(100) });
  const attempt = (name) => () => backUpSqlite(join(other, name), join(other, "copy.db"));
  expect(attempt("missing.db")).toThrow("There is no database at");
  expect(attempt("empty.db")).toThrow("is empty");
  expect(attempt("text.db")).toThrow("not a database");
  expect(readdirSync(other).sort()).toEqual(["empty.db", "text.db"]);
});

test("it writes over nothing", async () => {
  const { cwd, source, listing } = await stopped();
  writeFileSync(join(cwd, "old.db"), "Monday");
  writeFileSync(join(cwd, "stale.db-wal"), "");
  symlinkSync("nowhere", join(cwd, "link.db"));
  symlinkSync(".", join(cwd, "alias"));
  const before = listing();
  for (const [name, cause] of [
    ["old.db", "old.db exists"],
    ["link.db", "link.db exists"],
    ["pipelines", "pipelines exists"],
    ["stale.db", "stale.db-wal exists"],
    ["runs.db", "the database itself"],
    ["alias/runs.db-journal", "the database itself"],
    ["missing/copy.db", "Create its folder"],
  ])
    expect(() => backUpSqlite(source, join(cwd, name))).toThrow(cause);
  expect([listing(), readFileSync(join(cwd, "old.db"), "utf8")]).toEqual([before, "Monday"]);
});

test("a damaged database gives no backup", async () => {
  const { cwd, source, listing } = await stopped();
  const [{ rootpage }] = query(source, "SELECT rootpage FROM sqlite_master WHERE name = 'runs_by_pipeline'");
  const bytes = readFileSync(source);
  // An index that disagrees with its table is copied without complaint.
  bytes.write("lazy", bytes.indexOf("busy", (rootpage - 1) * bytes.readUInt16BE(16)));
  writeFileSync(source, bytes);
  const before = listing();
  expect(() => backUpSqlite(source, join(cwd, "copy.db"))).toThrow("The database is damaged");
  expect(listing()).toEqual(before);
});

test("a write that fails halfway, as on a full disk, leaves nothing", async () => {
  const { cwd, listing } = await stopped();
  const before = listing();
  const line = ["-c", 'ulimit -f 80; exec "$@"', "sh", process.execPath, BIN, "db", "backup", "copy.db"];
  const { code, stderr } = await launch("sh", line, { cwd, env: { NODE_DISABLE_COMPILE_CACHE: "1" } }).done;
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^error: .*copy.db was not written: .*Free some space.*\n$/),
  ]);
  expect(listing()).toEqual(before);
});

test("on PostgreSQL it gives the pg_dump command", async () => {
  const { run } = project({ "config.yaml": "database: {url: 'postgresql://ana:hunter2@127.0.0.1:1/runs'}" });
  const { code, stderr } = await run("db backup copy.dump");
  expect([code, stderr]).toEqual([2, expect.stringContaining("--file=copy.dump postgresql://ana@127.0.0.1:1/runs)\n")]);
});

test.each([
  ["postgres+asyncpg://ana:hunter2@db:5433/runs", "postgresql://ana@db:5433/runs"],
  ["postgresql://ana@/runs?host=/run/pg&password=hunter2", "postgresql://ana@/runs?host=/run/pg"],
  [
    "postgresql://db/runs?takeover_seconds=30&sslmode=verify-full&sslpassword=hunter2&sslrootcert=/ca.crt",
    "postgresql://db/runs?sslmode=verify-full&sslrootcert=/ca.crt",
  ],
  ...["ana:hun/ter2@db/runs", "ana:hun@ter2@db/runs", "ana:hun?ter2@db/runs", "db:5432/runs?password=hun@ter2"].map(
    (rest) => [`postgresql://${rest}`, "postgresql://USER@HOST/NAME"],
  ),
])("the pg_dump command for %s names %s", (url, address) => {
  const script = `pg_dump() { printf '%s\\n' "$@"; }; ${pgDumpCommand(url, "it's.dump")}`;
  const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).trim().split("\n");
  expect(words.slice(-2)).toEqual(["--file=it's.dump", address]);
});
