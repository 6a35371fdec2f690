import { startHttpServer } from "@stepgate/test-support";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeRequest, requestSchema } from "../src/index.js";
import { failureOf, Sender, send } from "./send.js";

async function received(config, options) {
  const { url, requests } = await startHttpServer();
  await send({ ...config, url: url + (config.url ?? "") }, options);
  return requests[0];
}

async function refusal(config, options) {
  const { url, requests } = await startHttpServer();
  const error = await failureOf({ url, ...config }, options);
  expect([requests, error.kind]).toEqual([[], "permanent"]);
  return error.message;
}

describe("the method", () => {
  test.each([
    [undefined, "POST", "text"],
    ["put", "PUT", "text"],
    ["DELETE", "DELETE", "text"],
    ["PURGE", "PURGE", "text"],
    ["get", "GET", ""],
    ["HEAD", "HEAD", ""],
  ])("%s goes as %s, with the body %j", async (method, sent, body) => {
    const request = await received({ method, body: "text" });
    expect(request).toMatchObject({ method: sent, body });
    expect(request.headers["content-type"]).toBe(body ? "text/plain" : undefined);
  });

  test.each(["CONNECT", "GET /"])("%s is refused", async (method) => {
    expect(await refusal({ method })).toContain("must be an HTTP method");
  });
});

describe("the url", () => {
  test("keeps data inside its own segment or parameter", async () => {
    const id = "a/b?c=d&e#f é";
    const { url } = await received({ url: "/orders/{{ id }}?q={{ id }}#top" }, { variables: { id } });
    const { pathname, searchParams } = new URL(url, "http://host");
    expect(pathname.split("/").map(decodeURIComponent)).toEqual(["", "orders", id]);
    expect([...searchParams]).toEqual([["q", id]]);
  });

  test("cannot be made to climb by data", async () => {
    const { url, requests } = await startHttpServer();
    await expect(send({ url: `${url}/orders/{{ id }}/cancel` }, { variables: { id: ".." } })).rejects.toThrow('".."');
    expect(requests).toEqual([]);
  });

  test("may come from ${NAME}, whole or in part", async () => {
    const { url, requests } = await startHttpServer();
    await send({ url: "${HOOK}?v=${VERSION:-2}" }, { env: { HOOK: `${url}/a/b` } });
    expect(requests[0].url).toBe("/a/b?v=2");
  });

  test("that is all data needs | safe, and the message says so", async () => {
    const { url, requests } = await startHttpServer();
    expect((await failureOf({ url: "{{ url }}" }, { variables: { url } })).message).toContain("| safe");
    await send({ url: "{{ url | safe }}" }, { variables: { url } });
    expect(requests).toHaveLength(1);
  });

  test("with an empty host does not take its path for the host", async () => {
    const { url, requests } = await startHttpServer();
    const error = await failureOf({ url: `http://\${HOST}/${new URL(url).host}/` }, { env: { HOST: "" } });
    expect([error.code, requests]).toEqual(["bad_url", []]);
  });

  test("gives its user and password as basic authentication", async () => {
    const { url, requests } = await startHttpServer();
    await send({ url: url.replace("//", "//me:p%40ss%@") });
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss%")}`);
  });

  test.each([
    ["hooks.example.com/a", 1],
    ["ftp://example.com", 1],
    ["https://example.com:port/", 1],
    ["HTTPS://example.com", 0],
    ["${HOOK}", 0],
    ["https://{{ region }}.example.com", 0],
  ])("%s has %d problems before it runs", (url, count) => {
    expect(describeRequest(requestSchema.parse({ url })).problems).toHaveLength(count);
  });
});

describe("headers", () => {
  test("carry the idempotency key, unless the author gives another", async () => {
    const options = { idempotencyKey: "run-1:step" };
    expect((await received({}, options)).headers["idempotency-key"]).toBe("run-1:step");
    expect((await received({ headers: { "idempotency-key": "mine" } }, options)).headers["idempotency-key"]).toBe(
      "mine",
    );
  });

  test("expand ${NAME} inside the author's text, and never in data", async () => {
    const headers = { Authorization: "Bearer ${TOKEN}\n", "X-Note": "{{ note }}", "X-Count": 2 };
    const request = await received({ headers }, { env: { TOKEN: "abc" }, variables: { note: "${TOKEN}" } });
    expect(request.headers).toMatchObject({ authorization: "Bearer abc", "x-note": "${TOKEN}", "x-count": "2" });
  });

  test("send other scripts as UTF-8", async () => {
    const { headers } = await received({ headers: { Title: "{{ title }}" } }, { variables: { title: "Café 🚨" } });
    expect(Buffer.from(headers.title, "latin1").toString()).toBe("Café 🚨");
  });

  test.each(["{{ note }}", "{{ note | safe }}", "${NOTE}"])(
    "refuse a line break in %s, without showing it",
    async (value) => {
      const note = "hidden\r\nX-Admin: yes";
      const message = await refusal({ headers: { "X-Note": value } }, { variables: { note }, env: { NOTE: note } });
      expect(message).toMatch(/control character|line break/);
      expect(message).not.toContain("hidden");
    },
  );

  test.each([
    [{ "Content-Length": "5" }, "is set automatically"],
    [{ "X Note": "a" }, "is not a header name"],
    [{ Authorization: "${NO_SUCH_TOKEN}" }, "NO_SUCH_TOKEN"],
  ])("%j is refused", async (headers, message) => {
    expect(await refusal({ headers }, { env: {} })).toContain(message);
  });
});

describe("the body", () => {
  const variables = { text: 'a "b" & <c>\n\\' };

  test.each([
    ["application/json", '{"t": "{{ text }}"}', '{"t": "a \\"b\\" & <c>\\n\\\\"}'],
    ["Application/Vnd.Api+JSON; charset=utf-8", '["{{ text }}"]', '["a \\"b\\" & <c>\\n\\\\"]'],
    ["application/x-ndjson", '{}\n["{{ text }}"]\n', '{}\n["a \\"b\\" & <c>\\n\\\\"]\n'],
    ["text/plain", "{{ text }}", variables.text],
  ])("is escaped for %s", async (type, body, sent) => {
    const request = await received({ content_type: type, body }, { variables });
    expect([request.headers["content-type"], request.body]).toEqual([type, sent]);
  });

  test.each(["application/xml", "application/soap+xml", "text/html"])("shows values as text in %s", async (type) => {
    const { body } = await received({ content_type: type, body: "<t>{{ text }}</t>" }, { variables });
    expect(body).toMatch(/^<t>a &[^"<>]+ &amp; &lt;c&gt;\n\\<\/t>$/);
  });

  test("is not sent as JSON lines unless each line parses", async () => {
    const request = { content_type: "application/jsonl", body: '{}\n{"text":\n"{{ text }}"}' };
    await expect(received(request, { variables })).rejects.toThrow("Line 2 of the rendered text is not valid JSON");
  });

  test("follows a Content-Type header rather than content_type", async () => {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const request = await received(
      { headers, content_type: "text/plain", body: "t={{ text }}&n=1\n\n" },
      { variables },
    );
    expect(request.headers).toMatchObject(headers);
    expect(Object.fromEntries(new URLSearchParams(request.body))).toEqual({ t: variables.text, n: "1" });
  });

  test("is not sent if it should be JSON and is not", async () => {
    expect(await refusal({ content_type: "application/json", body: '{"a": 1,}' })).toContain("JSON");
  });

  test("may be left out", async () => {
    const { body, headers } = await received({ content_type: "application/json", body: "\n" });
    expect([body, headers["content-type"]]).toEqual(["", undefined]);
  });

  test("brings any text to the receiver unchanged", async () => {
    const { url, requests } = await startHttpServer();
    const sender = new Sender();
    const property = fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
      const config = { url: `${url}?t={{ text }}`, content_type: "application/json", body: '{"t": "{{ text }}"}' };
      await send(config, { sender, variables: { text } });
      const request = requests.at(-1);
      expect([JSON.parse(request.body).t, new URL(request.url, url).searchParams.get("t")]).toEqual([text, text]);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
