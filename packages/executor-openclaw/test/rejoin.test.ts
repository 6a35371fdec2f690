import { PATIENTLY } from "@stepgate/test-support/fakes/frame-server";
import { startOpenClaw } from "@stepgate/test-support/fakes/openclaw";
import { expect, it } from "vitest";
import { ask, executorFor, paramsOf } from "./support/openclaw.js";

// These rows and states have the shapes that OpenClaw 2026.9.6 gave around a kill -9.
const prompt = (key) => ({ role: "user", content: "hello", idempotencyKey: `${key}:user` });
const said = (text, stopReason = "stop") => ({
  role: "assistant",
  content: [{ type: "text", text }],
  usage: { input: 100, output: 20 },
  stopReason,
});
const answer = (summary, stopReason) => said(JSON.stringify({ confidence: 0.9, summary }), stopReason);
const RESTART_NOTE = { ...prompt("new-id"), provenance: { sourceTool: "main_session_restart_recovery" } };
const RUNNING = { status: "running", hasActiveRun: true };
const RESUMING = { ...RUNNING, abortedLastRun: true, activeRunIds: ["new-id"] };

/** A server that gives each state of the history in turn, and stays at the last. */
function startWithHistory(...states) {
  return startOpenClaw({ "chat.history": ({ reply }) => reply(states.length > 1 ? states.shift() : states[0]) });
}

/** Runs attempts of one step as an engine does: with a rising number, and one memory for `once`. */
function attemptsOn(server) {
  const executor = executorFor(server);
  const memory = new Map();
  const once = async (key, action) => memory.set(key, memory.get(key) ?? action()).get(key);
  return (attempt) => {
    const execute = (step, context) => executor.execute(step, { ...context, attempt, once });
    return ask({ name: "openclaw", configSchema: executor.configSchema, execute }, "a new run", {}, "key").done;
  };
}

it("follows a running turn to its end, with its whole trace", async () => {
  const toolCall = { type: "toolCall", name: "read", arguments: { path: "a" } };
  const early = [
    prompt("key-1"),
    { role: "assistant", content: [{ type: "text", text: "Reading." }] },
    { ...said("", "toolUse"), content: [toolCall] },
  ];
  const result = { role: "toolResult", toolName: "read", content: [{ type: "text", text: "b" }], isError: false };
  const server = await startWithHistory(
    { messages: early, sessionInfo: RUNNING },
    { messages: [...early, result, answer("ours"), prompt("next"), answer("theirs")], sessionInfo: RUNNING },
  );
  const { output, trace, usage } = await attemptsOn(server)(1);
  expect([output.summary, usage, paramsOf(server, "agent")]).toEqual([
    "ours",
    { input_tokens: 200, output_tokens: 40 },
    [],
  ]);
  expect(trace.slice(0, 5)).toEqual([
    { type: "llm_call", iteration: 1 },
    { type: "text", content: "Reading." },
    { type: "tool_call", name: "read", input: { path: "a" } },
    { type: "tool_result", name: "read", content: "b", is_error: false },
    { type: "llm_call", iteration: 2 },
  ]);
});

it.each([
  ["ran out of tokens", [answer("draft", "length")], "before it had answered"],
  ["failed", [said("HTTP 500", "error")], "HTTP 500"],
  ["is cut by the history", [said('{"confidence": 1, "summary": "draft"} but\n...(truncated)...')], "too long"],
])("fails on a turn that %s, and retries with a new key", async (_, rows, reason) => {
  const server = await startWithHistory({ messages: [prompt("key-1"), ...rows] });
  const attempt = attemptsOn(server);
  expect((await attempt(1)).error).toMatchObject({ kind: "retryable", message: expect.stringContaining(reason) });
  expect((await attempt(2)).output.summary).toBe("a new run");
  expect(paramsOf(server, "agent")).toMatchObject([{ idempotencyKey: "key-2" }]);
});

it.each([
  ["before any text", [], "key-1.1"],
  ["during a tool call", [answer("draft", "toolUse")], "key-1.1"],
  ["with its draft stored", [{ ...answer("draft"), openclawAbort: { aborted: true } }], "key-1.1"],
  ["before another turn", [prompt("next"), answer("theirs")], "key-1.1"],
  ["twice", [prompt("key-1.1")], "key-1.2"],
])("starts anew when a shutdown aborted the run %s", async (_, rows, idempotencyKey) => {
  const server = await startWithHistory({ messages: [prompt("key-1"), ...rows] });
  expect((await attemptsOn(server)(1)).output.summary).toBe("a new run");
  expect(paramsOf(server, "agent")).toMatchObject([{ idempotencyKey }]);
});

it("lets one retry take the run that OpenClaw resumed after a restart", async () => {
  const server = await startWithHistory(
    { messages: [prompt("key-1")], sessionInfo: RESUMING },
    { messages: [prompt("key-1"), RESTART_NOTE, answer("resumed")] },
  );
  const attempt = attemptsOn(server);
  // Attempt 2 found the gateway still down.
  expect((await attempt(3)).output).toMatchObject({ summary: "resumed", raw_response: { run_id: "new-id" } });
  expect((await attempt(4)).output.summary).toBe("a new run");
});

it("cancels a resumed run under its new id", async () => {
  const server = await startWithHistory({ messages: [prompt("key-1"), RESTART_NOTE], sessionInfo: RUNNING });
  const executor = executorFor(server);
  const step = ask(executor, "hello", {}, "key");
  await expect.poll(() => paramsOf(server, "chat.history").length, PATIENTLY).toBeGreaterThan(1);
  step.cancel();
  await executor.close();
  expect(paramsOf(server, "chat.abort")).toMatchObject([{ runId: "new-id" }]);
});

it("rejoins on protocol 3, where a repeat is accepted and gets no last frame", async () => {
  let ended = false;
  const agent = ({ reply, answer }) => (ended ? answer("stored") : reply({ status: "accepted", acceptedAt: 1 }));
  const wait = ({ reply }) => {
    ended = true;
    reply({ status: "ok", endedAt: 2 });
  };
  const server = await startOpenClaw({ agent, "agent.wait": wait }, { protocol: 3 });
  expect((await attemptsOn(server)(1)).output.summary).toBe("stored");
  expect(paramsOf(server, "agent")).toMatchObject([{ idempotencyKey: "key-1" }, { idempotencyKey: "key-1" }]);
});
