import { runStep } from "@stepgate/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { findHealth } from "../src/health.js";
import { AgentExecutor } from "../src/index.js";
import { talkTo } from "../test/model-calls.js";
import { LLAMA_SERVER, startLlamaServer } from "./llama-server.js";

const VERDICT = '{"confidence":0.7,"summary":"Seen"}';
const CALL = '<tool_call>\n{"name": "glob", "arguments": {"pattern": "*"}}\n</tool_call>';
const saying = (text: string) => ({
  grammar: `root ::= ${JSON.stringify(text)}`,
  tools: undefined,
  tool_choice: undefined,
});

function agentOn(provider: object, tools = []) {
  const executor = new AgentExecutor(
    { providers: { main: provider }, default_model: "main/tiny" },
    { agents: [{ name: "default", tools }] },
  );
  onTestFinished(() => executor.close());
  return (prompt: string, options = {}) => runStep(executor, { prompt_template: prompt }, options);
}

describe.skipIf(!LLAMA_SERVER)("llama-server", () => {
  test("doctor reaches it, and a wrong key is reported as one", async () => {
    const { provider } = await startLlamaServer();
    const findings = await findHealth(
      { providers: { main: provider("openai_chat") } },
      { list: () => [] },
      new AbortController().signal,
    );
    expect(findings).toMatchObject([{ status: "ok" }]);
    await expect(agentOn({ ...provider("openai_chat"), api_key: "wrong" })("Hello.")).rejects.toMatchObject({
      code: "unauthorized",
    });
  });

  test("a step calls a tool, sends its result back and gives a verdict, with the server's own token counts", async () => {
    // The model would stop at once, but the server's grammar for a required call leaves it only its second favourite.
    const steer = ({ messages }) =>
      messages.at(-1).role === "tool" ? saying(VERDICT) : { tool_choice: "required", parallel_tool_calls: false };
    const { call, steered, requests } = await startLlamaServer({ favourites: ["</s>", CALL], steer });
    const [trace, reports] = [[], []];
    const output = await agentOn(steered("openai_chat"), ["glob"])("List the files.", {
      onTrace: (event) => trace.push(event),
      onReport: (report) => reports.push(report),
    });
    expect(output).toMatchObject({ confidence: 0.7, summary: "Seen" });
    expect(trace.filter(({ type }) => type === "tool_call")).toMatchObject([{ name: "glob", input: { pattern: "*" } }]);

    const [first, second] = reports.flatMap(({ usage }) => usage ?? []);
    const { prompt } = await call("/apply-template", JSON.parse(requests[0].body));
    const { tokens } = await call("/tokenize", { content: prompt, add_special: true });
    expect(first.input_tokens).toBe(tokens.length);
    expect(second.output_tokens).toBe(VERDICT.length + 1);
  });

  // Its Responses stream lacks fields that OpenAI's client needs.
  describe.each(["openai_chat", "anthropic"])("over %s", (protocol) => {
    test("a second turn is counted whole, with the part that came from the cache", async () => {
      const { provider } = await startLlamaServer({ favourites: ["a"] });
      const { ask, history, usages } = talkTo(provider(protocol), "tiny", [
        { kind: "user", text: "Read this. ".repeat(200) },
      ]);
      const first = await ask({ maxOutputTokens: 16 });
      expect(first.text).toBe("a".repeat(16));
      history.push({ kind: "user", text: "Again." });
      await ask({ maxOutputTokens: 16 });
      expect(usages[1].input_tokens).toBeGreaterThan(usages[0].input_tokens);
      expect(usages[1].cache_read_tokens).toBeGreaterThan(2000);
    });

    test("a cancelled step stops the server's work", async () => {
      const { call, provider } = await startLlamaServer({ context: 32_768, favourites: ["a"] });
      const slot = async () => (await call("/slots"))[0];
      const controller = new AbortController();
      const running = agentOn(provider(protocol))("Go on for ever.", { signal: controller.signal });
      const decoded = async () => [(await slot()).next_token].flat()[0]?.n_decoded ?? 0;
      await expect.poll(decoded).toBeGreaterThan(0);
      controller.abort();
      await expect(running).rejects.toMatchObject({ code: "cancelled" });
      await expect.poll(async () => (await slot()).is_processing).toBe(false);
      const { params } = await slot();
      expect(await decoded()).toBeLessThan(params.n_predict > 0 ? params.n_predict : 25_000);
    });

    test("an overflow names the setting that prevents it", async () => {
      const { provider } = await startLlamaServer({ context: 2048 });
      await expect(agentOn(provider(protocol))("Read this. ".repeat(300))).rejects.toMatchObject({
        code: "context_overflow",
        message: expect.stringContaining("providers.main.context_window"),
      });
    });
  });
});
