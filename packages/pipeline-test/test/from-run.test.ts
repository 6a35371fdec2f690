import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createEngine } from "@stepgate/engine";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { writeCaseFromRun } from "../src/index.js";
import { agent, OK, realExecutors } from "./helpers.js";

const SECRET = "s3cret-value-123";
const GUARDS = {
  once: { rate_limit: { max: 1, window_seconds: 3600 } },
  frozen: { freezes: [{ from: "2020-01-01T00:00:00Z", to: new Date(Date.now() + 3_600_000).toISOString() }] },
};
const says = (name, reply, keys = {}, report = {}) => agent(name, { executor_config: { reply, report }, ...keys });
const reviewer = (confidence) => ({ executor: "agent", executor_config: { reply: { confidence } } });

async function record(pipeline, event = {}, options = {}) {
  const directory = tempDirectory({
    "config.yaml": stringify({ database: { url: "sqlite::memory:" }, guards: GUARDS }),
    "pipelines/p.yaml": stringify({ name: "p", stage: "production", ...pipeline }),
    "pipelines/c.yaml": stringify({ name: "c", steps: [says("inner", { confidence: 0.1 })] }),
  });
  const config = join(directory, "config.yaml");
  const engine = await createEngine({ config, executors: realExecutors(), env: { KEY: SECRET } });
  onTestFinished(() => engine.close());
  const write = (id) => writeCaseFromRun(engine, id, join(directory, "p.test.yaml"), { executors: realExecutors() });
  return { engine, directory, write, run: await engine.start("p", event, options) };
}

async function replay(...args) {
  const { engine, run, write } = await record(...args);
  const { status } = await engine.waitForRun(run.id);
  const { text, result } = await write(run.id);
  expect(result).toMatchObject({ problems: [], cases: [{ failures: [] }] });
  return { status, text, testCase: parse(text).cases[0] };
}

const usage = { usage: { input_tokens: 40, output_tokens: 20 } };

test.each([
  ["stopped", { steps: [says("a", { ...OK, proceed: false }), agent("b")] }],
  [
    "failed",
    {
      steps: [agent("a", { retry: { delay_seconds: 0 } })],
      notifications: { escalate: { channel: "log", template: "x" } },
    },
  ],
  ["failed", { steps: [says("a", OK), agent("b", { when: "steps.a.nothing" })] }],
  [
    "completed",
    {
      steps: [
        says("a", { ...OK, fields: { proceed: false, error: "e", veto: "v" } }),
        says("b", OK, { when: "steps.a.error == 'e'" }),
      ],
    },
  ],
  [
    "completed",
    {
      steps: [
        says("a", { ...OK, artifacts: { log: "x" } }),
        says("b", OK, { prompt_template: "{{ artifacts.a.log.upper() }}" }),
      ],
    },
  ],
  [
    "aborted",
    {
      budget: { max_tokens: 100 },
      steps: [says("a", OK, { verifier: reviewer(1) }, usage), says("b", OK, {}, usage), agent("c")],
    },
  ],
  [
    "aborted",
    { budget: { max_tokens: 150 }, steps: [says("a", OK, { loop_until: { confidence: 1 } }, usage), agent("b")] },
  ],
  ["escalated", { steps: [says("a", OK, {}, { veto: "No." })] }],
  [
    "escalated",
    { steps: [says("a", OK, { verifier: reviewer(0.8), grounding: { ...reviewer(0.3), enforce: true } })] },
  ],
  ["escalated", { steps: [says("a", OK, { verifier: { executor: "agent" } })] }],
  ["escalated", { steps: [{ name: "a", executor: "pipeline", executor_config: { pipeline: "c" } }] }],
  ["escalated", { steps: [{ fan_out: says("a", { confidence: "{{ item }}" }, { over: [1, 0.2] }) }] }],
  [
    "completed",
    {
      steps: [
        {
          parallel: {
            name: "g",
            join: "any_must_pass",
            steps: [says("a", OK), agent("b"), agent("c", { when: "false" })],
          },
        },
      ],
    },
  ],
])("replays a run that was %s (%#)", async (status, pipeline) => {
  expect(await replay(pipeline)).toMatchObject({ status, testCase: { expect: { status } } });
});

test("replays a check with an expect, and masks secrets in the event and the outputs", async () => {
  const { url } = await startHttpServer();
  const check = { type: "webhook", url, headers: { Key: "${KEY}" }, expect: "response.text == 'ok'" };
  const steps = [says("a", { ...OK, summary: "used ${KEY}" }, { deterministic_checks: [check] })];
  const { status, text, testCase } = await replay(
    { steps },
    { summary: `leaked ${SECRET}`, data: { n: 1 } },
    { team: "db" },
  );
  expect([status, text.includes(SECRET)]).toEqual(["completed", false]);
  expect(testCase).toMatchObject({
    team: "db",
    event: { summary: "leaked ***", data: { n: 1 } },
    steps: { a: { summary: "used ***" } },
  });
});

test("keeps an Alertmanager payload", async () => {
  const payload = {
    status: "firing",
    alerts: [{ status: "firing", labels: { severity: "critical" }, annotations: {} }],
  };
  const { testCase } = await replay({ steps: [says("a", OK, { when: "severity == 'critical'" })] }, payload, {
    source: "alertmanager",
  });
  expect(testCase).toMatchObject({ source: "alertmanager", event: payload, expect: { ran: ["a"] } });
});

test("shows that the pipeline has changed since", async () => {
  const { engine, run, write, directory } = await record({ steps: [says("a", OK)] });
  await engine.waitForRun(run.id);
  writeFileSync(
    join(directory, "pipelines/p.yaml"),
    stringify({ name: "p", steps: [agent("a", { confidence_threshold: 1 })] }),
  );
  expect((await write(run.id)).result.cases[0].failures).toMatchObject([
    { difference: ["- completed", "+ escalated"] },
  ]);
});

test("refuses a run that has not ended, or does not exist", async () => {
  const { engine, run, write } = await record({ steps: [{ name: "a", executor: "human" }] });
  await engine.waitForRun(run.id, { until: "waiting" });
  await expect(write(run.id)).rejects.toThrow("is waiting");
  await expect(write("nope")).rejects.toThrow("There is no run");
});

test("a case has the run's inputs", async () => {
  const pipeline = { inputs: { n: { type: "integer" } }, steps: [says("a", OK, { when: "inputs.n == 3" })] };
  const { testCase } = await replay(pipeline, {}, { inputs: { n: "3" } });
  expect(testCase).toMatchObject({ inputs: { n: 3 }, expect: { ran: ["a"] } });
});

const poll = { until: "steps.a.up", every_seconds: 0.01, for_seconds: 0.05 };

test.each([
  ["a poll that held", { steps: [says("a", { ...OK, up: true }, { poll })] }, { expect: { status: "completed" } }],
  [
    "a poll that ran out, and a cleanup that failed",
    { steps: [says("a", { ...OK, up: false }, { poll })], finally: [agent("undo"), says("tell", OK)] },
    { expect: { status: "failed", cleanup: "failed", ran: ["a", "undo", "tell"] } },
  ],
  ["a freeze", { steps: [says("a", OK, { guards: ["frozen"] })] }, { expect: { status: "escalated" } }],
  [
    "a rate limit",
    { steps: [says("a", OK), says("b", OK, { guards: ["once"] })], earlier: true },
    { used_up: ["once"], expect: { status: "escalated" } },
  ],
])("replays %s", async (_, { earlier, ...pipeline }, expected) => {
  const { engine, run, write } = await record(pipeline);
  await engine.waitForRun(run.id);
  const { text, result } = await write(earlier ? (await engine.run("p")).id : run.id);
  expect(result).toMatchObject({ problems: [], cases: [{ failures: [] }] });
  expect(parse(text).cases[0]).toMatchObject(expected);
});
