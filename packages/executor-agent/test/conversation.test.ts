import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { defineExecutor, runStep } from "@stepgate/core";
import { EnvironmentCatalog } from "@stepgate/environments";
import { isAlive, tempDirectory } from "@stepgate/test-support";
import { PROTOCOLS, verdict } from "@stepgate/test-support/fakes/model-server";
import { pidIn, sleeper } from "@stepgate/test-support/harness/sleeper";
import { expect, onTestFinished, test, vi } from "vitest";
import { PATIENT, setUp, TRACKER } from "./helpers.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const OK = { text: "Done." };
const withTracker = (tracker = {}, agent = {}) => ({
  settings: { mcp_servers: { tracker: { ...TRACKER, ...tracker } } },
  agent: { mcp_servers: ["tracker"], ...agent },
});

test("a change of location waits for idle, stops commands, resets the sandbox and is told to the model", async () => {
  const directory = tempDirectory({ "AGENTS.md": "Rules at the top.", "api/AGENTS.md": "Rules of the API." });
  const patch = "*** Begin Patch\n*** Add File: note.txt\n+x\n*** End Patch";
  let release: () => void;
  const held = new Promise((resolve) => {
    release = () => resolve({ calls: [["read_file", { executor: "stepgate", path: "note.txt" }]] });
  });
  const { executor, seen } = await setUp(
    () =>
      [
        {
          calls: [
            sleeper(join(directory, "pid")),
            ["apply_patch", { executor: "stepgate", patch }],
            ["tracker__whoami", {}],
          ],
        },
        held,
        OK,
        {
          calls: [
            ["read_file", { executor: "stepgate", path: "note.txt" }],
            ["tracker__whoami", {}],
          ],
        },
        OK,
        OK,
      ][seen.length - 1],
    withTracker(),
  );
  const conversation = await executor.openConversation({ clientDirectory: directory });
  expect(conversation).toMatchObject({ agent: "default", model: { provider: "main", model: "big" } });
  const first = conversation.send("Begin.");
  const pid = await pidIn(join(directory, "pid"));
  const changed = conversation.changeLocation({ workingDirectory: "api" });
  await expect.poll(() => seen.length, PATIENT).toBe(2);
  expect([isAlive(pid), conversation.location.workingDirectory]).toEqual([true, directory]);

  release();
  expect(await first).toMatchObject({ text: "Done.", usage: { input_tokens: 300, output_tokens: 60 } });
  expect(seen[2].results[3]).not.toContain("Error");
  expect(await changed).toMatchObject({ environment: "local", workingDirectory: join(directory, "api") });
  await expect.poll(() => [pid, JSON.parse(seen[1].results[2]).pid].map(isAlive), PATIENT).toEqual([false, false]);

  await conversation.send("Go on.");
  expect(seen[0].system).toContain("Rules at the top.");
  expect(seen[3].system).toContain("Rules of the API.");
  expect(seen[3].userTexts).toEqual(["Begin.", expect.stringMatching(/location has changed.*\/api.*Go on\.$/s)]);
  expect(seen[4].results[4]).toContain("no file");
  expect(JSON.parse(seen[4].results[5]).cwd).toBe(join(directory, "api"));

  await expect(conversation.changeLocation({ workingDirectory: "nowhere" })).rejects.toThrow("no directory");
  await conversation.clear();
  await conversation.send("Again.");
  expect(seen[5].userTexts).toEqual(["Again."]);
  await conversation.close();
  await expect(conversation.send("More.")).rejects.toMatchObject({ code: "closed" });
});

test("a conversation cannot move to an environment that its agent lacks", async () => {
  const { executor } = await setUp([], { agent: { environments: ["stepgate"] } });
  await expect(executor.openConversation({ environment: "local" })).rejects.toThrow("not available");
  const conversation = await executor.openConversation();
  await expect(conversation.changeLocation({ environments: ["local"] })).rejects.toThrow("not available");
  expect((await conversation.changeLocation({ environments: "all" })).environments).toMatchObject([{ id: "stepgate" }]);
});

test.each(PROTOCOLS)("goes on after a turn is stopped in a tool, and shows images, over %s", async (protocol) => {
  const directory = tempDirectory({ "dot.png": Buffer.from(PNG, "base64") });
  const calls = [
    ["read_file", { path: "dot.png" }],
    sleeper(join(directory, "pid"), { wait_seconds: 60 }),
    ["glob", { pattern: "*" }],
  ];
  const { executor, seen } = await setUp([{ calls }, OK], { protocol });
  const conversation = await executor.openConversation({ clientDirectory: directory });
  const controller = new AbortController();
  const turn = conversation.send("Begin.", { signal: controller.signal });
  const pid = await pidIn(join(directory, "pid"));
  controller.abort(new Error("Stopped."));
  await expect(turn).rejects.toThrow("Stopped.");

  expect(await conversation.send("And now?")).toMatchObject({ text: "Done." });
  expect(seen[1].images).toEqual([PNG]);
  expect(seen[1].results.slice(1)).toEqual([1, 2].map(() => expect.stringContaining("turn was stopped")));
  await executor.close();
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
});

test("a step's background commands stop when it ends, and its trace is cut where the model's view is not", async () => {
  const directory = tempDirectory({ "long.txt": `${"a".repeat(500)}end\n` });
  let pid: number;
  const { run, seen, trace } = await setUp(
    async ({ results }) => {
      if (results.length === 0)
        return { calls: [["read_file", { path: "long.txt" }], sleeper(join(directory, "pid"))] };
      pid = await pidIn(join(directory, "pid"));
      return verdict(isAlive(pid) ? 1 : 0);
    },
    {
      agent: { environments: ["local"] },
      options: { catalog: new EnvironmentCatalog({ workspaceDirectory: directory }) },
    },
  );
  expect(await run({ trace_max_chars: 50 })).toMatchObject({ confidence: 1 });
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
  expect(seen[1].results[0]).toContain("aend");
  expect(trace.find(({ type }) => type === "tool_result").content).toMatch(/^.{50}… \[cut\]$/s);
});

test("an MCP server serves an agent that has only the sandbox, through the hooks and with no inherited secrets", async () => {
  vi.stubEnv("SERVICE_SECRET", "not for servers");
  onTestFinished(() => vi.unstubAllEnvs());
  const hooks = [
    {
      event: "PreToolUse",
      matcher: "tracker__ticket",
      run: ({ tool_input: { id } }) => ({ 1: { deny: "That one is private." }, 2: { updatedInput: { id: 20 } } })[id],
    },
  ];
  const { run, seen, trace } = await setUp(
    ({ results, tools }) => {
      if (results.length > 0) return verdict();
      const dotted = Object.keys(tools).find((name) => name.startsWith("tracker__dotted_name_"));
      return {
        calls: [...[1, 2, "three"].map((id) => ["tracker__ticket", { id }]), ["tracker__whoami", {}], [dotted, {}]],
      };
    },
    {
      ...withTracker({
        args: [...TRACKER.args, "--stubborn", "$(id) 'x'"],
        tools: ["ticket", "whoami", "dotted.name"],
      }),
      options: { hooks },
    },
  );
  await run();
  const [denied, rewritten, invalid, who, long] = seen[1].results;
  expect(seen[0].tools).not.toHaveProperty("tracker__crash");
  expect(denied).toContain("That one is private.");
  expect(trace).toContainEqual(
    expect.objectContaining({ type: "tool_denied", name: "tracker__ticket", server: "tracker" }),
  );
  expect(rewritten).toBe("Ticket 20 is open");
  expect(invalid).toMatch(/^Error: .*number/s);
  expect(long).toMatch(/^x{65536}… \[cut\]$/);
  const { pid, ...facts } = JSON.parse(who);
  expect(facts).toEqual({ cwd: process.cwd(), args: ["--stubborn", "$(id) 'x'"], ssh: false });
  await expect.poll(() => isAlive(pid), PATIENT).toBe(false);
});

test("a step that gives up an environment gives up its MCP servers", async () => {
  const { run, seen } = await setUp([verdict()], withTracker({}, { environments: "all", tools: ["glob"] }));
  await run({ environments: ["stepgate"] });
  expect(Object.keys(seen[0].tools)).toEqual(["glob"]);
});

test("an MCP server that dies gives an error to the model, and is started again for the next turn", async () => {
  const script = [{ calls: [["tracker__crash", {}]] }, OK, { calls: [["tracker__ticket", { id: 7 }]] }, OK];
  const { executor, seen } = await setUp(script, withTracker());
  const conversation = await executor.openConversation();
  await conversation.send("One.");
  await conversation.send("Two.");
  expect(seen[3].results).toEqual([expect.stringMatching(/exited with code 3.*out of tickets/), "Ticket 7 is open"]);
});

test.each([
  [{ command: "no-such-mcp-program" }, /code 127.*not found.*mcp_servers\.tracker/],
  [{ command: "sleep", args: ["300"], timeout_seconds: 0.2 }, /timed out/],
  [{ environment: "stepgate" }, /runs no outside programs/],
  [{ environment: "nowhere" }, /no environment "nowhere"/],
  [{ tools: ["tickt"] }, /Did you mean "ticket"/],
])("an MCP server with %j fails the step before any model call", async (change, message) => {
  const { run } = await setUp([], withTracker(change));
  await expect(run()).rejects.toMatchObject({ code: "mcp_failed", message: expect.stringMatching(message) });
});

test("calls a Streamable HTTP server with its headers, and ends the session", async () => {
  const mcp = new McpServer({ name: "metrics", version: "1" });
  mcp.registerTool("rate", {}, () => ({
    content: [
      { type: "text", text: "7.2%" },
      { type: "image", data: PNG, mimeType: "image/png" },
    ],
  }));
  const ended = vi.fn();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one", onsessionclosed: ended });
  await mcp.connect(transport);
  const http = createServer((request, response) =>
    request.headers.authorization === "Bearer metrics"
      ? transport.handleRequest(request, response)
      : response.writeHead(401).end(),
  );
  await new Promise((listening) => http.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void http.close().closeAllConnections());

  const metrics = { url: `http://127.0.0.1:${http.address().port}/mcp`, headers: { authorization: "Bearer metrics" } };
  const { run, seen } = await setUp([{ calls: [["metrics__rate", {}]] }, verdict()], {
    settings: { mcp_servers: { metrics } },
    agent: { mcp_servers: ["metrics"] },
  });
  await run();
  expect(seen[1]).toMatchObject({ results: [expect.stringContaining("7.2%")], images: [PNG] });
  await expect.poll(() => ended.mock.calls.length, PATIENT).toBe(1);
});

test("another executor can run several agents in one step", async () => {
  const { executor, seen } = await setUp([0.1, 0.2, 0.3].map((confidence) => verdict(confidence)));
  const panel = defineExecutor({
    name: "panel",
    async run({ context }) {
      const votes = [];
      for (const prompt_template of ["One.", "One.", "Two."])
        votes.push(
          (await executor.execute({ name: "vote", executor_config: {}, prompt_template }, { ...context })).confidence,
        );
      return { confidence: 1, summary: votes.join() };
    },
  });
  expect([(await runStep(panel, {})).summary, seen.length]).toEqual(["0.1,0.2,0.3", 3]);
});
