import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { createEngine } from "@stepgate/engine";
import { GatewayExecutor } from "@stepgate/executor-gateway";
import { HumanExecutor } from "@stepgate/executor-human";
import { startHttpServer } from "@stepgate/test-support";
import { startGateway, TOKEN } from "@stepgate/test-support/fakes/gateway";
import { expect, onTestFinished, test, vi } from "vitest";
import { createServer, createTracer } from "../src/index.js";
import { ASK, open, PATIENCE, pipeline } from "./support/harness.js";

const CALLS_CHILD = { name: "call", executor: "pipeline", executor_config: { pipeline: "child" } };

test("metrics count production runs once, and show what is open", async () => {
  const fanOut = { fan_out: { name: "each", over: "{{ [1, 2] }}", executor: "echo" } };
  const { get, post, engine, startWaiting } = await open({
    config: { pricing: { models: [{ match: { model: "tiny" }, input_per_mtok: 1e6, output_per_mtok: 1e6 }] } },
    pipelines: [
      pipeline("p", [fanOut, CALLS_CHILD]),
      pipeline("child"),
      pipeline("asks", [ASK]),
      pipeline("draft", undefined, { stage: "testing" }),
    ],
  });
  await engine.waitForRun((await post("/webhook?source=generic", { pipeline: "p" })).body.run_id);
  await post("/webhook?source=generic", { pipeline: "none" });
  await engine.run("draft");
  await startWaiting("asks");
  const { id } = await startWaiting("asks");
  await engine.cancel(id);
  await engine.resume(id);

  const lines = async () => (await get("/metrics")).text.split("\n");
  await expect
    .poll(lines, PATIENCE)
    .toEqual(
      expect.arrayContaining([
        'stepgate_events_total{status="accepted"} 1',
        'stepgate_events_total{status="refused"} 1',
        'stepgate_runs_total{pipeline="p",status="completed"} 1',
        'stepgate_runs_total{pipeline="asks",status="cancelled"} 1',
        'stepgate_run_duration_seconds_count{pipeline="p"} 1',
        'stepgate_steps_total{pipeline="p",step="each/*",executor="echo",status="completed"} 2',
        'stepgate_tokens_total{pipeline="p",model="tiny",direction="input"} 14',
        'stepgate_cost_usd_total{pipeline="p",model="tiny"} 20',
        'stepgate_cost_usd_total{pipeline="child",model="tiny"} 10',
        'stepgate_runs_active{status="waiting"} 1',
        "stepgate_approvals_open 1",
        "stepgate_queue_depth 0",
      ]),
    );
  expect((await lines()).filter((line) => line.startsWith("stepgate_cost_usd_total"))).toHaveLength(2);
  expect((await lines()).join()).not.toContain("draft");
});

test("metrics count the notifications and approvals that were not delivered", async () => {
  const { url } = await startHttpServer((_, response) => response.writeHead(403).end());
  const slack = { bot_token: "xoxb-1", channel_id: "C1", api_url: url };
  const human = new HumanExecutor({
    notifications: { slack },
    human_approval: { ui_base_url: url, default: { channel: "msteams", msteams: { webhook_url: url } } },
  });
  const notifications = { completed: [1, 2].map((number) => ({ channel: "slack", template: `Done ${number}` })) };
  const engine = await createEngine({
    config: { database: { url: "sqlite::memory:" } },
    executors: [human],
    pipelines: [pipeline("p", [ASK], { notifications })],
    logger: SILENT_LOGGER,
  });
  const server = await createServer(engine, { logger: SILENT_LOGGER });
  onTestFinished(() => server.close().then(() => engine.close()));
  const counts = async () =>
    (await (await server.fetch(new Request("http://localhost/metrics"))).text()).match(/(?<=undelivered_total)\{.*/g);
  expect(await counts()).toEqual(['{kind="notification"} 0', '{kind="approval"} 0']);

  const { id } = await engine.start("p");
  await engine.waitForRun(id, { until: "waiting" });
  await engine.signal((await engine.listWaits())[0].token, { value: { decision: "approve" }, via: "test" });
  await engine.waitForRun(id);
  expect(await counts()).toEqual(['{kind="notification"} 2', '{kind="approval"} 1']);
});

test("one trace runs from the run's span, through a wait and a child, to the gateway's traceparent", async () => {
  const [collector, gateway] = [await startHttpServer((_, response) => response.end("{}")), await startGateway()];
  const agent = {
    name: "triage",
    executor: "gateway",
    executor_config: { agent: "sre-triage" },
    prompt_template: "Hi",
  };
  const { post, engine, service, startWaiting } = await open({
    listen: true,
    config: { observability: { otel: { enabled: true, endpoint: collector.url, service_name: "on-call" } } },
    executors: [new GatewayExecutor({ url: gateway.url, token: TOKEN })],
    pipelines: [pipeline("parent", [ASK, CALLS_CHILD]), pipeline("child", [agent])],
  });
  const { id, token } = await startWaiting("parent");
  await post(`/approvals/${token}/approve`);
  expect((await engine.waitForRun(id)).status).toBe("completed");
  await service.close();

  expect(collector.requests[0]).toMatchObject({ url: "/v1/traces", body: expect.stringContaining("on-call") });
  const spans = collector.requests
    .flatMap(({ body }) => JSON.parse(body).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
  const [, traceId, spanId] = gateway.requests.at(-1).params.traceparent.split("-");
  expect(new Set(spans.map((span) => span.traceId))).toEqual(new Set([traceId]));
  const upFrom = (wanted) =>
    spans.filter((span) => span.spanId === wanted).flatMap((span) => [span, ...upFrom(span.parentSpanId)]);
  const chain = upFrom(spanId);
  const names = ["invoke_agent sre-triage", "step triage", "run child", "step call", "run parent"];
  expect(chain.map(({ name }) => name)).toEqual(names);
  expect(chain.at(-1).parentSpanId).toBeUndefined();
  expect(chain[0].attributes).toContainEqual({ key: "gen_ai.usage.input_tokens", value: { intValue: 7 } });
});

test.each([
  [{}, "from-variable"],
  [{ service_name: "chosen" }, "chosen"],
])("traces take the OTEL variables, and are linked with the sender's (%j)", async (settings, name) => {
  vi.stubEnv("OTEL_SERVICE_NAME", "from-variable");
  vi.stubEnv("OTEL_RESOURCE_ATTRIBUTES", "service.name=weaker,team=on%20call");
  onTestFinished(() => void vi.unstubAllEnvs());
  const collector = await startHttpServer((_, response) => response.end("{}"));
  const { engine, service } = await open({
    listen: true,
    config: { observability: { otel: { enabled: true, endpoint: collector.url, ...settings } } },
    pipelines: [pipeline("p")],
  });
  const sender = { traceId: "ab".repeat(16), spanId: "cd".repeat(8) };
  const start = async (path, traceparent) => {
    const headers = { traceparent, "content-type": "application/json" };
    const reply = await fetch(service.url + path, { method: "POST", headers, body: '{"pipeline": "p"}' });
    return (await engine.waitForRun((await reply.json()).run_id)).id;
  };
  const header = `00-${sender.traceId}-${sender.spanId}-01`;
  const linked = [await start("/webhook?source=generic", header), await start("/pipelines/p/run", header)];
  const unsampled = await start("/pipelines/p/run", header.replace(/1$/, "0"));
  const invalid = await start("/pipelines/p/run", header.replaceAll("ab", "00"));
  await service.close();

  const batches = collector.requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
  const attributes = batches[0].resource.attributes.map(({ key, value }) => [key, value.stringValue]);
  expect(Object.fromEntries(attributes)).toMatchObject({ "service.name": name, team: "on call" });
  const spans = batches.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
  const spansOf = (id) =>
    Object.fromEntries(spans.filter((span) => JSON.stringify(span).includes(id)).map((span) => [span.name, span]));
  for (const { requested, "start run": theirs, "run p": run } of linked.map(spansOf)) {
    expect(requested).toMatchObject({ traceId: run.traceId, links: [sender] });
    const links = [{ traceId: run.traceId, spanId: requested.spanId }];
    expect(theirs).toMatchObject({ traceId: sender.traceId, parentSpanId: sender.spanId, links });
  }
  const namesOf = (id) => ["run p", "requested", "start run"].filter((span) => span in spansOf(id));
  expect([namesOf(unsampled), namesOf(invalid)]).toEqual([["run p", "requested"], ["run p"]]);
});

test("with an application's own SDK, a run keeps its trace across engines, and another run has another", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  onTestFinished(() => {
    trace.disable();
    context.disable();
  });
  const pipelines = [pipeline("asks", [ASK, { name: "act" }]), pipeline("p")];
  const first = await open({ pipelines, tracer: createTracer() });
  const { id, token } = await first.startWaiting("asks");
  await first.engine.close();
  const second = await open({ pipelines, tracer: createTracer(), directory: first.directory });
  await second.post(`/approvals/${token}/approve`);
  await second.engine.waitForRun(id);
  await second.engine.run("p");

  const runs = exporter.getFinishedSpans().filter(({ name }) => name.startsWith("run "));
  const [before, after, other] = runs.map((span) => span.spanContext().traceId);
  expect(runs.map(({ attributes }) => attributes["stepgate.status"])).toEqual(["waiting", "completed", "completed"]);
  expect([after === before, other === before]).toEqual([true, false]);
});
