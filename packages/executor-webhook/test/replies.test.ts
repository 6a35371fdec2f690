import { runStep } from "@stepgate/core";
import { startHttpServer } from "@stepgate/test-support";
import { afterAll, describe, expect, test } from "vitest";
import { WebhookExecutor } from "../src/index.js";

const executor = new WebhookExecutor();
afterAll(() => executor.close());

async function call(config, reply, status = 200, headers = {}) {
  const { url } = await startHttpServer((_, response) => response.writeHead(status, headers).end(reply));
  return runStep(executor, { executor_config: { url, ...config } }, { variables: { wanted: "up", response: 1 } });
}

describe("expose_response", () => {
  const exposed = { expose_response: true };

  test("gives the status, the headers without credentials, and the whole reply", async () => {
    const text = `[9007199254740993, "${"x".repeat(1000)}"]`;
    const headers = { Link: ["<a>", "<b>"], "Set-Cookie": "session=secret", Authorization: "secret" };
    const output = await call(exposed, text, 201, headers);
    expect(output.fields.response).toMatchObject({
      status_code: 201,
      headers: { link: "<a>, <b>" },
      text,
      json: ["9007199254740993", "x".repeat(1000)],
    });
    expect(JSON.stringify(output)).not.toContain("secret");
  });

  test("has no json for a reply that is not JSON", async () => {
    expect((await call(exposed, "<html>")).fields.response).not.toHaveProperty("json");
  });

  test("hides a reply's own field of that name only when it is set", async () => {
    const reply = '{"id": 1, "response": {"status_code": 500}}';
    expect((await call({ parse_json: true }, reply)).fields).toEqual(JSON.parse(reply));
    expect((await call({ parse_json: true, ...exposed }, reply)).fields).toMatchObject({
      id: 1,
      response: { status_code: 200, json: JSON.parse(reply) },
    });
  });
});

test("accept_status adds to 2xx, and to nothing else", async () => {
  const config = { accept_status: [302, 404], expose_response: true };
  expect((await call(config, "", 302, { Location: "/next" })).fields.response.headers.location).toBe("/next");
  for (const status of [200, 404]) expect((await call(config, "", status)).confidence).toBe(1);
  await expect(call(config, "", 403)).rejects.toMatchObject({ code: "http_status" });
  await expect(call({ accept_status: [4040] }, "")).rejects.toThrow("accept_status");
});

describe("expect", () => {
  test.each([
    "response.json.state == wanted and response.body.state == 'up'",
    "{{ response.status_code == 200 and 'up' in response.text and response.headers.date is defined }}",
    "response.json.error | default(none) is none",
  ])("%s passes", async (condition) => {
    expect(await call({ expect: condition }, '{"state": "up"}')).toMatchObject({ confidence: 1, fields: {} });
  });

  test.each([
    ["response.json.ok", '{"ok": false}', "retryable", 'answered 200, but "expect" is false: response.json.ok'],
    ["response.json.state != 'down'", "{}", "retryable", 'It reads "state", which is not there'],
    ["response.json.state != 'down'", "<html>", "retryable", 'It reads "json"'],
    ["response.json and wanetd != 'down' or wanetd", "{}", "retryable", 'It reads "wanetd"'],
    ["response.json.lag < 5", '{"lag": "none"}', "permanent", "Cannot compare a string with a number"],
  ])("%s fails on %s", async (condition, body, kind, message) => {
    await expect(call({ expect: condition }, body)).rejects.toMatchObject({
      kind,
      message: expect.stringContaining(message),
      rawResponse: { status_code: 200, body },
    });
  });

  test("does not accept a status by itself", async () => {
    await expect(call({ expect: "response.status_code" }, "", 500)).rejects.toMatchObject({ code: "http_status" });
  });

  test.each(["", "200", "a ==", "{{ a }} == 1", "a }}{{ b"])("%j is a bad config", async (condition) => {
    await expect(call({ expect: condition }, "")).rejects.toMatchObject({ code: "bad_config" });
  });
});
