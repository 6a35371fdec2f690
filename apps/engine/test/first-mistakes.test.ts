import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { pipeline, setUp } from "./support.js";

async function problemsOf(step) {
  const { engine } = await setUp([], {
    directory: tempDirectory({ "pipelines/p.yaml": `name: p\nsteps:\n  - ${step}` }),
  });
  return engine.problems.map(({ severity, message }) => `${severity} ${message}`);
}

test.each([
  "{name: a, executor: asking, seconds: 5}",
  "parallel: {name: g, steps: [{name: a, executor: asking, seconds: 5}]}",
  "fan_out: {name: g, over: [1], executor: asking, seconds: 5}",
])("an executor's key beside executor_config is an error: %s", async (step) => {
  expect(await problemsOf(step)).toEqual([
    'error "seconds" is a key of the asking executor. Move it under executor_config.',
  ]);
});

test.each([
  ["when: severity == critical", "put it in quotes: 'critical'."],
  ['prompt_template: "{{ data.host }}"', 'Did you mean "metadata"?'],
  ["retries: 3", 'Did you mean "retry"?'],
])("the warning for %s names the fix", async (key, fix) => {
  expect(await problemsOf(`{name: a, executor: scripted, ${key}}`)).toEqual([expect.stringContaining(fix)]);
});

test("an Alertmanager payload sent as a generic event is recognised, whichever key comes first", async () => {
  const { engine, logs } = await setUp([pipeline(["a"])]);
  await engine.run("main", { version: "4", status: "firing", alerts: [] });
  expect(logs).toContainEqual(expect.stringContaining("set the source to alertmanager"));
});
