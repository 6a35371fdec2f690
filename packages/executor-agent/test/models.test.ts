import { checkConformance } from "@stepgate/core/testing";
import { startHttpServer } from "@stepgate/test-support";
import { PROTOCOLS, startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { describe, expect, test, vi } from "vitest";
import { AgentExecutor } from "../src/index.js";
import { PATIENT, setUp } from "./helpers.js";

const ofType = (trace, type) => trace.filter((event) => event.type === type);

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("passes the conformance kit", async () => {
    const model = await startModelServer(({ userTexts: [prompt], results }) => {
      if (prompt === "slow") return { fault: "hang" };
      if (prompt === "fail") return { status: 400 };
      return results.length > 0 ? verdict() : { calls: [["glob", { pattern: "*" }]] };
    });
    await checkConformance({
      create: () => new AgentExecutor({ providers: { main: model.provider(protocol) }, default_model: "main/big" }),
      step: { prompt_template: "Look at {{ service }}", executor_config: { working_directory: "{{ folder }}" } },
      slowStep: { prompt_template: "slow" },
      failingStep: { prompt_template: "fail" },
      variables: { service: "api", folder: "/workspace" },
    });
  });

  test("waits out a rate limit for as long as it is told to, and prints nothing", async () => {
    const printed = (["log", "info", "warn", "error"] as const).map((level) => vi.spyOn(console, level));
    const limit = { status: 429, text: "Slow down", headers: { "retry-after": "0.05" } };
    const { run, trace } = await setUp([limit, { status: 529 }, verdict()], { protocol });
    expect(await run()).toMatchObject({ confidence: 0.9 });
    expect(ofType(trace, "llm_retry")).toMatchObject([
      { model: "main/big", attempt: 1, delay_seconds: 0.05, error: "main/big answered HTTP 429: Slow down." },
      { attempt: 2, delay_seconds: 0.02 },
    ]);
    expect(printed.flatMap((spy) => spy.mock.calls)).toEqual([]);
    vi.restoreAllMocks();
  });

  test.each([
    [
      { status: 429, headers: { "retry-after": "3600" } },
      1,
      { code: "rate_limited", kind: "retryable", retryAfterSeconds: 3600 },
    ],
    [{ status: 500 }, 3, { code: "provider_error", kind: "retryable" }],
    [
      { status: 400, text: "the name is too long" },
      1,
      { code: "provider_refused", kind: "permanent", message: expect.stringContaining("too long") },
    ],
    [
      { status: 429, code: "insufficient_quota", text: "insufficient_quota" },
      1,
      { code: "quota_exhausted", kind: "permanent" },
    ],
    [{ status: 404 }, 1, { kind: "permanent", message: expect.stringContaining("Check the model's name") }],
    [{ ...verdict(), stop: "refusal" }, 1, { code: "model_refused" }],
    [{ ...verdict(), fault: "end" }, 3, { code: "provider_error", kind: "retryable" }],
    [{ ...verdict(), fault: "drop" }, 3, { kind: "retryable" }],
    [{ ...verdict(), fault: "error" }, 3, { kind: "retryable", message: expect.stringContaining("Overloaded") }],
  ])("fails on %j", async (answer, requests, error) => {
    const { run, seen } = await setUp(() => answer, { protocol });
    await expect(run()).rejects.toMatchObject(error);
    expect(seen).toHaveLength(requests);
  });

  test("names the setting to mend for a wrong key, a closed port, a redirect and a page that is no API", async () => {
    const model = await startModelServer([]);
    const moved = await startHttpServer((_, response) =>
      response.writeHead(307, { location: `${model.url}/v1/messages` }).end(),
    );
    const page = await startHttpServer((_, response) => response.end("<html>Welcome</html>"));
    const closed = await startHttpServer();
    await new Promise((done) => closed.server.close(done));
    const failure = async (change) => {
      const providers = { main: { ...model.provider(protocol), ...change } };
      return (await setUp([], { settings: { providers } })).run().catch((error) => `${error.code}: ${error.message}`);
    };
    expect(await failure({ base_url: closed.url })).toMatch(/^unreachable: .*providers\.main\.base_url/);
    expect(await failure({ base_url: moved.url })).toMatch(/HTTP 307.*base_url/);
    expect(model.requests).toEqual([]);
    expect(await failure({ base_url: page.url })).toMatch(/^provider_error: /);
    expect(await failure({ api_key: "a-wrong-key" })).toMatch(
      /^unauthorized: .*provided: \*\*\*.*providers\.main\.api_key/,
    );
  });

  test("falls back to the other protocol in mid-turn, and repeats no tool call", async () => {
    const glob = { thinking: "Private thoughts", calls: [["glob", { pattern: "*" }]] };
    const { run, seen, trace, reports } = await setUp([glob, { status: 404 }, { calls: glob.calls }, verdict()], {
      protocol,
      agent: { model_fallbacks: ["other/small"] },
    });
    await run();
    expect(seen.map(({ model }) => model)).toEqual(["big", "big", "small", "small"]);
    expect(JSON.stringify(seen[2].body)).not.toContain("Private thoughts");
    expect(ofType(trace, "tool_call")).toHaveLength(2);
    expect(ofType(trace, "model_fallback")).toMatchObject([{ from_model: "main/big", to_model: "other/small" }]);
    const paid = reports.filter(({ usage }) => usage).map(({ provider, model }) => `${provider}/${model}`);
    expect(paid).toEqual(["main/big", "other/small", "other/small"]);
  });

  test("tells the model of each call that it got wrong", async () => {
    const calls = [
      ["bsah", {}],
      ["glob", '{"pattern": '],
      ["glob", "[1]"],
      ["glob", { patern: "*" }],
      ["bash", { command: "true" }],
      ["spawn_agent", { task: "x" }],
    ];
    const { run, seen, trace } = await setUp([{ calls }, verdict()], { protocol, agent: { tools: ["glob"] } });
    await run();
    expect(Object.keys(seen[0].tools)).toEqual(["glob"]);
    const expected = [
      'no tool "bsah"',
      "JSON object",
      "JSON object",
      "patern",
      'no tool "bash"',
      'no tool "spawn_agent"',
    ];
    expect(seen[1].results).toEqual(expected.map((text) => expect.stringContaining(text)));
    expect(trace.filter((event) => event.rewritten_input)).toEqual([]);
  });

  test("runs no call from an answer that ran into its token limit", async () => {
    const { run, seen } = await setUp([{ calls: [["bash", { command: "echo ran" }]], stop: "length" }, verdict()], {
      protocol,
    });
    await run();
    expect(seen[1].results).toEqual([expect.stringContaining("none of its calls was run")]);
  });

  test.each([
    ["prose", { text: "All is well." }, "reply_missing"],
    ["nothing", {}, "reply_missing"],
    ["broken JSON", { text: '{"confidence": 0.9, "summary": oops}' }, "reply_malformed"],
    ["a percentage", verdict(85), "bad_output"],
    ["a draft before the token limit", { text: `${verdict(1).text} But wait`, stop: "length" }, "reply_cut_off"],
  ])("asks once more, and only once, after %s", async (_, bad, code) => {
    const { run, seen } = await setUp([bad, verdict(0.7), bad, bad], { protocol, agent: { tools: [], max_steps: 1 } });
    expect(await run()).toMatchObject({ confidence: 0.7, raw_response: { usage: { input_tokens: 200 } } });
    expect(seen[1].userTexts[1]).toContain("could not be read");
    await expect(run()).rejects.toMatchObject({ code, kind: "retryable" });
  });

  test.each(["error", "abort", "insufficient_system_resource"])(
    "takes no verdict and runs no call from an answer that stopped with %s",
    async (stop) => {
      const draft = { text: `${verdict(1).text} But wait`, stop };
      const { run, trace } = await setUp([draft, { calls: [["glob", { pattern: "*" }]], stop }, verdict(0.2)], {
        protocol,
      });
      expect(await run()).toMatchObject({ confidence: 0.2 });
      expect(ofType(trace, "llm_retry")[0].error).toBe(`main/big broke off its answer: it stopped with "${stop}".`);
      expect(ofType(trace, "tool_call")).toEqual([]);
    },
  );

  test("stops on cancel, during an answer or a pause, and on its own timeout", async () => {
    const { run, seen, trace } = await setUp(
      () => (seen.length === 2 ? { status: 429, headers: { "retry-after": "59" } } : { fault: "hang" }),
      { protocol, agent: { model_fallbacks: ["other/small"] } },
    );
    for (const isUnderWay of [() => seen.length === 1, () => ofType(trace, "llm_retry").length === 1]) {
      const controller = new AbortController();
      const running = run({}, { signal: controller.signal });
      await expect.poll(isUnderWay, PATIENT).toBe(true);
      controller.abort();
      await expect(running).rejects.toMatchObject({ code: "cancelled" });
    }
    await expect(run({ timeout_seconds: 0.2 })).rejects.toMatchObject({ code: "timeout" });
    await expect.poll(() => seen.every(({ closed }) => closed), PATIENT).toBe(true);
    expect(ofType(trace, "model_fallback")).toEqual([]);
  });
});

test.each([
  ["main/claude-sonnet-4-6", "medium", { thinking: { type: "enabled", budget_tokens: 8192 } }],
  ["main/claude-opus-4-20250514", "xhigh", { thinking: { type: "enabled", budget_tokens: 30_000 } }],
  [
    "main/claude-opus-4-7",
    "minimal",
    { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: "low" } },
  ],
  ["main/anthropic/claude-sonnet-4.5", "low", { thinking: { type: "enabled", budget_tokens: 2048 } }],
  ["main/claude-haiku-4-5", "off", { thinking: { type: "disabled" } }],
  ["other/small", "high", { reasoning_effort: "high" }],
  ["other/small", "off", { reasoning_effort: "none" }],
])("sends %s the thinking level %s", async (model, thinking_level, sent) => {
  const { run, seen } = await setUp([verdict()], { agent: { thinking_level: "low" } });
  await run({ model, thinking_level });
  expect(seen[0].body).toMatchObject(sent);
});

test.each(["eos", "eos_token", "end_turn", "STOP"])("takes %s for the end of a whole answer", async (stop) => {
  const { run } = await setUp([{ ...verdict(), stop }], { protocol: "openai_chat" });
  expect(await run()).toMatchObject({ confidence: 0.9 });
});

test("a draft in an earlier message is not the reply", async () => {
  const draft = { ...verdict(1), calls: [["glob", { pattern: "*" }]] };
  const { run } = await setUp([draft, { text: "On second thoughts, no." }, { text: "No." }]);
  await expect(run()).rejects.toMatchObject({ code: "reply_missing" });
});

test("max_steps ends the step, and runs no tool whose result nobody would read", async () => {
  const { run, seen, trace, reports } = await setUp(() => ({ calls: [["glob", { pattern: "*" }]] }), {
    agent: { max_steps: 3 },
  });
  await expect(run()).rejects.toMatchObject({ code: "max_steps", kind: "permanent" });
  expect([seen.length, ofType(trace, "tool_call").length, reports.filter(({ usage }) => usage).length]).toEqual([
    3, 2, 3,
  ]);
});

test("subagents share the sandbox, and nest only to max_depth", async () => {
  const spawn = { calls: [["spawn_agent", { task: "Go deeper." }]] };
  const patch = "*** Begin Patch\n*** Add File: deep.txt\n+from below\n*** End Patch";
  const { run, seen, trace } = await setUp([
    spawn,
    spawn,
    { calls: [...spawn.calls, ["apply_patch", { patch }]] },
    { text: "Second." },
    { text: "First." },
    { calls: [["read_file", { path: "deep.txt" }]] },
    verdict(),
  ]);
  await run();
  expect(seen.slice(0, 3).map(({ tools }) => "spawn_agent" in tools)).toEqual([true, true, false]);
  expect(seen[1].system).not.toContain("confidence");
  expect(seen[3].results[0]).toContain('no tool "spawn_agent"');
  expect(seen[6].results).toEqual(["First.", expect.stringContaining("from below")]);
  expect(ofType(trace, "llm_call").map(({ depth }) => depth ?? 0)).toEqual([0, 1, 2, 2, 1, 0, 0]);
});

test("subagents cannot add to max_steps", async () => {
  const calls = [1, 2, 3].map(() => ["spawn_agent", { task: "More." }]);
  const { run, seen } = await setUp(() => ({ calls }), { agent: { max_steps: 5 } });
  await expect(run()).rejects.toMatchObject({ code: "max_steps" });
  expect(seen).toHaveLength(5);
});
