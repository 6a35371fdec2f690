import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { PATIENTLY, readRecording, startReplay } from "@stepgate/test-support/fakes/frame-server";
import { FIXTURES, startOpenClaw } from "@stepgate/test-support/fakes/openclaw";
import { expect, it } from "vitest";
import { connectParams } from "../src/connect-params.js";
import { ask, executorFor, paramsOf, playing } from "./support/openclaw.js";

const { signal } = new AbortController();
const replyText = (summary) => `Done.\n\`\`\`json\n{"confidence":0.9,"summary":"${summary}"}\n\`\`\``;

/** Runs a step against recorded frames, with the key that `playing` puts into them. */
async function runAgainst(methods, config = {}, options = {}) {
  const server = await startOpenClaw(methods, options);
  return { server, ...(await ask(executorFor(server), "prompt", config, "key").done) };
}

/** Connects once for each recorded connection. A connection that signs in is then cut, as its recording ends there. */
async function connectThrough(connections) {
  const server = await startReplay(connections);
  const executor = executorFor(server);
  const errors = [];
  for (const _ of connections) errors.push(await executor.listAgents(signal).catch((error) => error));
  const tokens = paramsOf(server, "connect").map(({ auth }) => auth.token);
  return { errors, tokens, signedIn: paramsOf(server, "agents.list").length };
}

const recordedTokens = (connections) => connections.map((entries) => entries[1].frame.params.auth.token);

const SCENARIOS = {
  async "handshake.jsonl"(connections) {
    const seed = createHash("sha256").update("throwaway-a").digest();
    for (const [challenge, { frame }] of connections) {
      const { auth, scopes, client } = frame.params;
      const made = await connectParams({ seed, token: auth.token }, scopes, challenge.frame.payload, "linux");
      expect(made).toEqual({ ...frame.params, client: { ...client, version: expect.any(String) } });
    }
    expect(await connectThrough(connections)).toMatchObject({ tokens: recordedTokens(connections), signedIn: 2 });
  },

  async "pairing.jsonl"(connections) {
    const { errors, ...rest } = await connectThrough(connections);
    expect(errors[0]).toMatchObject({ code: "pairing_required", kind: "permanent" });
    expect(errors[0].message).toContain("`openclaw devices approve bb35a70d-20ed-489d-be55-b0c3f9d1fe84`");
    expect(rest).toEqual({ tokens: recordedTokens(connections), signedIn: 2 });
  },

  async "connect-errors.jsonl"(connections) {
    const { errors } = await connectThrough(connections);
    expect(errors.map(({ code, message }) => `${code}: ${message}`)).toEqual(
      [
        /^protocol_mismatch: .*It speaks protocol 4/,
        /^pairing_required: .*identity changed.*approve e5c4ba4e/,
        /^unauthorized: .*signature invalid/,
        /^unauthorized: .*signature expired/,
        /^unauthorized: .*nonce mismatch/,
        /^unauthorized: .*identity mismatch/,
        /^refused: .*\/client\/id/,
        /^missing_scope: .*operator\.admin/,
        /^unauthorized: .*Set executors\.openclaw\.token/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(new Set(errors.map(({ kind }) => kind))).toEqual(new Set(["permanent"]));
  },

  async "agent-ok.jsonl"([entries]) {
    const { server, output, trace, report, usage } = await runAgainst({ agent: playing(entries, "j4r3-ok", "r2") });
    const sessionKey = "agent:main:pipeline:run-1:triage";
    expect(paramsOf(server, "agent")).toEqual([
      { agentId: "main", sessionKey, message: "prompt", idempotencyKey: "key-1", timeout: 1200 },
    ]);
    expect(paramsOf(server, "connect")[0].scopes).toEqual(entries[1].frame.params.scopes);
    expect(output).toMatchObject({ confidence: 0.9, summary: "CASE_OK", raw_response: { text: replyText("CASE_OK") } });
    expect(trace).toEqual([
      { type: "llm_call", iteration: 1 },
      { type: "text", content: replyText("CASE_OK") },
    ]);
    expect(report).toEqual({ agent: "main", provider: "local", model: "m1" });
    expect(usage).toEqual({ input_tokens: 100, output_tokens: 20 });
  },

  async "agent-tool.jsonl"([entries]) {
    const config = { model: "local/m2", thinking_level: "low" };
    const { server, trace, usage } = await runAgainst({ agent: playing(entries, "j4r3-tool", "r2") }, config);
    expect(paramsOf(server, "connect")[0].scopes).toEqual(entries[1].frame.params.scopes);
    expect(paramsOf(server, "agent")).toMatchObject([{ model: "local/m2", thinking: "low" }]);
    expect(trace).toEqual([
      { type: "llm_call", iteration: 1 },
      { type: "text", content: 'Reading first. {"draft":true}' },
      { type: "tool_call", name: "read", input: { path: "note.txt" } },
      { type: "tool_result", name: "read", content: "hello from note\n", is_error: false },
      { type: "llm_call", iteration: 2 },
      { type: "text", content: replyText("CASE_TOOL") },
    ]);
    expect(usage).toEqual({ input_tokens: 200, output_tokens: 40 });
  },

  async "agent-errors.jsonl"(connections) {
    const outcomes = [];
    for (const entries of connections) {
      for (const { frame } of entries.filter(({ frame }) => frame.method === "agent")) {
        const agent = playing(entries, frame.params.idempotencyKey ?? "no key", frame.id);
        const { server, output, error, usage } = await runAgainst({ agent }, { agent: frame.params.agentId });
        outcomes.push(`${output?.summary ?? `${error.kind} ${error.code}`} ${usage.input_tokens}: ${error?.message}`);
        expect(paramsOf(server, "chat.abort")).toEqual([]);
      }
    }
    expect(outcomes).toEqual(
      [
        /^permanent missing_scope 0: .*operator\.admin/,
        /^permanent unknown_agent 0: .*"nope"/,
        /^permanent refused 0: .*belongs to "other"/,
        /^CASE_OK 100/,
        /^permanent refused 0: .*idempotencyKey/,
        /^permanent refused 0: .*traceparent/,
        /^permanent agent_failed 0: .*Invalid thinking level/,
        /^permanent agent_failed 0: .*not supported for local\/m1/,
        /^permanent agent_failed 0: .*provider rejected/,
        /^permanent agent_failed 0: .*provider rejected/,
        /^retryable agent_failed 200: .*couldn't generate/,
        /^retryable agent_failed 200: .*couldn't generate/,
        /^retryable timeout 0: .*raise timeout_seconds/,
        /^permanent missing_scope 0: .*operator\.write/,
        /^CASE_OK 100/,
        /^permanent agent_failed 0: .*HTTP 401/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  },

  async "abort.jsonl"([entries]) {
    const play = (id) => playing(entries, "kwvb-ab", id);
    // The second recorded abort came when the run had already ended, which is no reason to warn.
    for (const abort of [play("r3"), play("r4")]) {
      const server = await startOpenClaw({ agent: play("r2"), "chat.abort": abort });
      const executor = executorFor(server);
      const step = ask(executor, "prompt", { session_key: "agent:main:ab" }, "key");
      await expect.poll(() => paramsOf(server, "agent").length, PATIENTLY).toBe(1);
      step.cancel();
      await executor.close();
      expect(paramsOf(server, "chat.abort")).toEqual([{ sessionKey: "agent:main:ab", runId: "key-1" }]);
      expect(step.warnings).toEqual([]);
    }
    const { payload } = entries.findLast(({ frame }) => frame.id === "r2").frame;
    const abortedBy = (someoneElse) => (run) => {
      if (someoneElse) run.accept();
      return run.params.idempotencyKey === "key-1" ? run.reply(payload) : run.answer("started anew");
    };
    expect((await runAgainst({ agent: abortedBy(true) })).error.message).toContain("aborted on OpenClaw");
    // With no "accepted" before it, this is the stored end of a run that a shutdown aborted.
    expect((await runAgainst({ agent: abortedBy(false) })).output.summary).toBe("started anew");
  },

  async "idempotency.jsonl"([, entries]) {
    const play = (...ids) => playing(entries, "kwvb-dup", ...ids);
    const running = await runAgainst({ agent: play("r2", "r5", "r6"), "agent.wait": play("r3", "r4") });
    expect(running.server.requests.map(({ method }) => method).join(" ")).toBe(
      "connect chat.history agent agent.wait agent.wait agent agent.wait agent",
    );
    const ended = await runAgainst({ "chat.history": play("r8") });
    expect(paramsOf(ended.server, "agent")).toEqual([]);
    for (const { output, usage } of [running, ended]) {
      expect([output.summary, usage]).toEqual(["CASE_SLOW6_DUP", { input_tokens: 100, output_tokens: 20 }]);
    }
  },

  async "key-after-restart.jsonl"([entries]) {
    const [history, agent] = ["r3", "r4"].map((id) => playing(entries, "kwvb-m0", id));
    const found = await runAgainst({ "chat.history": history, agent });
    expect(paramsOf(found.server, "agent")).toEqual([]);
    // The turn can also reach the history between the look and the call.
    let looks = 0;
    const late = await runAgainst({ agent, "chat.history": (call) => (looks++ ? history(call) : call.reply({})) });
    for (const { output, usage, report, trace } of [found, late]) {
      expect([output.summary, report.model, trace.at(-1).type]).toEqual(["CASE_SLOW4_M0", "m1", "text"]);
      expect(usage).toEqual({ input_tokens: 100, output_tokens: 20 });
    }
  },

  async "v2026.4.11-protocol3.jsonl"([refused, entries]) {
    const { errors, signedIn } = await connectThrough([refused, entries]);
    expect([errors[0].message, signedIn]).toEqual([expect.stringContaining("It speaks protocol 3"), 1]);
    const methods = { agent: playing(entries, "mftd-tool", "r2") };
    const { output, trace, usage, report } = await runAgainst(methods, { model: "local/m2" }, { protocol: 3 });
    expect([output.summary, output.fields, report.model]).toEqual(["CASE_TOOL", {}, "m2"]);
    expect(trace.map(({ type }) => type)).toEqual(["llm_call", "text", "tool_call", "tool_result", "text"]);
    expect(usage).toEqual({ input_tokens: 200, output_tokens: 40 });
  },
};

it.each(readdirSync(FIXTURES))("follows %s", async (name) => {
  expect(Object.keys(SCENARIOS), "Every recording needs a scenario").toContain(name);
  await SCENARIOS[name](readRecording(new URL(name, FIXTURES)));
});
