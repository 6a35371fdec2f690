import { startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, test } from "vitest";
import { z } from "zod";
import { AgentExecutor } from "../src/index.js";
import { setUp } from "./helpers.js";

const WINDOW = 4096;
const logTool = (text) => ({
  name: "logs",
  description: "Reads logs.",
  input: z.object({}),
  readOnly: true,
  run: text,
});
const LOGS = ["logs", {}];
const isSummary = ({ system }) => system.includes("You keep notes");

/** The server refuses what does not fit `real`, and the config says `stated`. */
async function withWindow(script, text, { real = WINDOW, stated = WINDOW, protocol = "anthropic", agent = {} } = {}) {
  const model = await startModelServer(script, { contextWindow: real });
  const providers = {
    main: { ...model.provider(protocol), context_window: stated },
    other: model.provider("openai_chat"),
  };
  const made = await setUp([], {
    settings: { providers },
    agent: { instructions: "Delete nothing.", tools: ["logs"], max_steps: 300, ...agent },
    options: { tools: [logTool(text)] },
  });
  return { ...made, model, seen: model.seen };
}

test.each(["anthropic", "openai_chat"])(
  "a step of 200 turns stays in its window and keeps its task, over %s",
  async (protocol) => {
    let [turns, reads] = [0, 0];
    const { run, seen, trace, model } = await withWindow(
      (request) => {
        if (isSummary(request)) return { text: `Read ${turns} pages.` };
        return ++turns <= 200 ? { thinking: `Page ${turns} is next.`, text: "Reading on.", calls: [LOGS] } : verdict();
      },
      () => `page ${++reads}: ${"a line of the log\n".repeat(80)}`,
      { protocol },
    );
    expect(await run()).toMatchObject({ confidence: 0.9 });
    // None was refused.
    expect(model.requests).toHaveLength(201 + seen.filter(isSummary).length);
    const asked = seen.filter((request) => !isSummary(request));
    expect(asked).toHaveLength(201);
    for (const [index, { system, userTexts, results }] of asked.entries()) {
      expect([system.startsWith("Delete nothing."), userTexts[0]]).toEqual([true, "Do it."]);
      if (index > 0) expect(results.at(-1)).toMatch(new RegExp(`^page ${index}: (a line of the log\n){80}$`));
    }
    const summaries = seen.filter(isSummary);
    expect(summaries.length).toBeGreaterThan(1);
    expect(summaries.length).toBeLessThan(30);
    expect(summaries[1].userTexts[0]).toMatch(/Do it\..*Read \d+ pages/s);
    // Notes hold tools' output, so they never come as the user's words.
    expect(asked.at(-1).userTexts.join()).not.toContain("pages");
    expect(JSON.stringify(asked.at(-1).body)).toMatch(/Read \d+ pages/);
    const [first] = trace.filter(({ type }) => type === "context_shortened");
    expect(first.content).toContain("Older tool results");
  },
);

const once = ({ results }) => (results.length === 0 ? { calls: [LOGS] } : verdict());

test("one result that is larger than the window is cut in the middle", async () => {
  const { run, seen } = await withWindow(once, () => `start${"é😀".repeat(30_000)}end`);
  await run();
  expect(seen[1].results[0]).toMatch(/^start.{500,}cut to fit.{500,}end$/s);
  expect(seen[1].results[0].isWellFormed()).toBe(true);
});

test("a request that the provider still finds too long is shortened further", async () => {
  const { run, seen } = await withWindow(once, () => "x ".repeat(30_000), { stated: 3 * WINDOW });
  expect(await run()).toMatchObject({ confidence: 0.9 });
  expect(seen.at(-1).results[0]).toContain("cut to fit");
});

test("instructions that cannot fit fail the step before anything is paid for", async () => {
  const { run, model } = await withWindow([], () => "", { agent: { instructions: "Mind this. ".repeat(3000) } });
  await expect(run()).rejects.toMatchObject({
    code: "context_overflow",
    message: expect.stringContaining("never dropped"),
  });
  expect(model.requests).toEqual([]);
});

test("a conversation is compacted, exported and opened again, on another model", async () => {
  const script = [
    { thinking: "Hm.", calls: [LOGS] },
    { text: "One." },
    { text: "Two." },
    { text: "The notes." },
    { text: "Three." },
    { text: "Four." },
  ];
  const { executor, seen } = await withWindow(script, () => "the whole log");
  const first = await executor.openConversation({ environment: "stepgate" });
  const pieces = [];
  await first.send("First.", { onText: (text) => pieces.push(text) });
  expect(pieces).toEqual(["On", "e."]);
  const early = first.export();
  await first.send("Second.");
  await first.compact();
  await first.changeModel("other/small");
  const exported = JSON.parse(JSON.stringify(first.export()));
  expect(exported.entries.slice(0, early.entries.length)).toEqual(early.entries);
  await first.close();

  const second = await executor.openConversation({ resume: exported });
  await second.send("Third.");
  expect([seen[4].model, second.location.environment, seen[4].results]).toEqual(["small", "stepgate", []]);
  expect(seen[4].userTexts).toEqual(["First.", "Second.", expect.stringMatching(/reopened.*Third\.$/s)]);
  expect(JSON.stringify(seen[4].body)).toContain("The notes.");
  expect(second.usage.input_tokens).toBeGreaterThan(exported.usage.input_tokens);

  const masked = JSON.parse(JSON.stringify(early).replaceAll('"Hm."', '"***"'));
  await (await executor.openConversation({ resume: masked })).send("Again.");
  expect(seen[5].results).toEqual(["the whole log"]);
  await expect(executor.openConversation({ resume: { ...early, entries: [{ kind: "answer" }] } })).rejects.toThrow(
    "entries.0.model",
  );
});

test("a person in a conversation decides each call, and with nobody there it is blocked", async () => {
  let reads = 0;
  const script = [1, 2, 3].flatMap(() => [{ calls: [LOGS] }, { text: "Done." }]);
  const { executor, seen } = await withWindow(script, () => `read ${++reads}`, {
    agent: { tool_approval: { otherwise: "ask" } },
  });
  const conversation = await executor.openConversation();
  await conversation.send("One.");
  await conversation.send("Two.", { approve: () => ({ approved: false, comment: "Not now." }) });
  await conversation.send("Three.", { approve: ({ tool }) => ({ approved: tool === "logs" }) });
  expect(seen[5].results).toEqual([
    expect.stringContaining("nobody to ask"),
    expect.stringContaining("Not now."),
    "read 1",
  ]);
});

test("a function tool checks its input, and is only for the agents that have it", async () => {
  const tool = {
    ...logTool(({ lines }) => (lines > 9 ? Promise.reject(new Error("Too many")) : [lines])),
    input: z.object({ lines: z.int() }),
  };
  const calls = [1, "one", 10].map((lines) => ["logs", { lines }]);
  const agents = [{ name: "default" }, { name: "narrow", tools: ["glob"] }];
  const { run, seen } = await setUp([{ calls }, verdict(), verdict()], { options: { tools: [tool], agents } });
  await run();
  expect(seen[1].results).toEqual(["[1]", expect.stringContaining("not valid"), "Error: Too many"]);
  await run({ agent: "narrow" });
  expect(Object.keys(seen[2].tools)).toEqual(["glob"]);
  for (const bad of [
    { name: "bash" },
    { name: "a b" },
    { name: "a__b" },
    { input: z.string() },
    { input: { type: "object" } },
  ])
    expect(() => new AgentExecutor({}, { tools: [{ ...tool, ...bad }] })).toThrow("The function tool");
});

test("a message that cannot fit is left out, also after a resume, and its notice goes with the next", async () => {
  const { executor, model, seen } = await setUp(() => ({ text: "Done." }));
  const small = await setUp([], {
    settings: { providers: { main: { ...model.provider("anthropic"), context_window: 8000 } } },
  });
  const conversation = await small.executor.openConversation();
  await conversation.changeLocation({ environment: "stepgate" });
  await expect(conversation.send("x".repeat(100_000))).rejects.toThrow("Your message was left out");
  await conversation.send("Hi");
  expect(seen[0].userTexts).toEqual([expect.stringMatching(/^\[The work location has changed.*Hi$/s)]);
  await (await executor.openConversation({ resume: conversation.export() })).send("Again");
  expect(seen[1].userTexts).toHaveLength(2);
});
