import { runStep } from "@stepgate/core";
import { startHttpServer } from "@stepgate/test-support";
import { afterAll, expect, test } from "vitest";
import { WebhookExecutor } from "../src/index.js";

const executor = new WebhookExecutor();
afterAll(() => executor.close());

const env = { KEY: "a+b&c='d' é/#" };
const variables = { text: "x&admin=1 ${KEY}", hosts: ["a", 2], labels: { a: 1 }, nothing: null };
const written = {
  key: "${KEY}",
  "a b[]": ["{{ text }}", "{{ hosts }}"],
  limit: 10,
  dry: "{{ 1 > 2 }}",
  note: "{{ absent | default('') }}",
  left_out: "{{ absent | default([]) }}",
};
const sent = [
  ["key", env.KEY],
  ["a b[]", variables.text],
  ["a b[]", "a"],
  ["a b[]", "2"],
  ["limit", "10"],
  ["dry", "false"],
  ["note", ""],
];

async function prepare(config, prompt_template = "") {
  const { url, requests } = await startHttpServer((request, response) => response.end(request.url));
  const step = { executor_config: { url: `${url}/p?own=%2F#end`, ...config }, prompt_template };
  return { requests, run: () => runStep(executor, step, { variables, env }) };
}

test("query is encoded after the url's own, and its secret is masked in an echo", async () => {
  const { requests, run } = await prepare({ method: "GET", query: written });
  expect((await run()).next_step_context).toContain("/p?own=%2F&key=***&");
  expect([...new URL(requests[0].url, "http://h").searchParams]).toEqual([["own", "/"], ...sent]);
});

test("form is encoded as the body", async () => {
  const { requests, run } = await prepare({ form: written });
  await run();
  expect(requests[0].headers["content-type"]).toBe("application/x-www-form-urlencoded");
  expect([...new URLSearchParams(requests[0].body)]).toEqual(sent);
});

test.each([
  [{ query: { a: "{{ absent }}" } }, '"absent" is undefined'],
  [{ form: { a: "app={{ nothing }}" } }, "A value is None"],
  [{ query: { a: "{{ labels }}" } }, "query.a must be text"],
  [{ query: { a: "${UNSET}" } }, "UNSET"],
  [{ form: { a: "1" }, method: "GET" }, 'Write "query" in place of "form"'],
  [{ form: { a: "1" }, content_type: "application/json" }, "Remove the other content type"],
  [{ form: { a: "1" } }, "A request has one body", "{}"],
])("%j sends nothing", async (config, message, template = "") => {
  const { requests, run } = await prepare(config, template);
  await expect(run()).rejects.toThrow(message);
  expect(requests).toEqual([]);
});
