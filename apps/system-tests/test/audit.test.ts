import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyFromSqlite } from "@stepgate/backend-postgres";
import { tempDirectory } from "@stepgate/test-support";
import { INITDB } from "@stepgate/test-support/harness/postgres";
import { describe, expect, test, vi } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, eventually, hang, sleep, startService } from "./timed-service.js";

const DAY = 86_400;
const ANA = { user: "ana", via: "api" };
const PIPELINES = [
  {
    name: "main",
    trigger: { match: { source: "alertmanager" }, on_resolved: "cancel" },
    steps: [approval("ask"), act("go")],
  },
  { name: "quorum", steps: [approval("ask", { executor_config: { required_approvals: 2 } })] },
  {
    name: "awaits",
    steps: [approval("ask"), sleep("done", { event: { match: { event: "done" } } }, { timeout_seconds: 600 })],
  },
  { name: "plain", steps: [act("go")] },
  { name: "parent", steps: [call("plain")] },
];
const alert = (status) => ({ alerts: [{ status, labels: { alertname: "Down" }, startsAt: "2030-01-01T00:00:00Z" }] });
const linesOf = async (engine, filter) =>
  (await engine.listAudit(filter)).map(({ actor, action, via }) => `${actor} ${action} ${via}`).reverse();

describe.each(BACKENDS)("the audit log on $name", ({ createDatabase }) => {
  const start = async (options) => startService(await createDatabase(), PIPELINES, options);

  test("has each act once, and nothing for a request that changed nothing", async () => {
    const service = await start({ env: { KEY: "hunter2-hunter2" }, config: { auth: { token: "${KEY}" } } });
    const { engine } = service;
    const { id, started_by } = await engine.start("main", { idempotency_key: "k" }, ANA);
    await engine.start("main", { idempotency_key: "k" }, ANA);
    const [{ token }] = await service.waits(1);
    const answer = { value: { decision: "reject", comment: "not hunter2-hunter2" }, guest: "ana", via: "slack" };
    for (const _ of [1, 2]) await engine.signal(token, answer);
    await engine.waitForRun(id);
    await engine.cancel(id, "Too late", ANA);
    await engine.resume(id, ANA);
    await engine.giveFeedback(id, { outcome: "correct", ...ANA });
    for (const _ of [1, 2]) await engine.removeFeedback(id, ANA);
    const rerun = await engine.rerun(id, "ask", { user: "ben", via: "web", onceKey: "form" });
    await engine.rerun(id, "ask", { user: "ben", via: "web", onceKey: "form" });
    for (const _ of [1, 2]) await engine.cancel(rerun.id, "Wrong host", ANA);
    await engine.pause({ pipeline: "main", reason: "Freeze", ...ANA });
    for (const _ of [1, 2]) await engine.unpause("main", { guest: "root", via: "cli" });

    expect([started_by, rerun.started_by]).toEqual(["ana", "ben"]);
    const ofRun = ["ana start api", "guest:ana answer slack", "ana feedback api", "ana feedback api", "ben rerun web"];
    const later = ["ben start web", "ana cancel api", "ana pause api", "guest:root unpause cli"];
    expect(await linesOf(engine)).toEqual([...ofRun, ...later]);
    expect(await linesOf(engine, { run_id: id })).toEqual(ofRun);
    expect(await linesOf(engine, { actor: "ben", action: "start" })).toEqual(["ben start web"]);
    const entries = await engine.listAudit();
    expect(entries.at(-2)).toMatchObject({ pipeline: "main", detail: { step: "ask", value: { decision: "reject" } } });
    expect(JSON.stringify(entries)).not.toMatch(new RegExp(`hunter2|${token}`));
    expect(await engine.listAudit({ cursor: entries[2].id, limit: 3 })).toEqual(entries.slice(3, 6));
    await expect(engine.listAudit({ cursor: "x" })).rejects.toMatchObject({ code: "not_found" });
  });

  test("names the team or the source of an event, and passes a parent's starter on", async () => {
    const { engine } = await start();
    const send = (status, team) =>
      engine.receive(
        { bytes: Buffer.from(JSON.stringify(alert(status))) },
        { source: "alertmanager", team, via: "webhook" },
      );
    await send("firing", "payments");
    await send("resolved", "payments");
    await send("firing");
    await engine.run("parent", { user: "root", started_by: "root" }, ANA);
    await engine.run("plain");
    expect(await linesOf(engine)).toEqual([
      "team:payments start webhook",
      "team:payments cancel webhook",
      "source:alertmanager start webhook",
      "ana start api",
      "ana start parent",
      "null start code",
    ]);
    const starters = (await engine.listRuns()).map(({ started_by }) => started_by);
    expect(starters).toEqual([null, "ana", "ana", "source:alertmanager", "team:payments"]);
  });

  test("names whoever sent an awaited event, whatever it says of itself, and tells a user from a team", async () => {
    const service = await start();
    const { id } = await service.engine.start("awaits", {}, { user: "team:payments" });
    await service.engine.submit({ event: "done", source: "ben" }, ANA);
    await service.decide((await service.waits(1))[0], "approve");
    await service.ended(id);
    expect(await linesOf(service.engine)).toEqual([
      "user:team:payments start code",
      "null answer test",
      "ana answer event",
    ]);
  });

  test("an auth token in a comment is masked, and keeps nobody from rejecting", async () => {
    const users = [
      { name: "ana", role: "approver", token: "${KEY}" },
      { name: "ben", role: "approver" },
    ];
    const service = await start({ env: { KEY: "hunter2-hunter2" }, config: { auth: { users } } });
    const { id } = await service.engine.start("quorum");
    const [{ token }] = await service.waits(1);
    const answer = (user, decision) =>
      service.engine.signal(token, { value: { decision, comment: "with hunter2-hunter2" }, user, via: "api" });
    expect([(await answer("ana", "approve")).outcome, (await answer("ben", "reject")).outcome]).toEqual([
      "kept",
      "settled",
    ]);
    expect(await service.ended(id)).toMatchObject({
      status: "escalated",
      steps: [{ parsed_output: { comment: "with ***" } }],
    });
  });

  test("shares its commit with the act, so neither is stored without the other", async () => {
    const database = await createDatabase();
    const backend = await database.open();
    const handlers = { go: hang };
    const service = await startService(database, PIPELINES, { handlers });
    const cutOff = await service.engine.start("plain");
    await eventually(() => service.calls).toEqual(["go"]);
    await service.restart({ backend: { ...backend, pollMs: 10 } });
    const { engine } = service;
    await eventually(async () => (await engine.getRun(cutOff.id)).status).toBe("interrupted");
    const [ended, asking] = [await engine.start("main"), await engine.start("main")];
    await engine.cancel(ended.id);
    await service.parked(asking.id, "ask");
    await engine.pause({ pipeline: "parent", reason: "Freeze" });
    const [{ token }] = await service.waits(1);
    const state = async () => [
      (await engine.listRuns()).map(({ status }) => status),
      (await engine.getWait(token)).status,
      ...(await Promise.all([engine.listPauses(), engine.getFeedback(ended.id), engine.listAudit()])),
    ];
    const before = await state();

    const { dialect } = backend.journal;
    const apply = dialect.apply.bind(dialect);
    const breakAudit = ({ sql, rows }) => ({ sql: sql.replace("INTO audit", "INTO no_such_table"), rows });
    vi.spyOn(dialect, "apply").mockImplementation((batch) =>
      apply({ ...batch, changes: batch.changes.map(breakAudit) }),
    );
    for (const attempt of [
      () => engine.start("main"),
      () => engine.signal(token, { value: { decision: "approve" }, via: "test" }),
      () => engine.cancel(asking.id),
      () => engine.resume(cutOff.id),
      () => engine.rerun(ended.id, "ask"),
      () => engine.pause({ reason: "All" }),
      () => engine.unpause("parent"),
      () => engine.giveFeedback(ended.id, { outcome: "correct" }),
      () => engine.openSession({ user: "ana", via: "token", seconds: 60 }),
    ])
      await expect(attempt()).rejects.toThrow("no_such_table");
    expect(await state()).toEqual(before);

    vi.restoreAllMocks();
    await engine.resume(cutOff.id, ANA);
    expect(await linesOf(engine, { actor: "ana" })).toEqual(["ana resume api"]);
  });

  test("outlives runs, and has a retention of its own", async () => {
    const service = await start({ config: { database: { audit_retention_days: 30 } } });
    service.pass(-31 * DAY);
    await service.engine.run("plain", {}, { user: "old" });
    service.pass(2 * DAY);
    await service.engine.run("plain", {}, { user: "new" });
    service.pass(29 * DAY);
    await service.engine.prune(new Date(8e12));
    expect(await linesOf(service.engine, { until: "30d" })).toEqual(["old start code"]);
    expect(await linesOf(service.engine, { since: "30d" })).toEqual(["new start code"]);
    await service.engine.startSchedules();
    await eventually(() => linesOf(service.engine)).toEqual(["new start code"]);
  });

  test("has each sign-in and sign-out, and a session ends for every process", async () => {
    const one = await start();
    const other = await startService(one.database, PIPELINES);
    const session = { user: "ana", via: "oidc", data: { groups: ["sre"] } };
    const [phone, laptop] = await Promise.all([1, 2].map(() => one.engine.openSession({ ...session, seconds: 60 })));
    for (const _ of [1, 2]) await other.engine.closeSession(phone);
    expect([await one.engine.getSession(phone), await other.engine.getSession(laptop)]).toEqual([undefined, session]);
    other.pass(120);
    expect(await other.engine.getSession(laptop)).toBeUndefined();
    expect((await linesOf(one.engine)).sort()).toEqual(["ana sign_in oidc", "ana sign_in oidc", "ana sign_out oidc"]);
  });

  test("keeps each person's feedback, and calibration follows what stands", async () => {
    const { engine } = await start();
    const { id } = await engine.run("plain");
    const accuracy = async () =>
      (await engine.getCalibration("plain"))[0]?.bins.find(({ count }) => count > 0)?.accuracy;
    await engine.giveFeedback(id, { outcome: "partial", user: "cy" });
    const marks = [
      ["ana", "incorrect"],
      ["ben", "correct"],
    ];
    for (const [user, outcome] of marks) await engine.giveFeedback(id, { step: "go", outcome, notes: user, user });
    const onStep = { step: "go", user: "ben", notes: "ben", others: [{ user: "ana", notes: "ana" }] };
    expect([await engine.getFeedback(id), await accuracy()]).toMatchObject([[{ user: "cy" }, onStep], 1]);
    expect(await engine.removeFeedback(id, { step: "go", user: "cy" })).toBe(false);
    for (const [own, left] of [
      [{ step: "go", user: "ben" }, 0],
      [{ step: "go", user: "ana" }, 0.5],
      [{ user: "cy" }, undefined],
    ])
      expect([await engine.removeFeedback(id, own), await accuracy()]).toEqual([true, left]);

    const users = ["a", "b", "c", "d"];
    await Promise.all(users.map((user) => engine.giveFeedback(id, { outcome: "correct", user })));
    const [{ user, others }] = await engine.getFeedback(id);
    expect([user, ...others.map((other) => other.user)].sort()).toEqual(users);
    await Promise.all(users.map((user) => engine.removeFeedback(id, { user })));
    expect([await engine.getFeedback(id), await accuracy()]).toEqual([[], undefined]);
  });
});

test("a write of a file is recorded with its diff, and so is its failure", async () => {
  const folder = tempDirectory();
  const { engine } = await startService(await BACKENDS[0].createDatabase(), [], {
    config: { pipeline_config_dir: folder },
  });
  const file = join(folder, "new.yaml");
  const text = (step) => `name: fresh\nsteps:\n  - {name: ${step}, executor: act}\n`;
  const comments = Array.from({ length: 2100 }, (_, n) => `# ${n}\n`).join("");
  for (const next of [text("a"), text("b"), text("b") + comments, null]) await engine.saveFile(file, next, ANA);
  const [deleted, long, updated, created] = await engine.listAudit({ action: "write" });
  expect([created, updated, deleted].map(({ pipeline, detail }) => `${pipeline} ${detail.change}`)).toEqual([
    "fresh created",
    "fresh updated",
    "fresh deleted",
  ]);
  expect(updated.detail.diff).toBe(
    "--- pipelines/new.yaml\n+++ pipelines/new.yaml\n@@ -1,3 +1,3 @@\n name: fresh\n steps:\n-  - {name: a, executor: act}\n+  - {name: b, executor: act}\n",
  );
  expect(long.detail.diff).toMatch(/@@ -1,3 \+1,2103 @@\n-name: fresh\n.*\n\+# 2099\n$/s);

  await engine.saveFile(join(folder, "file.yaml"), text("a"));
  const backend = await BACKENDS[0].createDatabase().then(({ open }) => open());
  const files = { put: () => Promise.reject(new Error("The database is away.")), list: async () => [], watch() {} };
  const shared = await startService({ open: () => ({ ...backend, files }) }, [], {
    config: { pipeline_config_dir: folder },
  });
  await expect(shared.engine.saveFile(join(folder, "file.yaml"), text("b"), ANA)).rejects.toThrow("away");
  expect(await linesOf(shared.engine)).toEqual(["ana write api", "ana write_failed api"]);
  expect(readFileSync(join(folder, "file.yaml"), "utf8")).toBe(text("a"));
});

test.skipIf(!INITDB)("a move to PostgreSQL keeps the log, beside the entries that are there", async () => {
  const [from, to] = await Promise.all(
    BACKENDS.map(async ({ createDatabase }) => startService(await createDatabase(), PIPELINES)),
  );
  await from.engine.run("plain", {}, ANA);
  await from.engine.close();
  await to.engine.recordAudit("reload", ANA);
  const copy = join(tempDirectory(), "copy");
  cpSync(dirname(from.database.url.replace("sqlite:///", "")), copy, { recursive: true });
  await copyFromSqlite(join(copy, "runs.db"), to.database.url);
  await to.engine.run("plain", {}, ANA);
  expect((await linesOf(to.engine)).sort()).toEqual(["ana reload api", "ana start api", "ana start api"]);
});
