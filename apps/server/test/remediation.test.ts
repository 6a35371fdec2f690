import { WaitExecutor } from "@stepgate/executor-wait";
import { expect, test } from "vitest";
import { ASK, AUTH, open, PATIENCE, pipeline } from "./support/harness.js";

const echo = (name, more = {}) => ({ name, executor: "echo", ...more });

test("a pause accepts events and holds their runs, until it is lifted", async () => {
  const { post, get, engine } = await open({ config: { auth: AUTH }, pipelines: [pipeline("p")] });
  const refused = [{}, { reason: " " }, { reason: "Why", seconds: 0 }, { reason: "Why", pipline: "p" }];
  for (const body of refused) expect((await post("/pause", body, "admin")).status).toBe(422);
  expect((await post("/pause", { reason: "Why", pipeline: "q" }, "admin")).status).toBe(404);

  const { pause } = (await post("/pause", { pipeline: "p", reason: "Migration", seconds: 600 }, "admin")).body;
  expect(pause).toMatchObject({ pipeline: "p", reason: "Migration", paused_by: "the-admin" });
  const { run_id } = (await post("/webhook?source=generic", { pipeline: "p" }, "team")).body;
  expect((await engine.waitForRun(run_id, { until: "waiting" })).steps).toEqual([]);
  expect((await get("/pauses", "viewer")).body).toEqual({ pauses: [pause] });
  expect((await get("/metrics", "viewer")).text).toContain(
    'paused{pipeline="(all)"} 0\nstepgate_paused{pipeline="p"} 1',
  );

  for (const [path, body] of [
    ["/unpause", { pipline: "p" }],
    ["/unpause", { name: "p" }],
    ["/unpause?pipeline=p"],
    ["/pause", { reason: "Failover", for: "2h" }],
    ["/pipelines/p/start", { labels: { service: "cart" } }],
  ])
    expect(await post(path, body, "admin")).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining("Unknown key") },
    });
  expect((await post("/unpause", undefined, "admin")).body).toEqual({ lifted: null, pauses: [pause] });
  expect((await post("/unpause", { pipeline: "p" }, "admin")).body).toEqual({ lifted: pause, pauses: [] });
  expect((await engine.waitForRun(run_id)).status).toBe("completed");
  expect((await get("/metrics", "viewer")).text).not.toContain('paused{pipeline="p"}');
});

test("only a forced cancel stops a cleanup, and the verdict stands", async () => {
  const { post, startWaiting } = await open({ pipelines: [pipeline("p", undefined, { finally: [ASK] })] });
  const { id } = await startWaiting("p");
  const plain = await post(`/runs/${id}/cancel`);
  expect([plain.status, plain.body.detail]).toEqual([409, expect.stringContaining("will end as completed")]);
  const forced = await post(`/runs/${id}/cancel`, { force: true });
  expect([forced.status, forced.body.status, forced.body.cleanup]).toEqual([200, "completed", "skipped"]);
  expect((await post(`/runs/${id}/cancel`, { force: true })).status).toBe(409);
});

test("a run with a finally counts once, and so do a guard's refusal and a failed cleanup", async () => {
  const notifications = { cancelled: { channel: "log", template: "Cancelled" } };
  const { get, post, engine, startWaiting } = await open({
    config: { guards: { once: { rate_limit: { max: 1, window_seconds: 3600 } } } },
    pipelines: [
      pipeline("p", [echo("act", { guards: ["once"] })], {
        finally: [echo("unlock", { when: "run_status != 'completed'", executor_config: { confidence: 0 } })],
      }),
      pipeline("q", [ASK], { finally: [echo("unlock")], notifications }),
    ],
  });
  const counts = async () => (await get("/metrics")).text.match(/(?<=^stepgate_)(runs_total|guard_|cleanups_).*/gm);
  expect(await counts()).toContain('cleanups_failed_total{pipeline="p"} 0');
  await engine.run("p");
  await engine.run("p");
  const { id } = await startWaiting("q");
  expect((await post(`/runs/${id}/cancel`)).status).toBe(200);
  await engine.waitForRun(id);
  await expect
    .poll(counts, PATIENCE)
    .toEqual([
      'runs_total{pipeline="p",status="completed"} 1',
      'runs_total{pipeline="p",status="escalated"} 1',
      'runs_total{pipeline="q",status="cancelled"} 1',
      'guard_refusals_total{pipeline="p"} 1',
      'guard_refusals_total{pipeline="q"} 0',
      'cleanups_failed_total{pipeline="p"} 1',
      'cleanups_failed_total{pipeline="q"} 0',
    ]);
});

test("an event that a run waits for is delivered, and one that also starts a run is accepted", async () => {
  const listen = { name: "listen", executor: "wait", executor_config: { event: { match: { severity: "ok" } } } };
  const { post, get, startWaiting } = await open({
    executors: [new WaitExecutor()],
    pipelines: [pipeline("p", [listen]), pipeline("other")],
  });
  const { id } = await startWaiting("p");
  const reply = await post("/webhook?source=generic", { severity: "ok" });
  expect([reply.status, reply.body]).toMatchObject([202, { status: "delivered", run_id: id, pipeline: "p" }]);
  await startWaiting("p");
  const both = (await post("/webhook?source=generic", { severity: "ok", pipeline: "other" })).body;
  expect(both).toMatchObject({ status: "accepted", results: [{ pipeline: "other" }, { status: "delivered" }] });
  expect((await get("/metrics")).text).toContain('events_total{status="delivered"} 2');
});
