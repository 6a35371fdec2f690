import { join } from "node:path";
import { defineExecutor } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { z } from "zod";
import { createEngine } from "../src/index.js";
import { fails, pipeline, runOnce, setUp } from "./support.js";

test("on_failure sends through any channel", async () => {
  const on_failure = { policy: "continue", template: "{{ step_failure.step }} broke", chat: {} };
  const { run, sent } = await runOnce([{ name: "a", on_failure }, "b"], { handlers: { a: fails() } });
  expect([run.status, sent]).toEqual(["completed", ["a broke"]]);
});

test.each([
  [{ caht: {} }, "chat"],
  [{ pager: { to: "ops" } }, "pager"],
  [{ polcy: "continue" }, "policy"],
])("on_failure: %j is an error", async (on_failure, part) => {
  const { engine } = await setUp(pipeline([{ name: "a", on_failure }]));
  expect(engine.problems).toMatchObject([{ severity: "error", message: expect.stringContaining(part) }]);
});

test.each([
  ["the key that it declares", { agentKey: "persona" }, { persona: "grounding-judge" }],
  ["no key, if it has no agents", { agentKey: null }, {}],
  ["agent, if it declares nothing and has that key", {}, { agent: "grounding-judge" }],
])("a judge's executor gets its agent under %s", async (_, members, expected) => {
  const configs = [];
  const judge = defineExecutor({
    name: "judge",
    config: z.object({ persona: z.string().optional(), agent: z.string().optional() }),
    run({ config }) {
      configs.push(config);
      return { confidence: 1, summary: "" };
    },
    ...members,
  });
  const handlers = { a: (context) => context.trace({ type: "tool_result", name: "df", content: "90%" }) };
  await runOnce([{ name: "a", grounding: { executor: "judge" } }], { executors: [judge], handlers });
  expect(configs).toEqual([expected]);
});

test.each([
  [{ folders: { playbooks: "books" }, sections: ["playbooks"] }, 0],
  [{ sections: ["books_dir"] }, 0],
  [{ folders: {}, sections: ["books_dir"] }, 1],
])("a file in a package's own folder is not read as a pipeline: %j", async (marker, wrongFiles) => {
  const directory = tempDirectory({
    "package.json": JSON.stringify({ type: "module", stepgate: { contract: 1, executors: ["own"], ...marker } }),
    "index.js": `
      import { defineExecutor } from "${new URL("../node_modules/@stepgate/core/dist/index.js", import.meta.url)}";
      export default defineExecutor({ name: "own", run() {} });`,
    "config.yaml": "database: {url: 'sqlite::memory:'}",
    "books/one.yaml": "steps: 42",
  });
  const engine = await createEngine({ config: join(directory, "config.yaml"), runs: "own" });
  const problems = await engine.validate({ paths: [join(directory, "books/one.yaml")] }).finally(() => engine.close());
  expect(new Set(problems.map(({ file }) => file)).size).toBe(wrongFiles);
});
