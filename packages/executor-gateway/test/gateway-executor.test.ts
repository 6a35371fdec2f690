import { AsyncLocalStorage } from "node:async_hooks";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { checkConformance } from "@stepgate/core/testing";
import { startHttpServer } from "@stepgate/test-support";
import { FAULTS, PATIENTLY } from "@stepgate/test-support/fakes/frame-server";
import { startGateway, TOKEN } from "@stepgate/test-support/fakes/gateway";
import { describe, expect, it, onTestFinished } from "vitest";
import { GatewayExecutor } from "../src/index.js";
import { ask, executorFor } from "./support/gateway.js";

const { signal } = new AbortController();

it("passes the conformance kit", async () => {
  const { url } = await startGateway(({ message, answer }) => message === "slow" || answer(message));
  const executor_config = { agent: "sre-triage", session_key: "agent:sre-triage:{{ pipeline_run_id }}" };
  await checkConformance({
    create: () => new GatewayExecutor({ url, token: TOKEN }),
    step: { executor_config, prompt_template: "Run {{ pipeline_run_id }}" },
    slowStep: { executor_config, prompt_template: "slow" },
    failingStep: { executor_config: { agent: "nobody" } },
  });
});

describe("the request", () => {
  it("carries the overrides, and data as it is", async () => {
    const server = await startGateway();
    const config = { session_key: "agent:{{ agent }}:{{ step_name }}", thinking_level: "off", model: "a/b" };
    await ask(executorFor(server), '"{{ 7 * 7 }}" ${HOME}', config).done;
    expect(server.requests[1].params).toEqual({
      agentId: "sre-triage",
      sessionKey: "agent:sre-triage:triage",
      message: '"{{ 7 * 7 }}" ${HOME}',
      model: "a/b",
      thinkingLevel: "off",
    });
  });

  it("carries the active span", async () => {
    const storage = new AsyncLocalStorage();
    context.setGlobalContextManager({
      active: () => storage.getStore() ?? ROOT_CONTEXT,
      with: (active, action) => storage.run(active, action),
      disable: () => storage.disable(),
    });
    onTestFinished(() => context.disable());
    const server = await startGateway();
    const span = { traceId: "0af7651916cd43dd8448eb211c80319c", spanId: "b7ad6b7169203331", traceFlags: 1 };
    await context.with(trace.setSpanContext(ROOT_CONTEXT, span), () => ask(executorFor(server), "hello").done);
    expect(server.requests[1].params.traceparent).toBe(`00-${span.traceId}-${span.spanId}-01`);
  });
});

describe("the result", () => {
  it("counts the tokens of a reply that is cut off, and keeps its text", async () => {
    const server = await startGateway(({ finish }) => finish(['{"confidence": 1, "summary": "draft"}', '{"confi']));
    const { error, usage, report } = await ask(executorFor(server), "hello").done;
    expect(error).toMatchObject({
      code: "reply_cut_off",
      rawResponse: { text: expect.stringMatching(/draft.*confi$/s) },
    });
    expect([usage, report.model]).toEqual([{ input_tokens: 7, output_tokens: 3 }, "tiny"]);
  });

  it("refuses the answer of an aborted run", async () => {
    const server = await startGateway(({ answer }) => answer("half done", { meta: { aborted: true } }));
    expect((await ask(executorFor(server), "hello").done).error.message).toContain("aborted the run");
  });

  it("keeps unknown events, and adds those that were not streamed", async () => {
    const events = [
      { type: "novel", x: 1 },
      { type: "text", content: "late" },
    ];
    const server = await startGateway(({ reply, answer }) => {
      reply({ status: "trace_event", event: events[0] });
      answer("done", { trace: events });
    });
    expect((await ask(executorFor(server), "hello").done).trace).toEqual(events);
  });
});

describe("sockets", () => {
  it("gives 200 steps at once each their own answer, and leaves none open", async () => {
    const held = [];
    const server = await startGateway((run) => {
      if (held.push(run) === 200) for (const { answer, message } of held.reverse()) answer(message);
    });
    const executor = executorFor(server);
    const messages = Array.from({ length: 200 }, (_, index) => `step ${index}`);
    const results = await Promise.all(messages.map((message) => ask(executor, message).done));
    expect(results.map(({ output, error }) => output?.summary ?? error)).toEqual(messages);
    // Even the few that are kept for reuse go, with no call to close().
    await expect.poll(server.open, PATIENTLY).toBe(0);
  });

  it.each(Object.entries(FAULTS))("fails only the step that meets %s", async (_, { code, commit }) => {
    const held = [];
    const server = await startGateway((run) => {
      if (run.message === "beside") held.push(run);
      else if (run.message === "unlucky") commit(run.ws);
      else run.answer(run.message);
    });
    const executor = executorFor(server);
    const beside = ask(executor, "beside");
    await expect.poll(() => held.length, PATIENTLY).toBe(1);
    expect((await ask(executor, "unlucky").done).error.code).toBe(code);
    held[0].answer("fine");
    expect((await beside.done).output.summary).toBe("fine");
    expect((await ask(executor, "after").done).output.summary).toBe("after");
  });

  it("hangs up when the call's own time limit passes", async () => {
    const server = await startGateway(() => {});
    const { error } = await ask(executorFor(server), "hello", { timeout_seconds: 0.2 }).done;
    expect(error).toMatchObject({ code: "timeout", kind: "retryable" });
    await expect.poll(server.open, PATIENTLY).toBe(0);
  });

  it("replaces a socket that the gateway dropped between steps", async () => {
    const server = await startGateway(({ ws, message, answer }) => {
      answer(message);
      ws.close();
    });
    const executor = executorFor(server);
    for (const word of ["one", "two", "three"]) expect((await ask(executor, word).done).output.summary).toBe(word);
  });

  it("ends a running step on close()", async () => {
    const server = await startGateway(() => {});
    const executor = executorFor(server);
    const step = ask(executor, "hello");
    await expect.poll(() => server.requests.length, PATIENTLY).toBe(2);
    await executor.close();
    expect((await step.done).error.code).toBe("executor_closed");
    await expect.poll(server.open, PATIENTLY).toBe(0);
  });

  it("lets a process end without close(), while its socket is still open", async () => {
    let closeCode: number | undefined;
    const server = await startGateway(({ ws, answer }) => {
      ws.on("close", (code) => {
        closeCode = code;
      });
      answer("done");
    });
    const program = `
      import { runStep } from "@stepgate/core";
      import Gateway from "@stepgate/executor-gateway";
      const executor = new Gateway({ url: "${server.url}", token: "${TOKEN}" });
      for (const _ of [1, 2]) console.log((await runStep(executor, { executor_config: { agent: "sre-triage" } })).summary);`;
    const cwd = new URL("..", import.meta.url);
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], { cwd });
    expect(stdout).toBe("done\ndone\n");
    // 1000 would mean that the process lived on until the idle socket was closed.
    await expect.poll(() => closeCode, PATIENTLY).toBe(1006);
  });
});

describe("setup", () => {
  it("warns at load, and fails steps and the health check, when it is not configured", async () => {
    const executor = new GatewayExecutor();
    const message = expect.stringContaining("Set executors.gateway.url and executors.gateway.token");
    const { problems } = executor.describe({ executor_config: { agent: "a" } });
    expect(problems).toEqual([{ severity: "warning", path: [], message }]);
    expect((await ask(executor, "hello").done).error).toMatchObject({ kind: "permanent", message });
    expect(await executor.checkHealth(signal)).toEqual([{ status: "error", message }]);
  });

  it("fails the health check on a wrong token", async () => {
    const findings = await executorFor(await startGateway(), { token: "wrong" }).checkHealth(signal);
    expect(findings).toEqual([{ status: "error", message: expect.stringContaining("refused the token") }]);
  });

  it.each([
    [200, '{"agents": [{"name": "sre-triage"}]}', "ok", "Its agents: sre-triage."],
    [200, "<html>", "warning", "not the gateway's JSON. Check executors.gateway.rest_url"],
    [302, "", "warning", "HTTP 302"],
    [401, "", "warning", "executors.gateway.token"],
    [404, "", "warning", "HTTP 404"],
  ])("checks the REST side, which answers %s %s", async (code, body, status, text) => {
    const rest = await startHttpServer((_, response) => response.writeHead(code, { location: "/other" }).end(body));
    const findings = await executorFor(await startGateway(), { rest_url: `${rest.url}/` }).checkHealth(signal);
    expect(findings).toMatchObject([{ status: "ok" }, { status, message: expect.stringContaining(text) }]);
    expect(rest.requests.map(({ url }) => url)).toEqual(["/agents"]);
  });
});

const DRAFT = '{"confidence":0.95,"summary":"restart"}';

it.each([{ text: `<think>I could answer ${DRAFT}</think>` }, { text: DRAFT, isReasoning: true }])(
  "takes no verdict from the reasoning in %j",
  async (payload) => {
    const server = await startGateway(({ finish }) => finish([], { payloads: [payload, { text: "Do not restart." }] }));
    expect((await ask(executorFor(server), "Restart?").done).error?.code).toBe("reply_missing");
  },
);

it("gives an agent's soul when only its config fails, and the other way round", async () => {
  const rest = await startHttpServer(({ url }, response) => {
    response.statusCode = ["/agents/a/soul", "/agents/b/agent"].includes(url) ? 200 : 500;
    response.end('{"content": "text"}');
  });
  const executor = executorFor(await startGateway(), { rest_url: rest.url });
  const read = (name) => executor.getAgent(name, new AbortController().signal);
  const cause = expect.stringContaining("HTTP 500");
  expect(await read("a")).toEqual({ soul: "text", config: null, errors: { config: cause } });
  expect(await read("b")).toEqual({ soul: null, config: "text", errors: { soul: cause } });
  await expect(read("c")).rejects.toThrow("HTTP 500");
});

it("lists an agent's scoped tools beside its whole servers", async () => {
  const agents = [{ name: "a", tools: ["metrics", { files: ["read", "list"] }, { other: 1 }] }];
  const rest = await startHttpServer((_, response) => response.end(JSON.stringify({ agents })));
  const executor = executorFor(await startGateway(), { rest_url: rest.url });
  expect(await executor.listAgents(new AbortController().signal)).toEqual([
    { name: "a", tools: ["metrics", "files (read, list)", '{"other":1}'] },
  ]);
});
