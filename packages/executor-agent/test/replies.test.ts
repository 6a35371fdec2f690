import { startHttpServer } from "@stepgate/test-support";
import { PROTOCOLS, startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, test } from "vitest";
import { openProject, pipelineOf, setUp } from "./helpers.js";

const DRAFT = '{"confidence":0.95,"summary":"restart"}';
const THOUGHT = { text: `<think>I could answer ${DRAFT} but the replica is behind.</think> Do not restart.` };
const ID = "8202522731445525543";

test.each([
  ["in tags", THOUGHT],
  ["in the protocol's own part", { thinking: DRAFT, text: "Do not restart." }],
  ["after a lower verdict", { text: `${verdict(0.1).text} The log said ${DRAFT}` }],
])("a draft %s makes the agent be asked again", async (_, answer) => {
  for (const protocol of PROTOCOLS) {
    const { run } = await setUp([answer, verdict(0.1)], { protocol });
    expect((await run()).confidence).toBe(0.1);
  }
});

test.each([
  ["verifier", { verifier: { executor: "agent" } }],
  ["judge", { grounding: { agent: "default", enforce: true } }],
])("a %s's draft opens no gate", async (_, review) => {
  const model = await startModelServer([verdict(0.95), THOUGHT, THOUGHT]);
  const { engine } = await openProject(
    { executors: { agent: { providers: { main: model.provider("openai_chat") }, default_model: "main/big" } } },
    { "agents/default.yaml": "name: default", "pipelines/job.yaml": pipelineOf({}, review) },
  );
  expect((await engine.run("job", { summary: "db-1" })).status).toBe("escalated");
  expect(model.seen).toHaveLength(3);
});

const properties = {
  id: { type: "integer" },
  name: { type: "string" },
  more: { type: "array", items: { $ref: "#/$defs/id" } },
};
const inputSchema = { type: "object", properties, $defs: { id: { anyOf: [{ type: "number" }, { type: "null" }] } } };
const STARTED = { protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "n", version: "1" } };
const RESULTS = { initialize: STARTED, "tools/list": { tools: [{ name: "close", inputSchema }] } };

/** Its tool gives back the request's own text, which a server on the SDK would have parsed. */
function echo(line, results) {
  const { id, method } = JSON.parse(line);
  const result = results[method] ?? { content: [{ type: "text", text: line }] };
  return id === undefined ? "" : JSON.stringify({ jsonrpc: "2.0", id, result });
}

async function overHttp() {
  const { url } = await startHttpServer(({ method, body }, response) => {
    const reply = method === "POST" ? echo(body, RESULTS) : undefined;
    response
      .writeHead(reply === undefined ? 405 : reply ? 200 : 202, { "content-type": "application/json" })
      .end(reply);
  });
  return { url };
}

function overStdio() {
  const onLine = `(line) => console.log((${echo})(line, ${JSON.stringify(RESULTS)}))`;
  const code = `require("node:readline").createInterface({ input: process.stdin }).on("line", ${onLine})`;
  return { command: process.execPath, args: ["-e", code] };
}

test.each([
  ["anthropic", overHttp],
  ["openai_chat", overStdio],
])("a 64-bit id from %s reaches a tool whole, in the type that it asks for", async (protocol, serve) => {
  const calls = [["tickets__close", `{"id": ${ID}, "name": ${ID}, "more": [${ID}, 7]}`]];
  const { run, seen } = await setUp([{ calls }, verdict()], {
    protocol,
    settings: { mcp_servers: { tickets: await serve() } },
    agent: { mcp_servers: ["tickets"] },
  });
  await run();
  expect(seen[1].results).toEqual([expect.stringContaining(`{"id":${ID},"name":"${ID}","more":[${ID},7]}`)]);
});
