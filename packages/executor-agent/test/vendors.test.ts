import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { startHttpServer } from "@stepgate/test-support";
import { KEY, PROTOCOLS, startModelServer } from "@stepgate/test-support/fakes/model-server";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findHealth } from "../src/health.js";
import { LOOK, talk, talkTo } from "./model-calls.js";

const THINK = { ...LOOK, thinking: "Let me look." };
const DONE = { text: "Done." };
const IMAGE = { text: "A picture.", image: { data: "AAAA", mediaType: "image/png" } };
const HIGH = { thinkingLevel: "high" };
const VENDORS = [
  ["anthropic", "claude-opus-5-5", "plain"],
  ["openai", "gpt-5.4", "plain"],
  ["google", "gemini-3-pro", "plain"],
  ["openai_chat", "gemini-3-flash", "gemini"],
  ["openai_chat", "google/gemini-3-pro", "openrouter"],
  ["openai_chat", "gpt-oss-120b", "cerebras"],
  ["openai_chat", "deepseek-v4", "deepseek"],
  ["openai_chat", "qwen3", "ollama"],
];

afterEach(() => vi.unstubAllEnvs());

describe.each(VENDORS)("%s with %s", (protocol, model, flavour) => {
  test("holds a conversation with thinking, several calls at once and an image, and is never refused", async () => {
    const both = { ...THINK, text: "Twice.", calls: [...LOOK.calls, ["look", { path: "b" }]] };
    const { ask, history, seen } = await talk(protocol, model, [THINK, both, DONE, DONE], { flavour });
    const first = await ask(HIGH);
    expect(first.thinking).toBe(flavour === "gemini" ? "" : THINK.thinking);
    expect(JSON.stringify(first).split('"path"')).toHaveLength(2);
    expect(JSON.parse(JSON.stringify(first))).toStrictEqual(first);
    await ask(HIGH, [{ text: "One." }, IMAGE]);
    history.push({ kind: "user", text: "Also this." }, { kind: "user", text: "And this." });
    await ask(HIGH);
    expect(JSON.stringify(seen[1].body)).toMatch(
      flavour === "gemini" || protocol === "google" ? "signed:look" : THINK.thinking,
    );
    expect(seen[2]).toMatchObject({ results: ["Seen.", "One.", "A picture."], images: ["AAAA"] });
    expect(seen[2].userTexts.slice(-2)).toEqual(["Also this.", "And this."]);
    await ask({ tools: [], history: [{ kind: "user", text: "Sum up." }] });
  });

  test("takes over from each of the others in mid-turn, without their thinking or signatures", async () => {
    const history = [{ kind: "user", text: "Do it." }];
    for (const [otherProtocol, other, otherFlavour] of VENDORS.filter(([, name]) => name !== model)) {
      const before = await talk(otherProtocol, other, [THINK], { flavour: otherFlavour });
      await before.ask(HIGH);
      history.push(before.history[1]);
    }
    const { ask, seen } = await talk(protocol, model, [DONE], { flavour, mayRefuse: true });
    expect(await ask({ history })).toMatchObject(DONE);
    expect(seen[0].results).toHaveLength(VENDORS.length - 1);
    expect(JSON.stringify(seen[0].body)).not.toMatch(/Let me look|signed:|sealed:/);
  });

  test.skipIf(flavour === "ollama")(
    "says that an overflow is one, and gives the server's reason for a refusal",
    async () => {
      const { ask } = await talk(protocol, model, [{ status: 400, text: "No such colour" }], {
        flavour,
        contextWindow: 1024,
      });
      await expect(ask()).rejects.toThrow(/HTTP 400: (Provider returned error: )?No such colour\.$/);
      await expect(ask({ system: "word ".repeat(1000) })).rejects.toMatchObject({
        code: "context_overflow",
        kind: "permanent",
        message: expect.stringContaining("Set executors.agent.providers.main.context_window"),
      });
    },
  );
});

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("counts cached tokens as a part of the input", async () => {
    const { ask, usages } = await talk(protocol, "big", [
      { ...DONE, cache: { read: 70, write: 10 } },
      { ...DONE, cache: {} },
    ]);
    for (const _ of [1, 2]) await ask({ history: [{ kind: "user", text: "Hello." }] });
    const plain = { input_tokens: 100, output_tokens: 20 };
    expect(usages).toStrictEqual([
      { ...plain, cache_read_tokens: 70, ...(protocol !== "google" && { cache_write_tokens: 10 }) },
      plain,
    ]);
  });

  test("takes no key or address from the process's variables, and doctor checks the key", async () => {
    const [model, elsewhere] = [await startModelServer([]), await startHttpServer()];
    for (const name of ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"])
      vi.stubEnv(name, KEY);
    for (const name of ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"]) vi.stubEnv(name, elsewhere.url);
    const keyless = { ...model.provider(protocol), api_key: undefined };
    await expect(talkTo(keyless).ask()).rejects.toMatchObject({ code: "unauthorized" });
    expect(JSON.stringify([model.requests, elsewhere.requests])).not.toContain(KEY);
    const providers = { good: model.provider(protocol), keyless };
    expect(await findHealth({ providers }, { list: () => [] }, new AbortController().signal)).toMatchObject([
      { status: "ok" },
      { status: "error", message: expect.stringMatching(/Incorrect API key.*keyless\.api_key/) },
    ]);
  });
});

test.each([
  [
    "openai",
    "gpt-5.4",
    undefined,
    { store: false, include: ["reasoning.encrypted_content"], tools: [{ strict: false }] },
  ],
  ["openai", "my-deployment", "xhigh", { reasoning: { effort: "xhigh", summary: "auto" } }],
  ["openai", "gpt-5.4", "off", { reasoning: { effort: "none" } }],
  ["google", "gemini-3-pro", "xhigh", { generationConfig: { thinkingConfig: { thinkingLevel: "high" } } }],
  ["google", "gemini-2.5-flash", "xhigh", { generationConfig: { thinkingConfig: { thinkingBudget: 24_576 } } }],
  ["google", "gemini-2.5-pro", "off", { generationConfig: { thinkingConfig: { thinkingBudget: 128 } } }],
])("%s sends %s the thinking level %s", async (protocol, model, thinkingLevel, sent) => {
  const { ask, seen } = await talk(protocol, model, [DONE]);
  await ask({ thinkingLevel });
  expect(seen[0].body).toMatchObject(sent);
});

describe("a server that refuses the usual form", () => {
  test.each([
    ["openai_chat", "gpt-5.4", "openai", { maxOutputTokens: 50, thinkingLevel: "off" }, "max_completion_tokens"],
    ["openai_chat", "glm", "cerebras_gateway", {}, "'reasoning_content' is unsupported"],
    ["openai", "gpt-4.1", "plain", HIGH, "Encrypted content"],
  ])("%s: %s is refused once, and then asked in its own way", async (protocol, model, flavour, change, refusal) => {
    const { ask, refusals } = await talk(protocol, model, () => THINK, { flavour, mayRefuse: true });
    for (const _ of [1, 2, 3]) await ask(change);
    expect(refusals).toEqual([expect.stringContaining(refusal)]);
  });

  test.each([undefined, "high", "off"])(
    "Claude goes on after the system prompt or an old result changes, at level %s",
    async (thinkingLevel) => {
      const { ask, history, refusals } = await talk("anthropic", "claude-sonnet-5-5", () => THINK, { mayRefuse: true });
      for (const _ of [1, 2]) await ask({ thinkingLevel });
      expect(refusals).toEqual([]);
      history[1].outputs = [{ text: "Cut." }];
      await ask({ thinkingLevel });
      await ask({ thinkingLevel, system: "Help elsewhere." });
      expect(refusals).toEqual([expect.stringContaining("bound to a different conversation")]);
    },
  );

  test("OpenAI is asked for no summary if the organization may have none, and not asked for ever", async () => {
    const refusal = { status: 400, text: "Your organization must be verified to generate reasoning summaries." };
    const { ask, seen } = await talk("openai", "o3", () => refusal);
    await expect(ask(HIGH)).rejects.toMatchObject({ code: "provider_refused" });
    expect(seen.map(({ body }) => body.reasoning)).toEqual([{ effort: "high", summary: "auto" }, { effort: "high" }]);
  });

  test("OpenAI's refusal of tools on Chat Completions names the protocol to use", async () => {
    const { ask } = await talk("openai_chat", "gpt-5.6", [], { flavour: "openai", mayRefuse: true });
    await expect(ask()).rejects.toThrow("Set protocol: openai in executors.agent.providers.main.");
  });
});

test("an answer that fills Claude's context is an overflow, and is paid for", async () => {
  const { ask, usages } = await talk("anthropic", "big", [{ ...DONE, stop: "model_context_window_exceeded" }]);
  await expect(ask()).rejects.toMatchObject({ code: "context_overflow" });
  expect(usages).toHaveLength(1);
});

test.each([
  [
    429,
    { error: { message: "You exceeded your current quota.", code: "insufficient_quota" } },
    { code: "quota_exhausted" },
  ],
  [
    429,
    [{ error: { message: "You exceeded your current quota.", details: [{ retryDelay: "17s" }] } }],
    { code: "rate_limited", retryAfterSeconds: 17 },
  ],
  [402, { error: { message: "Insufficient Balance" } }, { code: "quota_exhausted" }],
  [400, { error: { message: "the request exceeds the available context size" } }, { code: "context_overflow" }],
  [404, { error: "model 'x' not found" }, { message: expect.stringContaining("404: model 'x' not found.") }],
  [422, { detail: [{ msg: "Field required" }] }, { message: expect.stringContaining("Field required") }],
  [502, "<html>Oh dear</html>", { message: "main/big answered HTTP 502: Bad Gateway." }],
])("reads HTTP %d with %j", async (status, body, error) => {
  const { url } = await startHttpServer((_, response) =>
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body)),
  );
  await expect(talkTo({ protocol: "openai_chat", base_url: url }).ask()).rejects.toMatchObject(error);
});

describe("the way out", () => {
  const setProxy = (variables) => {
    for (const name of ["http_proxy", "https_proxy", "no_proxy"])
      for (const spelt of [name, name.toUpperCase()]) vi.stubEnv(spelt, variables[spelt]);
  };

  test("leads through HTTP_PROXY unless NO_PROXY lists the host, and has no limit on silence", async () => {
    const [proxy, model] = [await startModelServer([DONE]), await startModelServer([DONE])];
    const limits = [];
    const note = ({ request }) => limits.push(request.headersTimeout, request.bodyTimeout);
    subscribe("undici:request:create", note);
    onTestFinished(() => unsubscribe("undici:request:create", note));
    for (const NO_PROXY of [undefined, "127.0.0.1"]) {
      setProxy({ HTTP_PROXY: new URL(proxy.url).host, NO_PROXY });
      await talkTo(model.provider("openai")).ask();
    }
    expect([proxy.requests[0].url, model.requests.length]).toEqual([`${model.url}/v1/responses`, 1]);
    expect(limits).toEqual([0, 0, 0, 0]);
  });

  test("says that HTTPS_PROXY refuses a host, or is no address", async () => {
    const [proxy, target] = [await startHttpServer(), await startHttpServer()];
    proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
    const { ask } = talkTo({ protocol: "anthropic", base_url: target.url.replace("http", "https") });
    setProxy({ HTTPS_PROXY: proxy.url });
    await expect(ask()).rejects.toMatchObject({
      code: "unreachable",
      kind: "permanent",
      message: expect.stringContaining("the proxy refuses this host"),
    });
    setProxy({ HTTPS_PROXY: ":port" });
    await expect(ask()).rejects.toMatchObject({ code: "bad_proxy" });
  });
});

describe("the scripted server refuses a request that", () => {
  const answerIn = (body) => body.messages.find(({ role }) => role === "assistant");
  const without = (key) => (body) =>
    Object.assign(body, JSON.parse(JSON.stringify(body, (name, value) => (name === key ? undefined : value))));
  const [claude, gpt, gemini, geminiChat, openRouter, cerebras, deepSeek] = VENDORS;

  test.each([
    [claude, (body) => (answerIn(body).content[0].thinking = "Other."), "Invalid `signature`"],
    [claude, (body) => (body.tools[0].input_schema.anyOf = []), "top level"],
    [claude, (body) => (body.model = "claude-sonnet-4.5"), "adaptive thinking is not supported"],
    [gpt, without("encrypted_content"), "not persisted"],
    [gpt, (body) => body.input.pop(), "No tool output"],
    [gpt, (body) => (body.tools[0].parameters.oneOf = []), "top level"],
    [gemini, without("thoughtSignature"), "missing a thought_signature"],
    [gemini, (body) => body.contents.pop(), "function response parts"],
    [gemini, (body) => (body.tools[0].functionDeclarations[0].parameters.$schema = ""), "Unknown name"],
    [geminiChat, without("extra_content"), "missing a thought_signature"],
    [geminiChat, (body) => (answerIn(body).tool_calls[0].thoughtSignature = "x"), "unsupported"],
    [openRouter, without("reasoning_details"), "reasoning details"],
    [cerebras, (body) => (answerIn(body).reasoning_content = "x"), "unsupported"],
    [deepSeek, without("reasoning_content"), "must be passed back"],
    [deepSeek, (body) => (body.tools[0].function.parameters.allOf = []), "top level"],
  ])("%j would refuse, case %#", async ([protocol, model, flavour], spoil, refusal) => {
    const { ask, url, requests, refusals } = await talk(protocol, model, () => THINK, { flavour, mayRefuse: true });
    for (const _ of [1, 2]) await ask(HIGH);
    const {
      url: path,
      headers: { "content-length": _, ...headers },
      body: text,
    } = requests[1];
    const body = JSON.parse(text);
    spoil(body);
    const { status } = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
    expect([status, refusals]).toEqual([400, [expect.stringContaining(refusal)]]);
  });
});
