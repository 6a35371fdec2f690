import { startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { describe, expect, test } from "vitest";
import { charactersOf, checkNothingDropped } from "../src/models/dropped-input.js";
import { openProject, pipelineOf } from "./helpers.js";
import { LOOK, talk, talkTo } from "./model-calls.js";

const prose = (tokens: number) => "the cat sat ".repeat(tokens / 3);
const OLLAMA = { flavour: "ollama", contextWindow: 4096 };

describe("with Ollama's 4,096 tokens", () => {
  const run = async (more: object) => {
    const log = Array.from(
      { length: 400 },
      (_, line) => `worker ${line} finished its batch and waits for the next`,
    ).join("\n");
    const read = { calls: [["read_file", { path: "app.log" }]] };
    const model = await startModelServer([read, verdict()], OLLAMA);
    const providers = { main: { ...model.provider("openai_chat"), ...more } };
    const { engine } = await openProject(
      { executors: { agent: { providers, default_model: "main/qwen3" } } },
      {
        "work/app.log": log,
        "agents/default.yaml": "name: default\nenvironments: [local]",
        "pipelines/job.yaml": pipelineOf({}),
      },
    );
    return { result: await engine.run("job", { summary: "the log" }), tasks: model.seen[1].userTexts };
  };

  test("a step fails when one file pushes its task out", async () => {
    const { result, tasks } = await run({});
    expect([tasks, result.status]).toEqual([[], "failed"]);
    expect(JSON.stringify(result.steps[0])).toMatch(/OLLAMA_CONTEXT_LENGTH.*providers\.main\.context_window/);
  });

  test("the fix that the error names keeps the task", async () => {
    const { result, tasks } = await run({ context_window: 4096 });
    expect([tasks[0], result.status]).toEqual(["Look at the log", "completed"]);
  });

  test("a first request that is cut fails, unless the check is off", async () => {
    const { ask, provider } = await talk("openai_chat", "qwen3", () => LOOK, OLLAMA);
    const history = [{ kind: "user", text: prose(4500) }];
    await expect(ask({ history })).rejects.toMatchObject({ code: "context_dropped", kind: "permanent" });
    await talkTo({ ...provider("openai_chat"), detect_dropped_input: false }).ask({ history });
  });

  test("many small results fail within one call of the first drop", async () => {
    const { ask, seen } = await talk("openai_chat", "qwen3", () => LOOK, OLLAMA);
    const asking = async () => {
      for (let turn = 0; turn < 20; turn++) await ask({}, [{ text: prose(300) }]);
    };
    await expect(asking()).rejects.toMatchObject({ code: "context_dropped" });
    expect([1, 2]).toContain(seen.filter(({ userTexts }) => userTexts.length === 0).length);
  });
});

/** Each turn is the count that an earlier request got, and the text that its answer's call then gave. */
function isCaught(
  turns,
  tokens,
  { task = "Do it.", label = "main/big", isOllama = false, thinking = "", edit = (_) => {} } = {},
) {
  const tools = [{ name: "look", description: prose(900), jsonSchema: {} }];
  const request = { system: prose(300), tools, history: [{ kind: "user", text: task }] };
  for (const [inputTokens, text] of turns) {
    const answer = {
      content: [],
      thinking,
      text: "",
      calls: [{}],
      inputTokens,
      inputCharacters: charactersOf(request),
    };
    request.history.push({ kind: "answer", model: label, answer, outputs: [{ text }] });
  }
  edit(request);
  try {
    checkNothingDropped(request, { provider: { name: "main" }, label, tokens, isOllama });
    return false;
  } catch (error) {
    return error.code === "context_dropped";
  }
}

const TWO = [
  [1300, prose(2400)],
  [3750, prose(600)],
];

test.each([
  ["a result cut at the context's size", [[1300, prose(3000)]], 4096],
  ["a result cut at half of it", [[1300, prose(3000)]], 2050],
  ["a result cut at an odd size", [[1300, prose(9000)]], 5000],
  ["an old result that is gone", TWO, 1950],
  ["a long task that is gone", [[2800, prose(1500)]], 2830, { task: prose(1500) }],
  ["a dense log on Ollama", [[1300, "12:00:01 a=1 b=2\n".repeat(300)]], 4096, { isOllama: true }],
])("notices %s", (_, turns, tokens, options) => {
  expect(isCaught(turns, tokens, options)).toBe(true);
});

test.each([
  ["an honest count", TWO, 4400],
  ["an honest count that happens to be 4,096", [[1300, prose(2700)]], 4096],
  ["a stand-in's constant 100", [[100, prose(90_000)]], 100],
  ["a stand-in's 100 for a long first request", [], 100, { task: prose(90_000) }],
  ["a stand-in's larger constant", [[2000, prose(9000)]], 2000],
  ["a count that leaves out the cache", [[1300, prose(2400)]], 2450],
  [
    "the same, a turn later",
    [
      [1300, prose(2400)],
      [2450, prose(1500)],
    ],
    1550,
  ],
  ["a result that we have cut", TWO, 2000, { edit: ({ history }) => (history[1].outputs = [{ text: "Cut." }]) }],
  ["a summary", TWO, 2000, { edit: ({ history }) => history.splice(1, 1, { kind: "user", text: "Notes." }) }],
  ["fewer tools", TWO, 3400, { edit: (request) => (request.tools = []) }],
  [
    "old thinking that is left out",
    [
      [1300, "ok"],
      [3400, "ok"],
    ],
    1400,
    { thinking: prose(2100) },
  ],
  [
    "a template that hides the tools",
    [[2800, prose(1500)]],
    3400,
    { task: prose(1500), label: "main/llama3.1", isOllama: true },
  ],
  ["text that packs well", [[1300, `${" ".repeat(20_000)}${"=".repeat(20_000)}`]], 1900],
])("is not alarmed by %s", (_, turns, tokens, options) => {
  expect(isCaught(turns, tokens, options)).toBe(false);
});
