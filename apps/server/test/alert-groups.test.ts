import { describe, expect, test } from "vitest";
import { alertmanagerProgram, startAlertmanager } from "./support/alertmanager.js";
import { ASK, AUTH, open, PATIENCE, pipeline } from "./support/harness.js";

const ALERTS = "/webhook?source=alertmanager";
const EACH = `${ALERTS}&strategy=each`;

const alert = (host, labels, status = "firing") => ({
  status,
  labels: { alertname: "Down", severity: "warning", host, ...labels },
  annotations: { summary: host },
  startsAt: "2026-01-01T00:00:00Z",
  fingerprint: host,
});
const group = (...alerts) => ({ version: "4", groupKey: "group", alerts });
const restart = (more, steps) =>
  pipeline("restart", steps, { trigger: { match: { host: { regex: "^db" } } }, ...more });
const KEYED = { concurrency_key: "{{ 10 // (labels.shards | default(1) | int) }}" };
const BAD_KEY = { shards: "0" };

const hosts = async (engine) => (await engine.listRuns()).map((run) => run.normalised_context.labels.host).reverse();
const outcomes = ({ body }) => (body.results ?? [body]).map(({ summary, status }) => `${summary} ${status}`);

describe("the default strategy", () => {
  test.skipIf(!alertmanagerProgram)("runs for each alert that joins a real Alertmanager's group", async () => {
    const { url, engine } = await open({ listen: true, config: { auth: AUTH }, pipelines: [restart()] });
    const alertmanager = await startAlertmanager(url + ALERTS, "team-secret");
    const down = (host, severity) => ({ labels: { alertname: "Down", host, severity } });
    const started = () => expect.poll(() => hosts(engine), PATIENCE);

    await alertmanager.fire(down("db-1", "warning"));
    await started().toEqual(["db-1"]);
    await alertmanager.fire(down("db-2", "warning"));
    await started().toEqual(["db-1", "db-2"]);
    await alertmanager.fire(down("web-1", "critical"), down("db-3", "info"));
    await started().toEqual(["db-1", "db-2", "db-3"]);
  });

  test("starts one run for a notification, for the most severe alert that can have one", async () => {
    const draft = pipeline("draft", undefined, { stage: "testing", trigger: { match: { host: "cache" } } });
    const { post } = await open({ pipelines: [restart(), draft] });
    const critical = { severity: "critical" };
    const payload = group(
      alert("db-1", { severity: "info" }),
      alert("web", critical),
      alert("cache", critical),
      alert("db-2"),
    );
    for (const expected of ["db-2 accepted", "db-1 accepted", "db-2 deduplicated"])
      expect(outcomes(await post(ALERTS, payload))).toEqual([expected]);
    expect((await post(ALERTS, group(alert("web"), alert("mail")))).status).toBe(422);
  });

  test("passes over an alert that is refused, and says so", async () => {
    const { post } = await open({ pipelines: [restart(KEYED)] });
    const reply = await post(ALERTS, group(alert("db-1", BAD_KEY), alert("db-2"), alert("db-3")));
    expect(outcomes(reply)).toEqual(["db-2 accepted", "db-1 refused"]);
  });

  test("runs for a resolved alert beside a duplicate, if the trigger asks for that", async () => {
    const { post } = await open({ pipelines: [restart({ trigger: { on_resolved: "run" } })] });
    await post(ALERTS, group(alert("db-1")));
    expect(outcomes(await post(ALERTS, group(alert("db-1"), alert("db-2", {}, "resolved"))))).toEqual([
      "db-2 accepted",
    ]);
  });
});

describe("the strategy each", () => {
  test("gives each alert its own outcome, and logs and counts the one that is refused", async () => {
    const { post, get, logged, engine } = await open({ pipelines: [restart(KEYED)] });
    const reply = await post(EACH, group(...[1, 2, 3, 4, 5].map((n) => alert(`db-${n}`, n === 2 && BAD_KEY))));
    expect(reply).toMatchObject({ status: 202, body: { status: "accepted" } });
    expect(reply.body.results[1]).toMatchObject({
      status: "refused",
      pipeline: "restart",
      reason: expect.stringContaining("concurrency_key"),
    });
    expect(await hosts(engine)).toEqual(["db-1", "db-3", "db-4", "db-5"]);
    expect(logged).toContainEqual(expect.stringMatching(/refused: The concurrency_key of "restart"/));
    expect((await get("/metrics")).text).toContain('stepgate_events_total{status="refused"} 1');
  });

  test("is refused as a whole if nothing comes of any alert", async () => {
    const { post } = await open({ pipelines: [restart(KEYED)] });
    expect(await post(EACH, group(alert("web"), alert("db-1", BAD_KEY)))).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining("concurrency_key") },
    });
  });

  test("makes the sender try again at a full queue, and then runs only what is left", async () => {
    const { post, echo, engine } = await open({
      config: { concurrency: { max_runs: 1, max_queued: 1 } },
      pipelines: [restart({}, [{ name: "say", executor_config: { hold: true } }])],
    });
    const payload = group(alert("db-1"), alert("db-2"), alert("db-3"));
    expect((await post(EACH, payload)).status).toBe(503);
    echo.release();
    for (const { id } of await engine.listRuns()) await engine.waitForRun(id);
    expect(outcomes(await post(EACH, payload))).toEqual(["db-1 deduplicated", "db-2 deduplicated", "db-3 accepted"]);
  });
});

test.each([ALERTS, EACH])("at %s a full queue does not keep a resolved alert's run alive", async (path) => {
  const { post, engine } = await open({
    config: { concurrency: { max_queued: 1 } },
    pipelines: [restart({ trigger: { on_resolved: "cancel" }, concurrency_key: "one" }, [ASK])],
  });
  await post(path, group(alert("db-1")));
  const queued = await post(path, group(alert("db-2")));
  await post(path, group(alert("db-3"), alert("db-2", {}, "resolved")));
  expect((await engine.getRun(queued.body.run_id)).status).toBe("cancelled");
});

test("alerts that Alertmanager left out are logged and counted, whatever becomes of the rest", async () => {
  const { post, get, logged } = await open({ pipelines: [restart()] });
  const count = async () => /^stepgate_alerts_truncated_total (\d+)/m.exec((await get("/metrics")).text)?.[1];
  expect(await count()).toBe("0");
  for (const [path, host, truncatedAlerts, status] of [
    [ALERTS, "db-1", 0, 202],
    [ALERTS, "db-1", "many", 202],
    [EACH, "db-1", 1, 202],
    [ALERTS, "web", 2, 422],
    ["/pipelines/restart/run?source=alertmanager", "db-1", 4, 202],
  ])
    expect((await post(path, { ...group(alert(host)), truncatedAlerts })).status).toBe(status);
  expect(await count()).toBe("7");
  expect(logged.flatMap((line) => /left (\d+) .*max_alerts/.exec(line)?.[1] ?? [])).toEqual(["1", "2", "4"]);
});

describe("a team that names a pipeline", () => {
  const auth = { ...AUTH, teams: [...AUTH.teams, { name: "search", token: "search-secret" }] };
  const NAMED = { pipeline: "payments-only" };
  const serve = (match = { team: "payments", severity: "critical" }) =>
    open({
      config: { auth },
      pipelines: [pipeline("payments-only", undefined, { trigger: { match, on_resolved: "run" } }), restart()],
    });

  test.each([
    ["/webhook?source=generic", { ...NAMED, team: "payments", labels: { team: "payments" } }],
    [ALERTS, group(alert("a", NAMED))],
    [ALERTS, group(alert("a", NAMED, "resolved"))],
    [`${EACH}&allow_testing=true`, group(alert("a", NAMED), alert("b", NAMED))],
    [`${ALERTS}&strategy=common_labels`, { ...group(alert("a", NAMED)), commonLabels: NAMED }],
    ["/pipelines/payments-only/run", {}],
  ])("of another team gets 403 at %s (%#)", async (path, body) => {
    const { post, engine } = await serve();
    expect([(await post(path, body, "search")).status, await engine.listRuns()]).toEqual([403, []]);
  });

  test("of another team in one alert still gets a run for the next", async () => {
    const { post } = await serve();
    expect(outcomes(await post(EACH, group(alert("a", NAMED), alert("db-1")), "search"))).toEqual([
      "a refused",
      "db-1 accepted",
    ]);
  });

  test.each([
    [undefined, "team", 202],
    [undefined, "admin", 202],
    [undefined, "plain", 202],
    [{ severity: "critical" }, "search", 202],
    [{ team: { in: ["payments", "search"] } }, "search", 202],
    [{ team: { ne: "search" } }, "search", 403],
    [{ team: { regex: "^pay" } }, "search", 403],
  ])("whose match is %j, with the token %s, gets %i", async (match, as, status) => {
    const { post } = await serve(match);
    expect((await post("/webhook?source=generic", NAMED, as)).status).toBe(status);
  });
});
