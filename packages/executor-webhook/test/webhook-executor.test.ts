import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { startHttpServer } from "@stepgate/test-support";
import { afterAll, describe, expect, test } from "vitest";
import DefaultExport, { WebhookExecutor } from "../src/index.js";

const executor = new WebhookExecutor();
afterAll(() => executor.close());

async function call({ status = 200, reply = "ok", template, ...config } = {}, options = {}) {
  const { url, requests } = await startHttpServer((_, response) => response.writeHead(status).end(reply));
  const warnings = [];
  const logger = { warn: (message) => warnings.push(message) };
  const step = { executor_config: { url, ...config }, prompt_template: template };
  return { output: await runStep(executor, step, { logger, ...options }), request: requests[0], warnings, url };
}

test("keeps the contract", async () => {
  const { url } = await startHttpServer((request, response) => {
    if (request.url !== "/slow") response.writeHead(request.url === "/fail" ? 500 : 200).end("{}");
  });
  await checkConformance({
    create: () => new DefaultExport(),
    step: {
      executor_config: { url: `${url}/{{ id }}`, headers: { Authorization: "${TOKEN}" }, parse_json: true },
      prompt_template: '{"id": {{ id }}}',
    },
    slowStep: { executor_config: { url: `${url}/slow` } },
    failingStep: { executor_config: { url: `${url}/fail` } },
    variables: { id: 7 },
    env: { TOKEN: "abc" },
  });
});

test("a plain Node script runs it with no engine, and exits by itself without close()", async () => {
  const { url, server, requests } = await startHttpServer((_, response) => response.end('{"status": "shipped"}'));
  // The server never hangs up, so only an idle socket that lets go allows the script to end.
  server.keepAliveTimeout = 600_000;
  const script = fileURLToPath(new URL("fixtures/look-up-order.mjs", import.meta.url));
  const result = await promisify(execFile)(process.execPath, [script], { env: { API_URL: url }, timeout: 50_000 });
  expect(result).toEqual({ stdout: "shipped\n", stderr: "" });
  expect(requests).toMatchObject([{ method: "GET", url: "/orders/7" }]);
});

test("needs only a url", () => {
  expect(executor.configSchema.safeParse({}).success).toBe(false);
  expect(executor.configSchema.parse({ url: "x" })).toEqual({
    url: "x",
    method: "POST",
    headers: {},
    parse_json: false,
    expose_response: false,
  });
});

describe("the body", () => {
  test("is JSON, and the receiver reads a quote, a newline and a final backslash as they were", async () => {
    const summary = 'Disk "a"\nC:\\';
    const { request } = await call({ template: '{"text": "{{ summary }}"}' }, { variables: { summary } });
    expect([request.method, request.headers["content-type"]]).toEqual(["POST", "application/json"]);
    expect(JSON.parse(request.body)).toEqual({ text: summary });
  });

  test("never expands ${NAME}", async () => {
    expect((await call({ template: '["${TOKEN}"]' }, { env: { TOKEN: "abc" } })).request.body).toBe('["${TOKEN}"]');
  });

  test("that is plain text needs its content_type, and the message says so", async () => {
    await expect(call({ template: "Disk full" })).rejects.toThrow("content_type");
    expect((await call({ template: "Disk full", content_type: "text/plain" })).request.body).toBe("Disk full");
  });

  test("is not even rendered for GET", async () => {
    expect((await call({ method: "GET", template: "{{ no.such.thing }}" })).request.body).toBe("");
  });

  test("is sent in the testing stage too", async () => {
    expect((await call({ template: "{}" }, { stage: "testing" })).request.body).toBe("{}");
  });
});

describe("the output", () => {
  test.each([200, 201, 204, 299])("has confidence 1 for %d", async (status) => {
    const { output, url } = await call({ status, reply: "" });
    expect(output).toEqual({
      confidence: 1,
      summary: `POST ${url} answered ${status}.`,
      next_step_context: "",
      raw_response: { status_code: status, body: "" },
      fields: {},
    });
  });

  test.each(["x", "🚨"])("keeps 200 characters for later steps and 500 for the record: %s", async (character) => {
    const { output } = await call({ reply: `a${character.repeat(600)}` });
    expect(output.next_step_context).toBe(`a${character.repeat(199)}`);
    expect(output.raw_response.body).toBe(`a${character.repeat(499)}`);
  });

  test("masks a secret that the reply repeats, even where the cut falls inside it", async () => {
    const env = { TOKEN: "token-0123456789abcdef" };
    const { output } = await call({ headers: { Key: "${TOKEN}" }, reply: "x".repeat(185) + env.TOKEN }, { env });
    expect(JSON.stringify(output)).not.toContain("token-");
  });

  test("is an error for any other status, with the reply in the record", async () => {
    const rawResponse = { status_code: 502, body: "No upstream" };
    await expect(call({ status: 502, reply: "No upstream" })).rejects.toMatchObject({ kind: "retryable", rawResponse });
  });
});

describe("parse_json", () => {
  test("is off by default", async () => {
    expect((await call({ reply: '{"status": "open"}' })).output.fields).toEqual({});
  });

  test("offers every field of an object, beyond the preview", async () => {
    const data = { note: "x".repeat(600), items: [{ id: 1 }], gap: null };
    const { output, warnings } = await call({ parse_json: true, reply: JSON.stringify(data) });
    expect([output.fields, output.next_step_context.length, warnings]).toEqual([data, 200, []]);
  });

  test("drops and logs the four fields that are the step's own", async () => {
    const reply = JSON.stringify({ confidence: 0.1, summary: "a", next_step_context: "b", raw_response: "c", id: 7 });
    const { output, warnings } = await call({ parse_json: true, reply });
    expect(output).toMatchObject({ confidence: 1, next_step_context: reply, raw_response: { status_code: 200 } });
    expect(output.fields).toEqual({ id: 7 });
    expect(warnings).toEqual([expect.stringContaining("confidence, summary, next_step_context, raw_response")]);
  });

  test("leaves the names that steer a run as mere data", async () => {
    const reply = '{"proceed": false, "artifacts": 1, "fields": 2, "model": "x", "__proto__": {"a": 1}}';
    const { output } = await call({ parse_json: true, reply });
    expect([output.proceed, output.artifacts]).toEqual([undefined, undefined]);
    expect(Object.entries(output.fields)).toEqual(Object.entries(JSON.parse(reply)));
  });

  test("keeps every digit of a long id", async () => {
    const reply =
      '{"id": 1234567890123456789, "safe": 1234567890123456, "text": "\\": 1234567890123456789", "big": 1e30}';
    const { output } = await call({ parse_json: true, reply });
    expect(output.fields).toEqual({
      id: "1234567890123456789",
      safe: 1234567890123456,
      text: '": 1234567890123456789',
      big: 1e30,
    });
  });

  test.each([
    ["[1, 2]", "a JSON array"],
    ["7", "a single JSON value"],
    ["null", "a single JSON value"],
    ["<html>", "not JSON"],
    ["", "not JSON"],
  ])("gives only the preview, and a warning, for %j", async (reply, words) => {
    const { output, warnings } = await call({ parse_json: true, reply });
    expect([output.confidence, output.next_step_context, output.fields]).toEqual([1, reply, {}]);
    expect(warnings).toEqual([expect.stringContaining(words)]);
  });

  test("refuses a reply that is nested without end, by the limit's name", async () => {
    const reply = `{"a": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
    await expect(call({ parse_json: true, reply })).rejects.toThrow("limits.nesting_depth");
  });
});

test.each(["body", "payload"])("a %s key is refused, where the request would go out empty", async (key) => {
  await expect(call({ [key]: { a: 1 } })).rejects.toThrow("body is its prompt_template");
});

test("warns of a variable in the body, where it does not expand", () => {
  const problemsOf = (prompt_template) =>
    executor.describe({ executor_config: { url: "http://localhost/", headers: {} }, prompt_template }).problems ?? [];
  expect(problemsOf('{"key": "${PAGER_KEY}"}')).toMatchObject([
    { severity: "warning", message: expect.stringContaining("${PAGER_KEY} does not expand") },
  ]);
  expect(problemsOf('{"price": "${{ AMOUNT }}"}')).toEqual([]);
});
