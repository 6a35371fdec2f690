import { checkConformance } from "@stepgate/core/testing";
import { FAULTS, PATIENTLY } from "@stepgate/test-support/fakes/frame-server";
import { settingsFor, startOpenClaw } from "@stepgate/test-support/fakes/openclaw";
import { describe, expect, it } from "vitest";
import { OpenClawExecutor } from "../src/index.js";
import { ask, executorFor, paramsOf } from "./support/openclaw.js";

const { signal } = new AbortController();

/** A server whose runs stay open, with a step that has reached it. */
async function startHeldStep(methods = {}, options = {}) {
  const held = [];
  const agent = (run) => {
    held.push(run);
    if (!options.unanswered) run.accept();
    if (held.length > 1) options.beside(run);
  };
  const server = await startOpenClaw({ agent, ...methods }, options);
  const executor = executorFor(server);
  const step = ask(executor, "hello", {}, "key");
  await expect.poll(() => held.length, PATIENTLY).toBe(1);
  return { server, executor, step, run: held[0], aborts: () => paramsOf(server, "chat.abort").length };
}

it("passes the conformance kit", async () => {
  const server = await startOpenClaw({
    agent: ({ params: { message }, accept, answer }) => {
      accept();
      if (message !== "slow") answer(message, { aborted: message === "fail" });
    },
  });
  const settings = settingsFor(server);
  const executor_config = { agent: "main", session_key: "agent:main:{{ pipeline_run_id }}" };
  await checkConformance({
    create: () => new OpenClawExecutor(settings),
    step: { executor_config, prompt_template: "Run {{ pipeline_run_id }}" },
    slowStep: { executor_config, prompt_template: "slow" },
    failingStep: { executor_config, prompt_template: "fail" },
  });
});

it("gives 200 steps at once each their own answer, and leaves no socket open", async () => {
  const held = [];
  const server = await startOpenClaw({
    agent: (run) => {
      run.accept();
      if (held.push(run) === 200) for (const { answer, params } of held.reverse()) answer(params.message);
    },
  });
  const executor = executorFor(server);
  const messages = Array.from({ length: 200 }, (_, index) => `step ${index}`);
  const results = await Promise.all(messages.map((message) => ask(executor, message).done));
  expect(results.map(({ output, error }) => output?.summary ?? error)).toEqual(messages);
  await expect.poll(server.open, PATIENTLY).toBe(0);
});

it.each(Object.entries(FAULTS))("fails only the step that meets %s, and stops its run", async (_, { code, commit }) => {
  const { server, executor, step, run } = await startHeldStep({}, { beside: (other) => commit(other.ws) });
  expect((await ask(executor, "unlucky", {}, "other").done).error.code).toBe(code);
  expect(paramsOf(server, "chat.abort")).toMatchObject([{ runId: "other-1" }]);
  run.answer("fine");
  expect((await step.done).output.summary).toBe("fine");
  await expect.poll(server.open, PATIENTLY).toBe(0);
});

it("takes no verdict from a run that ended at its token limit", async () => {
  const { step, run } = await startHeldStep();
  run.answer("a draft", { stopReason: "length" });
  expect((await step.done).error).toMatchObject({
    code: "agent_failed",
    message: expect.stringContaining("token limit"),
  });
});

describe("the trace and the count", () => {
  it("leave out other runs, cut long results, and include cached tokens", async () => {
    const { step, run } = await startHeldStep();
    run.emit("tool", { phase: "start", name: "not ours" }, "another run");
    run.emit("thinking", { text: "Hm" });
    run.emit("thinking", { text: "Hmm." });
    run.emit("tool", { phase: "result", name: "read", result: "x".repeat(3001), isError: true });
    run.answer("done", { agentMeta: { usage: { input: 1, cacheRead: 10, cacheWrite: 100, output: 5 } } });
    const { trace, usage } = await step.done;
    expect(usage).toEqual({ input_tokens: 111, output_tokens: 5 });
    expect(trace).toEqual([
      { type: "thinking", content: "Hmm." },
      { type: "tool_result", name: "read", content: `${"x".repeat(3000)}… [truncated]`, is_error: true },
    ]);
  });

  it("keep what was streamed before a failure", async () => {
    const { step, run } = await startHeldStep();
    run.emit("lifecycle", { phase: "model", provider: "local", model: "m1" });
    run.emit("assistant", { text: "So far" });
    run.emit("usage", { outputTokens: 20 });
    run.ws.close();
    const { trace, usage, report } = await step.done;
    expect([trace.at(-1).content, usage.output_tokens, report.model]).toEqual(["So far", 20, "m1"]);
  });
});

describe("stopping a run", () => {
  it("waits until the run has started, and tries again when OpenClaw asks for it", async () => {
    const order = [];
    const abort = ({ reply, refuse }) =>
      order.push("abort") < 3 ? refuse({ message: "session changed; retry the request" }) : reply({ aborted: true });
    const { executor, step, run } = await startHeldStep({ "chat.abort": abort }, { unanswered: true });
    step.cancel();
    // A ping comes back after anything that the client sent on hearing of the cancel.
    run.ws.once("pong", () => {
      order.push("accept");
      run.accept();
    });
    run.ws.ping();
    await executor.close();
    expect([order, step.warnings]).toEqual([["accept", "abort", "abort"], []]);
  });

  it("happens when the call's own time limit passes", async () => {
    const server = await startOpenClaw({ agent: ({ accept }) => accept() });
    const { error } = await ask(executorFor(server), "hello", { timeout_seconds: 1.5 }).done;
    expect(error.code).toBe("timeout");
    // On a slow machine the limit may pass before there is a run.
    const started = paramsOf(server, "agent").map(({ idempotencyKey, timeout }) => [idempotencyKey, timeout]);
    expect(paramsOf(server, "chat.abort").map(({ runId }) => [runId, 2])).toEqual(started);
  });

  it("does not hold up close() for good, and warns that the run may go on", async () => {
    const { executor, step } = await startHeldStep({ "chat.abort": () => {} });
    step.cancel();
    await executor.close();
    expect(step.warnings).toEqual([expect.stringMatching(/Could not stop run key-1 .*no answer.* up to 1200 s/)]);
  });

  it("warns when an old release does not abort", async () => {
    const methods = { "chat.abort": ({ reply }) => reply({ aborted: false }) };
    const { executor, step } = await startHeldStep(methods, { protocol: 3 });
    step.cancel();
    await executor.close();
    expect(step.warnings).toEqual([expect.stringContaining("this release cannot abort it")]);
  });

  it("does not happen on close() alone, so that the next process can rejoin", async () => {
    const { executor, step, aborts } = await startHeldStep();
    await executor.close();
    expect([(await step.done).error.code, aborts()]).toEqual(["executor_closed", 0]);
  });
});

it("fails a protocol 3 run that has the status ok after a provider's error", async () => {
  const { step, run } = await startHeldStep({}, { protocol: 3 });
  run.answer("a draft", { stopReason: "error" });
  expect((await step.done).error.code).toBe("agent_failed");
});

it("says why an agent's soul cannot be read, and still gives its config", async () => {
  const server = await startOpenClaw({
    "agents.list": ({ reply }) => reply({ agents: [{ id: "main" }] }),
    "agents.files.get": ({ refuse }) => refuse({ code: "UNAVAILABLE", message: "The disk is gone" }),
  });
  expect(await executorFor(server).getAgent("main", signal)).toEqual({
    soul: null,
    config: expect.stringContaining("main"),
    errors: { soul: expect.stringContaining("The disk is gone") },
  });
});

it("lists agents, reads one, and reports its health", async () => {
  const main = { id: "main", model: { primary: "local/m1", fallbacks: ["local/m2"] } };
  const server = await startOpenClaw({
    "agents.list": ({ reply }) => reply({ agents: [main] }),
    "agents.files.get": ({ reply }) => reply({ file: { content: "Be brief." } }),
  });
  const executor = executorFor(server);
  expect(await executor.listAgents(signal)).toEqual([
    { name: "main", model: "local/m1", model_fallbacks: ["local/m2"] },
  ]);
  expect(await executor.getAgent("main", signal)).toEqual({ soul: "Be brief.", config: JSON.stringify(main, null, 2) });
  expect(await executor.getAgent("nobody", signal)).toBeUndefined();
  expect(await executor.checkHealth(signal)).toEqual([
    { status: "ok", message: `OpenClaw 0.fake (protocol 4) at ${server.url} accepts this device. Its agents: main.` },
  ]);
  await server.stop();
  expect(await executor.checkHealth(signal)).toEqual([
    { status: "error", message: expect.stringContaining("Nothing is listening") },
  ]);
});

const DRAFT = '{"confidence":0.95,"summary":"restart"}';
const NO = { type: "text", text: "Do not restart." };

it.each([{ text: `<think>I could answer ${DRAFT}</think>` }, { text: DRAFT, isReasoning: true }])(
  "takes no verdict from the reasoning in %j",
  async (payload) => {
    const server = await startOpenClaw({
      agent: ({ accept, reply }) => {
        accept();
        reply({ status: "ok", result: { payloads: [payload, NO] } });
      },
    });
    expect((await ask(executorFor(server), "Restart?").done).error?.code).toBe("reply_missing");
  },
);

it("takes no verdict from a reasoning block of a turn that it rejoins", async () => {
  const messages = [
    { role: "user", content: "Restart?", idempotencyKey: "key-1:user" },
    { role: "assistant", content: [{ type: "reasoning", text: DRAFT }, NO], stopReason: "stop" },
  ];
  const server = await startOpenClaw({ "chat.history": ({ reply }) => reply({ messages }) });
  expect((await ask(executorFor(server), "Restart?", {}, "key").done).error?.code).toBe("reply_missing");
});
