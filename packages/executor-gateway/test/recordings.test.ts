import { readdirSync, readFileSync } from "node:fs";
import { startHttpServer } from "@stepgate/test-support";
import { PATIENTLY, readRecording, startReplay } from "@stepgate/test-support/fakes/frame-server";
import { TOKEN } from "@stepgate/test-support/fakes/gateway";
import { expect, it } from "vitest";
import { ask, executorFor } from "./support/gateway.js";

const FIXTURES = new URL("./fixtures/", import.meta.url);
const SUMMARY = "Error rate is 7.2% since the last deploy";

/** Replays a recording, less the requests that a good client never makes. */
async function replay(file, { without = [], settings } = {}) {
  const entries = readRecording(file)[0].filter(({ frame }) => !without.includes(frame.id));
  const server = await startReplay([entries]);
  const withoutId = ({ id, ...request }) => request;
  const recorded = entries.filter(({ dir }) => dir === "out").map(({ frame }) => withoutId(frame));
  return {
    server,
    executor: executorFor(server, settings),
    recordedTrace: entries.flatMap(({ frame }) => frame.payload?.event ?? []),
    expectSameRequests: () => expect(server.requests.map(withoutId)).toEqual(recorded),
  };
}

/** Makes the one recorded call, and checks that the requests and the trace are exactly the recorded ones. */
async function replayCall(file, message, config, options) {
  const { executor, recordedTrace, expectSameRequests } = await replay(file, options);
  const seen = await ask(executor, message, config).done;
  expectSameRequests();
  expect(seen.trace).toEqual(recordedTrace);
  return seen;
}

const SCENARIOS = {
  async "good-tool-call.jsonl"(file) {
    const { output, report, usage } = await replayCall(file, "Assess this alert: checkout-api error rate is high");
    expect(output).toMatchObject({ confidence: 0.9, summary: SUMMARY, next_step_context: "Consider a rollback" });
    expect(output.raw_response).toMatchObject({ run_id: "5a03d251-604a-48cb-9842-354b2f344ca2", duration_ms: 124 });
    expect(report).toEqual({ agent: "sre-triage", agentVersion: "cbe8f4aa154a", provider: "ollama", model: "tiny" });
    expect(usage).toEqual({ input_tokens: 240, output_tokens: 60 });
  },

  async "trace-truncation.jsonl"(file) {
    const { trace } = await replayCall(file, "checkout-api", { trace_max_chars: 12 });
    expect(trace[3].content).toBe("checkout-api… [truncated]");
  },

  async "model-fallback.jsonl"(file) {
    const { report } = await replayCall(file, "hello", { agent: "with-fallback" });
    expect(report).toMatchObject({ model: "tiny", agentVersion: "c905915172ca" });
  },

  async "provider-error.jsonl"(file) {
    const { error, report } = await replayCall(file, "hello", { model: "ollama/broken" });
    expect(error).toMatchObject({ kind: "retryable", message: expect.stringContaining("model overloaded") });
    expect(report).toEqual({ agent: "sre-triage", provider: "ollama", model: "broken" });
  },

  async "provider-error-404.jsonl"(file) {
    const { error } = await replayCall(file, "hello", { model: "ollama/missing" });
    expect(error).toMatchObject({ code: "agent_failed", kind: "permanent" });
  },

  async "unknown-agent.jsonl"(file) {
    const { error } = await replayCall(file, "hello", { agent: "nobody" });
    expect(error).toMatchObject({ kind: "permanent", message: expect.stringMatching(/no agent "nobody".*doctor/) });
  },

  async "bad-token.jsonl"(file) {
    const { error } = await replayCall(
      file,
      "hello",
      {},
      { without: ["r1", "c2"], settings: { token: "wrong-token" } },
    );
    expect(error).toMatchObject({ kind: "permanent", message: expect.stringContaining("executors.gateway.token") });
  },

  async "bad-session-key.jsonl"(file) {
    const { executor, server } = await replay(file);
    const { error } = await ask(executor, "hello", { session_key: "pipeline:{{ pipeline_run_id }}:triage" }).done;
    expect(error.message).toMatch(/must start with "agent:sre-triage:", but it is "pipeline:run-1:triage"/);
    expect(server.connections).toBe(0);
    // Should the gateway's rule ever differ from this one, its own refusal is passed on.
    expect((await ask(executor, "hello").done).error).toMatchObject({
      kind: "permanent",
      message: expect.stringContaining("sessionKey must start with"),
    });
  },

  async "sequential.jsonl"(file) {
    const { executor, server, expectSameRequests } = await replay(file);
    expect((await ask(executor, "hello").done).output.summary).toBe(SUMMARY);
    expect((await ask(executor, "hello").done).output.summary).toBe(SUMMARY);
    expect(server.connections).toBe(1);
    expectSameRequests();
  },

  async "concurrent-second-dropped.jsonl"(file) {
    const entries = readRecording(file)[0].filter(({ frame }) => frame.id !== "r2");
    const server = await startReplay([entries, entries]);
    const executor = executorFor(server);
    const both = await Promise.all([ask(executor, "@@SLEEP 1@@").done, ask(executor, "hello").done]);
    expect(both.map(({ output }) => output.summary)).toEqual([SUMMARY, SUMMARY]);
    expect(server.connections).toBe(2);
  },

  async "cancel-by-close.jsonl"(file) {
    const { executor, server, expectSameRequests } = await replay(file);
    const step = ask(executor, "@@SLEEP 5@@");
    await expect.poll(() => step.trace, PATIENTLY).toEqual([{ type: "llm_call", iteration: 1 }]);
    step.cancel();
    await expect.poll(server.open, PATIENTLY).toBe(0);
    expectSameRequests();
  },

  async "cancel-method-ignored.jsonl"(file) {
    // The replay pauses where the recorded client asked to cancel, which did nothing. This one hangs up instead.
    const { executor, server } = await replay(file);
    const step = ask(executor, "@@SLEEP 1@@");
    await expect.poll(() => server.requests.length, PATIENTLY).toBe(2);
    step.cancel();
    await executor.close();
    await expect.poll(server.open, PATIENTLY).toBe(0);
    expect(server.requests.map(({ method }) => method)).toEqual(["connect", "agent"]);
  },

  async "rest.json"(file) {
    const routes = JSON.parse(readFileSync(file, "utf8"));
    const server = await startHttpServer(({ method, url }, response) => {
      const { status, body } = routes[`${method} ${url}`] ?? routes["GET /agents/nobody/soul"];
      response.writeHead(status).end(JSON.stringify(body));
    });
    const executor = executorFor({ url: `${server.url.replace("http", "ws")}/rpc` });
    const { signal } = new AbortController();
    expect(await executor.listAgents(signal)).toEqual([
      { name: "sre-triage", model: "ollama/tiny", model_fallbacks: [], tools: ["metrics"] },
      { name: "with-fallback", model: "ollama/broken", model_fallbacks: ["ollama/tiny"], tools: [] },
    ]);
    expect(await executor.getAgent("sre-triage", signal)).toEqual({
      soul: "You triage alerts. Reply with JSON only.\n",
      config: routes["GET /agents/sre-triage"].body.agent_yaml,
    });
    for (const name of ["nobody", "..", "../health?"]) expect(await executor.getAgent(name, signal)).toBeUndefined();
    for (const { url, headers } of server.requests) {
      expect([url.startsWith("/agents"), headers.authorization]).toEqual([true, `Bearer ${TOKEN}`]);
    }
  },
};

it.each(readdirSync(FIXTURES))("follows %s", async (name) => {
  expect(Object.keys(SCENARIOS), "Every recording needs a scenario").toContain(name);
  await SCENARIOS[name](new URL(name, FIXTURES));
});
