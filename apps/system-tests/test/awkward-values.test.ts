import { createHash } from "node:crypto";
import { join } from "node:path";
import { runStep } from "@stepgate/core";
import { WebhookExecutor } from "@stepgate/executor-webhook";
import { startService } from "@stepgate/server";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { startModelServer } from "@stepgate/test-support/fakes/model-server";
import { stepgate } from "@stepgate/test-support/harness/command";
import { expect, onTestFinished, test } from "vitest";

const AS_JSON = `{"id": 8202522731445525543, "negative": -9007199254740993, "nanos": 1700000000000000000,
 "safe": 9007199254740991, "at": "2026-01-31T09:00:00.000Z", "empty": "", "nothing": null, "zero": 0, "no": false,
 "list": [], "map": {}, "deep": [{"id": 18446744073709551615}]}`.replaceAll("\n", "");

const AS_YAML = `{id: 8202522731445525543, negative: -9007199254740993, nanos: 1700000000000000000,
 safe: 9007199254740991, at: 2026-01-31T09:00:00.000Z, empty: '', nothing: ~, zero: 0, no: false,
 list: [], map: {}, deep: [{id: 18446744073709551615}]}`.replaceAll("\n", "");

const IN_CODE = {
  ...{ id: 8202522731445525543n, negative: -9007199254740993n, nanos: 1700000000000000000n, safe: 9007199254740991n },
  ...{ at: new Date("2026-01-31T09:00:00Z"), empty: "", nothing: null, zero: 0, no: false, missing: undefined },
  ...{ list: [], map: {}, deep: [{ id: 18446744073709551615n }] },
};

const EXPECTED =
  'False {"at": "2026-01-31T09:00:00.000Z", "deep": [{"id": "18446744073709551615"}], "empty": "", ' +
  '"id": "8202522731445525543", "list": [], "map": {}, "nanos": "1700000000000000000", ' +
  '"negative": "-9007199254740993", "no": false, "nothing": null, "safe": 9007199254740991, "zero": 0}';

const SCRIPT = `#!/bin/sh\necho '{"v": ${AS_JSON}}'\n`;

/** A step that sends the values as it sees them to `url`. */
const show = (url, holder) => ({
  name: "show",
  executor: "webhook",
  executor_config: { url, content_type: "text/plain" },
  prompt_template: `{{ ${holder}.v.missing is defined }} {{ ${holder}.v | tojson }}`,
});

function makeProject(url, model) {
  const after = (step) => [{ name: "get", ...step }, show(url, "steps.get")];
  const context = { metadata: { v: "{{ metadata.given }}" } };
  const pipelines = {
    event: [show(url, "metadata")],
    parent: [{ name: "call", executor: "pipeline", executor_config: { pipeline: "event", context } }],
    http: after({ executor: "webhook", executor_config: { url: `${url}/values`, method: "GET", parse_json: true } }),
    script: after({ executor: "shell", executor_config: { script: "values", parse_json: true } }),
    model: after({ executor: "agent", prompt_template: "Give the values." }),
    fan: [{ fan_out: { ...show(url, "each"), over: "{{ summary }}", as: "each" } }],
  };
  const allowed = [{ name: "values", path: "values.sh", sha256: createHash("sha256").update(SCRIPT).digest("hex") }];
  const files = Object.entries(pipelines).map(([name, steps]) => [
    `pipelines/${name}.yaml`,
    JSON.stringify({ name, stage: "production", steps }),
  ]);
  return tempDirectory({
    ...Object.fromEntries(files),
    "config.yaml": JSON.stringify({
      database: { url: "sqlite::memory:" },
      security: { shell_steps: { enabled: true, allowed } },
      executors: { agent: { providers: { main: model.provider("openai_chat") }, default_model: "main/big" } },
    }),
    "agents/default.yaml": "{name: default, tools: []}",
    "scripts/values.sh": SCRIPT,
    "event.json": `{"data": {"v": ${AS_JSON}}}`,
    "values.test.yaml": `
pipeline: event
x-case: &case {steps: {show: {confidence: 1}}, expect: {steps: {show: {prompt: ${JSON.stringify(EXPECTED)}}}}}
cases:
  - {<<: *case, name: written in it, event: {data: {v: ${AS_YAML}}}}
  - {<<: *case, name: from a file, event: event.json}`,
  });
}

test("64-bit ids, dates, and empty and missing values are the same from every entry point", async () => {
  const sink = await startHttpServer((_, response) => response.end(`{"v": ${AS_JSON}}`));
  const model = await startModelServer([{ text: `{"confidence": 1, "summary": "s", "v": ${AS_JSON}}` }]);
  const cwd = makeProject(sink.url, model);
  const { engine, url, close } = await startService({
    config: join(cwd, "config.yaml"),
    packageDirectories: [join(import.meta.dirname, "..")],
    port: 0,
  });
  onTestFinished(() => close());
  const post = async (path, body) => (await (await fetch(url + path, { method: "POST", body })).json()).run_id;
  const webhook = new WebhookExecutor();
  onTestFinished(() => webhook.close());

  const entries = {
    "engine.run": () => engine.run("event", { data: { v: IN_CODE } }),
    "engine.submit": async () =>
      engine.waitForRun((await engine.submit({ pipeline: "event", data: { v: IN_CODE } }))[0].run_id),
    "POST /webhook": async () =>
      engine.waitForRun(await post("/webhook?source=generic", `{"pipeline": "event", "data": {"v": ${AS_JSON}}}`)),
    "POST /pipelines/x/run": async () =>
      engine.waitForRun(await post("/pipelines/event/run", `{"data": {"v": ${AS_JSON}}}`)),
    "Run now": async () => {
      const [, page] = (await (await fetch(`${url}/ui/pipelines/event`)).text()).split('id="run-now"');
      const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((match) => match.slice(1));
      const body = new URLSearchParams([...hidden, ["data", `{"v": ${AS_JSON}}`]]);
      const runPage = await fetch(`${url}/ui/pipelines/event/run`, { method: "POST", headers: { origin: url }, body });
      return engine.waitForRun(new URL(runPage.url).pathname.split("/").at(-1));
    },
    "stepgate run --input": () => stepgate({ cwd }, "run", "pipelines/event.yaml", "--input", "event.json").ended,
    "a child pipeline": () => engine.run("parent", { data: { given: IN_CODE } }),
    runStep: () => runStep(webhook, show(sink.url, "metadata"), { variables: { metadata: { v: IN_CODE } } }),
    "an HTTP reply": () => engine.run("http"),
    "a script's output": () => engine.run("script"),
    "a model's reply": () => engine.run("model"),
    "a fan-out over text": () => engine.run("fan", { summary: `[{"v": ${AS_JSON}}]` }),
  };
  const results = {};
  for (const [name, enter] of Object.entries(entries)) {
    const ending = await enter().catch((error) => error.message);
    results[name] = sink.requests.splice(0).find(({ method }) => method === "POST")?.body ?? ending;
  }
  expect.soft(results).toEqual(Object.fromEntries(Object.keys(entries).map((name) => [name, EXPECTED])));

  // A test file sends nothing, and compares the text itself.
  const { stdout } = await stepgate({ cwd }, "test", "values.test.yaml", "--json").ended;
  expect(JSON.parse(stdout)).toMatchObject({ passed: 2, failed: 0 });
}, 120_000);
