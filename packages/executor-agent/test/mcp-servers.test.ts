import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { EnvironmentCatalog } from "@stepgate/environments";
import { startHttpServer } from "@stepgate/test-support";
import { verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, onTestFinished, test } from "vitest";
import { connectMcpServer } from "../src/mcp/connect.js";
import { offeredSchema } from "../src/mcp/offered-schema.js";
import { toOutput } from "../src/mcp/tool-result.js";
import { setUp } from "./helpers.js";

const { signal } = new AbortController();
const string = { type: "string" };
const TOOLS = ["read", "write"].map((name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
}));

/** A server on the official SDK, with a session for each client. `onCall` gets the HTTP response of the call. */
async function serve(tools, onCall = (_response) => {}) {
  const state = { sessions: new Map(), started: 0, calls: [], isDown: false };
  let latest: unknown;
  const http = createServer(async (request, response) => {
    if (request.method === "POST") latest = response;
    const id = request.headers["mcp-session-id"];
    if (id) return state.sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    if (state.isDown) return response.writeHead(503).end();
    const server = new Server({ name: "n", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      state.calls.push(params.name);
      await onCall(latest);
      return { content: [{ type: "text", text: "Done" }], structuredContent: { id: 7, got: params.arguments } };
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: true,
      onsessioninitialized: (made) => void state.sessions.set(made, transport),
    });
    state.started++;
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${http.address().port}/mcp` });
}

async function connect(settings) {
  const catalog = new EnvironmentCatalog({});
  onTestFinished(() => catalog.close());
  const { tools, close } = await connectMcpServer("s", settings, catalog, {}, signal);
  onTestFinished(close);
  const call = async (name) => {
    const tool = tools.find((one) => one.name === `s__${name}`);
    return (await tool.run(await tool.check({}, signal), signal)).text;
  };
  return { tools, call };
}

test("a model can call a tool whose schemas the providers and the SDK would refuse", async () => {
  const forms = ["content", "url"].map((name) => ({ properties: { [name]: string }, required: [name] }));
  const outputSchema = { type: "object", properties: { a: { $ref: "#/$defs/gone" } }, required: ["a"] };
  const { url } = await serve([
    { name: "attach", inputSchema: { type: "object", anyOf: forms }, outputSchema },
    { name: "untyped", inputSchema: { oneOf: forms }, outputSchema: { description: "Anything" } },
  ]);
  const { run, seen } = await setUp([{ calls: [["s__attach", { url: "u" }]] }, verdict()], {
    settings: { mcp_servers: { s: { url } } },
    agent: { mcp_servers: ["s"] },
  });
  await run();
  for (const name of ["s__attach", "s__untyped"])
    expect(seen[0].tools[name]).toEqual({ type: "object", properties: { content: string, url: string } });
  expect(JSON.stringify(seen[0].body)).toContain("{content} or {url}");
  expect(seen[1].results).toEqual([expect.stringContaining('Done\n{"id":7,"got":{"url":"u"}}')]);
});

test.each([
  [
    "a plain schema",
    { properties: { a: { $ref: "#/$defs/a" } }, $defs: { a: string }, additionalProperties: false },
    { properties: { a: { $ref: "#/$defs/a" } }, $defs: { a: string }, additionalProperties: false },
  ],
  [
    "forms with a tag, and a reference into one",
    {
      oneOf: [
        { properties: { op: { const: "get" }, id: string }, required: ["op", "id"] },
        { properties: { op: { const: "list" }, after: { $ref: "#/oneOf/0/properties/id" } }, required: ["op"] },
      ],
    },
    {
      properties: { op: { anyOf: [{ const: "get" }, { const: "list" }] }, id: string, after: string },
      required: ["op"],
    },
    '{op: "get", id} or {op: "list", after?}',
  ],
  [
    "parts, one of them the whole",
    { allOf: [{ $ref: "#" }, { properties: { a: string } }, { properties: { a: { minLength: 1 } }, required: ["a"] }] },
    { properties: { a: { type: "string", minLength: 1 } }, required: ["a"] },
  ],
  [
    "a reference at the top",
    { $ref: "#/$defs/a~1b", $defs: { "a/b": { properties: { a: string } } }, not: { required: ["b"] } },
    { properties: { a: string }, $defs: { "a/b": { properties: { a: string } } } },
  ],
  [
    "a reference to nothing",
    { properties: { a: { $ref: "#/gone", title: "A" } } },
    { properties: { a: { title: "A" } } },
  ],
  [
    "a condition on the top's own argument",
    { properties: { op: string }, anyOf: [{ properties: { op: { const: "a" } } }, { required: ["id"] }] },
    { properties: { op: string } },
    '{op?: "a"} or {id}',
  ],
])("offers %s as one object", (_, original, offered, forms = undefined) => {
  const notes = forms ? [expect.stringContaining(forms)] : [];
  expect(offeredSchema(original)).toEqual({ schema: { type: "object", ...offered }, notes });
});

test.each([
  [['{ "a": 1, "b": 12345678901234567891 }'], JSON.parse('{"b": 12345678901234567891, "a": 1}'), []],
  [["hello"], { result: "hello" }, []],
  [["1", '{"a": 2}'], { result: [1, { a: 2 }] }, []],
  [[], { result: [] }, ['{"result":[]}']],
  [["Made"], { id: 2 ** 60 }, ['{"id":"1152921504606847000 (rounded)"}']],
])("beside the texts %j, structured content is added only if it says more", (texts, structuredContent, added) => {
  const content = texts.map((text) => ({ type: "text", text }));
  expect(toOutput({ content, structuredContent }).text).toBe([...texts, ...added].join("\n"));
});

test("only the operator makes a tool read-only", async () => {
  const { url } = await serve(TOOLS);
  const { tools } = await connect({ url, read_only_tools: ["read"] });
  expect(tools.map(({ readOnly }) => readOnly)).toEqual([true, false]);
  await expect(connect({ url, read_only_tools: ["reed"] })).rejects.toThrow(/Did you mean "read"/);
});

test("calls that find their session gone share a new one, and each runs once", async () => {
  const server = await serve(TOOLS);
  const { call } = await connect({ url: server.url, read_only_tools: ["read"] });
  server.sessions.clear();
  server.isDown = true;
  expect(await call("write")).toMatch(/HTTP 503 Service Unavailable\./);
  server.isDown = false;
  for (const text of await Promise.all(["read", "write", "read"].map(call))) expect(text).toMatch(/^Done/);
  expect([server.calls.sort(), server.started]).toEqual([["read", "read", "write"], 2]);
});

test("a call that ran and then got a 404 is not sent again", async () => {
  const server = await serve(TOOLS, async (response) => {
    if (server.calls.length > 1) return;
    server.sessions.clear();
    response.writeHead(404).end();
    await new Promise(() => {});
  });
  const { call } = await connect({ url: server.url });
  expect([await call("write"), server.calls]).toEqual([expect.stringMatching(/may have run/), ["write"]]);
  expect(await call("write")).toMatch(/^Done/);
});

test.each([
  [401, "", "permanent", /HTTP 401 Unauthorized\. Its headers need a token.*mcp_servers\.s\./],
  [403, "No scope", "permanent", /HTTP 403 Forbidden: No scope\./],
  [404, "", "retryable", /HTTP 404 Not Found\. Check/],
])("a start that gets %d says so", async (status, body, kind, message) => {
  const { url, requests } = await startHttpServer((_, response) => response.writeHead(status).end(body));
  await expect(connect({ url })).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
  expect(requests).toHaveLength(1);
});
