import { describe, expect, test } from "vitest";
import { asks, eventually, manualClock, pipeline, setUp } from "./support.js";

const triggered = (name, trigger, steps = ["a"], rest = {}) => pipeline(steps, { name, trigger, ...rest });
const alert = (name, severity, status = "firing", startsAt = "2026-01-01T00:00:00Z") => ({
  status,
  startsAt,
  fingerprint: name,
  labels: { alertname: name, severity },
  annotations: { summary: `${name} is ${status}` },
});
const group = (...alerts) => ({
  version: "4",
  status: alerts.some(({ status }) => status === "firing") ? "firing" : "resolved",
  groupKey: "g",
  commonLabels: { job: "db" },
  alerts,
});
const post = (engine, payload, options) => engine.submit(payload, { source: "alertmanager", ...options });

describe("matching", () => {
  test.each([
    [{ code: 500 }, true],
    [{ code: { gte: 500, lt: 600 }, severity: { in: ["critical"] } }, true],
    [{ code: { gt: 500 } }, false],
    [{ summary: { regex: "(?i)^disk" }, source: "generic", event: "deploy", team: "ops" }, true],
    [{ absent: { ne: "x" } }, false],
    [{ constructor: { not_in: ["x"] } }, false],
    [{ service: { lt: 5 } }, false],
  ])("%j: %s", async (match, matches) => {
    const { engine } = await setUp([triggered("first", { match }), triggered("rest", {}), pipeline(["a"])]);
    const [result] = await engine.submit(
      {
        summary: "Disk full",
        severity: "critical",
        event: "deploy",
        labels: { code: 500, service: "db" },
        team: "spoofed",
      },
      { team: "ops" },
    );
    expect(result).toMatchObject({ status: "accepted", pipeline: matches ? "first" : "rest" });
  });

  test("a named pipeline wins, one in testing is skipped, and no match is an error", async () => {
    const { engine } = await setUp([
      triggered("draft", { match: { source: "x" } }, ["a"], { stage: "testing" }),
      pipeline(["a"]),
    ]);
    expect(await engine.submit({ source: "x", pipeline: "main" })).toMatchObject([
      { status: "accepted", pipeline: "main" },
    ]);
    expect(await engine.submit({ source: "x" })).toMatchObject([{ status: "skipped_testing" }]);
    expect(await engine.submit({ source: "x" }, { allowTesting: true })).toMatchObject([{ status: "accepted" }]);
    await expect(engine.submit({})).rejects.toMatchObject({ code: "no_pipeline" });
  });

  test.each([
    [[], {}, "must be a mapping"],
    [{ labels: { a: {} } }, {}, 'labels.a: "a" must be text'],
    [{ alerts: [] }, { source: "alertmanager" }, "alerts"],
    [{}, { source: "pager" }, 'Unknown source "pager"'],
    [{ data: JSON.parse(`${'{"a":'.repeat(70)}1${"}".repeat(70)}`) }, {}, "limits.nesting_depth"],
    [{ summary: "x".repeat(5 * 2 ** 20) }, {}, "limits.body_bytes"],
  ])("bad payload %# names its cause", async (payload, options, message) => {
    const { engine } = await setUp(triggered("any", {}));
    await expect(engine.submit(payload, options)).rejects.toMatchObject({
      code: "bad_event",
      message: expect.stringContaining(message),
    });
  });
});

describe("Alertmanager", () => {
  test("a firing warning is chosen before a resolved critical alert", async () => {
    const { engine } = await setUp(pipeline(["a"]));
    const run = await engine.run(
      "main",
      group(alert("old", "critical", "resolved"), alert("info", "info"), alert("new", "warning")),
      { source: "alertmanager" },
    );
    expect(run.normalised_context).toMatchObject({
      summary: "new is firing",
      severity: "warning",
      fingerprint: "new:firing",
      metadata: { alert_count: 3, status: "firing" },
    });
  });

  test("each starts a run for each firing alert, and common_labels one for the group", async () => {
    const { engine } = await setUp(triggered("any", {}));
    const payload = group(alert("a", "info"), alert("b", "info"), alert("c", "info", "resolved"));
    expect((await post(engine, payload, { strategy: "each" })).map(({ status }) => status)).toEqual([
      "accepted",
      "accepted",
      "ignored",
    ]);
    const [{ run_id }] = await post(engine, payload, { strategy: "common_labels" });
    expect((await engine.getRun(run_id)).normalised_context).toMatchObject({
      labels: { job: "db" },
      fingerprint: "g:firing",
    });
  });

  test("one alert posted 20 times at once to two engines makes one run", async () => {
    const one = await setUp(triggered("any", {}));
    const two = await setUp(triggered("any", {}), { directory: one.directory });
    const results = (
      await Promise.all(
        Array.from({ length: 20 }, (_, index) => post([one, two][index % 2].engine, group(alert("a", "info")))),
      )
    ).flat();
    const runs = await one.engine.listRuns();
    expect([
      runs.length,
      new Set(results.map(({ run_id }) => run_id)),
      results.filter(({ status }) => status === "accepted").length,
    ]).toEqual([1, new Set([runs[0].id]), 1]);
  });

  test.each([
    [undefined, "deduplicated"],
    [{ window_seconds: 60 }, "accepted"],
  ])("a repeat hours later, with the window %j, is %s; a new episode runs", async (dedup, status) => {
    const clock = manualClock();
    const { engine } = await setUp(triggered("any", { dedup }), { clock });
    const settle = async (payload) => {
      const [result] = await post(engine, payload);
      await engine.waitForRun(result.run_id);
      clock.advance(4 * 3600);
      return result.status;
    };
    const repeat = group(alert("a", "info"));
    expect([
      await settle(repeat),
      await settle(repeat),
      await settle(group(alert("a", "info", "firing", "2026-02-02T00:00:00Z"))),
    ]).toEqual(["accepted", status, "accepted"]);
  });

  test("an alert that fires and resolves gives one remediation", async () => {
    const { engine } = await setUp(triggered("any", {}));
    await post(engine, group(alert("a", "info")));
    expect([await post(engine, group(alert("a", "info", "resolved"))), (await engine.listRuns()).length]).toMatchObject(
      [[{ status: "ignored" }], 1],
    );
  });

  test("on_resolved: cancel withdraws that alert's run wherever it stands in the group, for its own team only", async () => {
    const { engine, asking } = await setUp(triggered("any", { on_resolved: "cancel" }, [asks("approve")]));
    const [{ run_id }] = await post(engine, group(alert("a", "critical")), { team: "ops" });
    await engine.waitForRun(run_id, { until: "waiting" });
    expect(await post(engine, group(alert("a", "critical", "resolved")), { team: "other" })).toMatchObject([
      { status: "ignored" },
    ]);
    expect(
      await post(engine, group(alert("b", "info"), alert("a", "critical", "resolved")), { team: "ops" }),
    ).toMatchObject([{ status: "accepted" }, { status: "cancelled", run_id }]);
    await eventually(() => asking.closed).toEqual(["approve:cancelled"]);
    expect(await post(engine, group(alert("a", "critical")), { team: "ops" })).toMatchObject([{ status: "accepted" }]);
  });
});

test("a start by name is a duplicate by the caller's key, and a once key holds even after a cancel", async () => {
  const { engine } = await setUp(pipeline([asks("a")]));
  const duplicates = async (...args) => [
    (await engine.start("main", ...args)).duplicate,
    (await engine.start("main", ...args)).duplicate,
  ];
  expect(await duplicates({ idempotency_key: "k" })).toEqual([false, true]);
  expect(await duplicates(group(alert("a", "info")), { source: "alertmanager" })).toEqual([false, false]);
  await engine.cancel((await engine.start("main", {}, { onceKey: "slot" })).id);
  expect(await duplicates({}, { onceKey: "slot" })).toEqual([true, true]);
});
