import { expect, test } from "vitest";
import { z } from "zod";
import { runStep } from "../src/index.js";

const echo = {
  name: "echo",
  configSchema: z.looseObject({}),
  execute: async ({ prompt_template, executor_config }, context) => ({
    confidence: 1,
    summary: context.render(prompt_template),
    fields: context.renderValue(executor_config),
  }),
};
const [at, ISO] = [new Date(0), "1970-01-01T00:00:00.000Z"];

test("a Date in the variables or in a payload is ISO text", async () => {
  const step = { prompt_template: "{{ at }} {{ gone is defined }}", executor_config: { given: at, all: "{{ all }}" } };
  const output = await runStep(echo, step, { variables: { at, gone: undefined, all: { list: [at] } } });
  expect(output).toMatchObject({ summary: `${ISO} False`, fields: { given: ISO, all: { list: [ISO] } } });
});

test("a variable that JSON cannot hold is still readable", async () => {
  const loop = { name: "a" };
  loop.self = loop;
  expect(
    (await runStep(echo, { prompt_template: "{{ loop_.self.name }}" }, { variables: { loop_: loop } })).summary,
  ).toBe("a");
});
