import { runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { startHttpServer } from "@stepgate/test-support";
import { afterAll, describe, expect, test, vi } from "vitest";
import DefaultExport, { NotifyExecutor } from "../src/index.js";

const executor = new NotifyExecutor();
afterAll(() => executor.close());

async function notify(config, options) {
  const { url, requests } = await startHttpServer();
  const output = await runStep(executor, { executor_config: { url, ...config } }, options);
  return { output, requests, request: requests[0] };
}

test("keeps the contract", async () => {
  const { url } = await startHttpServer((request, response) => {
    if (request.url !== "/slow") response.writeHead(request.url === "/fail" ? 403 : 200).end();
  });
  await checkConformance({
    create: () => new DefaultExport(),
    step: { executor_config: { url, headers: { Key: "${KEY}" }, payload: { lines: ["{{ text }}"] } } },
    slowStep: { executor_config: { url: `${url}/slow` } },
    failingStep: { executor_config: { url: `${url}/fail` } },
    variables: { text: "Disk full" },
    env: { KEY: "abc" },
  });
});

test("posts {} by default, and has webhook's output", async () => {
  const { request, output } = await notify({});
  expect(request).toMatchObject({ method: "POST", body: "{}", headers: { "content-type": "application/json" } });
  expect(output).toMatchObject({
    confidence: 1,
    next_step_context: "ok",
    raw_response: { status_code: 200, body: "ok" },
  });
});

test("takes a method, a content type and a list", async () => {
  const { request } = await notify({ method: "PUT", content_type: "application/vnd.api+json", payload: [{ a: 1 }] });
  expect(request).toMatchObject({
    method: "PUT",
    body: '[{"a":1}]',
    headers: { "content-type": "application/vnd.api+json" },
  });
});

test("renders strings at any depth, once, and leaves other values alone", async () => {
  const text = 'a "b"\n{{ 1 + 1 }} ${KEY} \\';
  const payload = { key: "k-${KEY}", blocks: [{ text: { body: "> {{ text }}" } }], count: 2, urgent: true, gap: null };
  const { request } = await notify({ payload }, { variables: { text }, env: { KEY: "abc" } });
  expect(JSON.parse(request.body)).toEqual({ ...payload, key: "k-abc", blocks: [{ text: { body: `> ${text}` } }] });
});

test("a lone {{ }} keeps an object as such", async () => {
  const variables = { metadata: { alert: { id: 7 } } };
  const { request } = await notify({ payload: { alert: "{{ metadata.alert }}" } }, { variables });
  expect(JSON.parse(request.body)).toEqual({ alert: { id: 7 } });
});

test("an unset variable is named, and is not retried", async () => {
  await expect(notify({ payload: { key: "${ROUTING_KEY}" } }, { env: {} })).rejects.toMatchObject({
    kind: "permanent",
    message: expect.stringContaining("ROUTING_KEY"),
  });
});

test("fails as webhook does", async () => {
  const { url } = await startHttpServer((_, response) => response.writeHead(429, { "retry-after": "7" }).end());
  await expect(runStep(executor, { executor_config: { url } })).rejects.toMatchObject({
    kind: "retryable",
    retryAfterSeconds: 7,
  });
});

test("warns of a prompt_template, which it would not send", () => {
  const executor_config = executor.configSchema.parse({ url: "${URL}" });
  expect(executor.describe({ executor_config, prompt_template: "" }).problems).toEqual([]);
  expect(executor.describe({ executor_config, prompt_template: "Hi" }).problems).toMatchObject([
    { severity: "warning" },
  ]);
});

describe("in the testing stage", () => {
  test("it logs the payload instead of sending it, with no secret expanded", async () => {
    const logger = { info: vi.fn() };
    const options = { stage: "testing", logger, variables: { text: "Disk full" }, env: { KEY: "abc" } };
    const { output, requests } = await notify({ payload: { text: "{{ text }}", key: "${KEY}" } }, options);
    const payload = { text: "Disk full", key: "${KEY}" };
    expect(requests).toEqual([]);
    expect(output).toMatchObject({ confidence: 1, raw_response: { suppressed_testing: true, payload } });
    expect(logger.info).toHaveBeenCalledWith(expect.stringContaining("testing stage"), { payload });
  });

  test("it needs no variable to be set", async () => {
    const config = { url: "${URL}", headers: { Key: "${KEY}" }, payload: { key: "${KEY}" } };
    expect((await notify(config, { stage: "testing", env: {} })).output.confidence).toBe(1);
  });

  test("a payload that could not be rendered in production fails here too", async () => {
    await expect(notify({ payload: { text: "{{ no.such }}" } }, { stage: "testing" })).rejects.toThrow(
      "Template error",
    );
  });
});

describe("native_types", () => {
  const payload = { n: "{{ n | int }}", text: "{{ n }}", list: ["{{ n == '4' }}", "{{ none }}", "#{{ 1 }}"] };
  const options = { variables: { n: "3" } };

  test("keeps numbers, booleans and None, which are text without it", async () => {
    const bodyOf = async (config) => JSON.parse((await notify({ payload, ...config }, options)).request.body);
    expect(await bodyOf({ native_types: true })).toEqual({ n: 3, text: "3", list: [false, null, "#1"] });
    expect(await bodyOf({})).toEqual({ n: "3", text: "3", list: ["False", "None", "#1"] });
  });

  test.each([
    ["{{ absent }}", '"absent" is undefined'],
    ["{{ 'nan' | float }}", "JSON cannot hold"],
  ])("does not send %s as null", async (value, message) => {
    await expect(notify({ payload: [value], native_types: true })).rejects.toThrow(message);
  });

  test("is suggested where a number or a boolean is plain, unless it is set either way", () => {
    const problems = (config) =>
      executor.describe({ prompt_template: "", executor_config: { url: "${URL}", payload, ...config } }).problems;
    expect(problems({})).toMatchObject([
      { severity: "warning", path: ["payload", "n"], message: expect.stringContaining("native_types: true") },
      { severity: "warning", path: ["payload", "list", 0] },
    ]);
    expect([problems({ native_types: true }), problems({ native_types: false })]).toEqual([[], []]);
  });
});

test("sends a form and a query, and judges and exposes the reply", async () => {
  const config = { form: { a: "b c" }, query: { d: "e" }, expect: "response.text == 'ok'", expose_response: true };
  const { request, output } = await notify(config);
  expect([request.url, request.body, output.fields.response.status_code]).toEqual(["/?d=e", "a=b+c", 200]);
  await expect(notify({ expect: "response.text == 'sent'" })).rejects.toMatchObject({ kind: "retryable" });
  await expect(notify({ form: { a: "b" }, payload: { a: "b" } })).rejects.toThrow("A request has one body");
});

test("in testing, a form is rendered and there is no reply to judge", async () => {
  const config = {
    form: { a: "{{ 1 }}" },
    query: { key: "${UNSET}" },
    expect: "response.json.ok",
    expose_response: true,
  };
  const { requests, output } = await notify(config, { stage: "testing" });
  expect([requests, output.fields, output.raw_response.form]).toEqual([[], {}, "a=1"]);
});
