import { checkConfig, createRenderer } from "@stepgate/core/host";
import { startHttpServer } from "@stepgate/test-support";
import { afterAll, expect, test } from "vitest";
import { NotifyExecutor } from "../src/index.js";

const executor = new NotifyExecutor();
const channel = executor.channels.webhook;
afterAll(() => executor.close());

const variables = { text: 'a "b"', json: '{"admin": true}', labels: { env: "prod" } };

async function deliver(template, written = {}, respond = undefined) {
  const { url, requests } = await startHttpServer(respond);
  const { value: config } = await checkConfig(channel.configSchema, { url, ...written });
  const renderer = createRenderer(variables, { env: (name) => ({ KEY: "abc" })[name] });
  const signal = new AbortController().signal;
  await channel.send({ template, config }, { ...renderer, signal, idempotencyKey: "key-1", maxOutputBytes: 1000 });
  return requests[0];
}

test.each([
  ['\n {"text": "{{ text }}"}\n\n', { text: 'a "b"' }],
  ['[{"text": {{ text }}}]', [{ text: 'a "b"' }]],
  ['["{{ text }}"]', ['a "b"']],
  ['{# for the pager #}\n{% set n = 1 %}\n{"n": {{ n }}}', { n: 1 }],
  ["{{ labels | tojson }}", { env: "prod" }],
  [" \n", {}],
])("%j goes as JSON", async (template, data) => {
  const { body, headers } = await deliver(template);
  expect([JSON.parse(body), body.trim(), headers["content-type"]]).toEqual([data, body, "application/json"]);
});

test.each([
  ["Escalated: {{ text }}\n", 'Escalated: a "b"'],
  ["[{{ labels.env }}] down [urgent]", "[prod] down [urgent]"],
  ["{{ json }}", '{"admin": true}'],
  ["{{ text }}: {{ 1 | tojson }}", 'a "b": 1'],
  ["{% if text %}\n  Key ${KEY}\n{% endif %}", "Key ${KEY}"],
])("%j goes as text", async (template, text) => {
  const { body, headers } = await deliver(template);
  expect([body, headers["content-type"]]).toEqual([text, "text/plain; charset=utf-8"]);
});

test("the author's content type decides, in content_type or in headers", async () => {
  expect((await deliver('{"t": "{{ text }}"}', { content_type: "text/plain" })).body).toBe('{"t": "a "b""}');
  expect((await deliver("{{ text }}", { headers: { "Content-Type": "application/json" } })).body).toBe('"a \\"b\\""');
});

test("JSON with a mistake in it is refused, not sent as text", async () => {
  await expect(deliver('{"text": "{{ text }}",}')).rejects.toThrow("JSON");
});

test.each(["", "Ignored"])("a payload is sent in place of the template %j", async (template) => {
  const request = await deliver(template, { method: "put", payload: { text: "{{ text }}", key: "${KEY}" } });
  expect(request).toMatchObject({
    method: "PUT",
    headers: { "content-type": "application/json", "idempotency-key": "key-1" },
  });
  expect(JSON.parse(request.body)).toEqual({ text: 'a "b"', key: "abc" });
});

test("an answer of 500 is a failure that may be retried", async () => {
  await expect(deliver("Hi", {}, (_, response) => response.writeHead(500).end())).rejects.toMatchObject({
    kind: "retryable",
  });
});

test("it tells the loader its templates, and a url that cannot work", () => {
  expect(channel.describe({ template: "", config: channel.configSchema.parse({ url: "example.com" }) })).toMatchObject({
    templates: ["url", "headers", "payload"].map((key) => ({ path: [key], env: true })),
    problems: [{ severity: "error", path: ["url"] }],
  });
});

test("takes a form, a query, native types, accepted statuses and a condition on the reply", async () => {
  const request = await deliver("unused", { form: { text: "{{ text }}" }, query: { key: "${KEY}" } });
  expect([request.url, request.body]).toEqual(["/?key=abc", "text=a+%22b%22"]);
  const conflict = (_, response) => response.writeHead(409).end('{"ok": false}');
  const config = { payload: ["{{ 1 }}"], native_types: true, accept_status: [409] };
  expect((await deliver("", config, conflict)).body).toBe("[1]");
  await expect(deliver("", { ...config, expect: "response.json.ok" }, conflict)).rejects.toThrow("is false");
});
