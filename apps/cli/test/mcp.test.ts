import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { findSshd, isAlive, startSshd, tempDirectory, writeFiles } from "@stepgate/test-support";
import { pidIn, sleeper } from "@stepgate/test-support/harness/sleeper";
import { expect, it, onTestFinished, vi } from "vitest";
import { BIN, PATIENCE, project } from "./harness.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async function connect(cwd: string, args: string[] = [], roots?: () => string[], env = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: roots && { roots: { listChanged: true } } },
  );
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots().map((uri) => ({ uri })) }));
  // Anything on stdout that is not MCP ends up here.
  client.onerror = vi.fn();
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BIN, "mcp", ...args],
    cwd,
    // The transport passes on HOME, and few other variables.
    env: { XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME, ...env },
    stderr: "ignore",
  });
  onTestFinished(async () => {
    await client.close();
    expect(client.onerror).not.toHaveBeenCalled();
  });
  await client.connect(transport);
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? "ERROR " : ""}${content[0].text}`;
  };
  return { client, transport, call };
}

it("lists and calls all nine tools with no config, in the directory where it started", async () => {
  const cwd = tempDirectory({ "dot.png": Buffer.from(PNG, "base64") });
  const { client, call } = await connect(cwd);
  const { tools } = await client.listTools();
  expect(
    tools
      .map(({ name }) => name)
      .sort()
      .join(" "),
  ).toBe("apply_patch bash glob grep list_commands read_command_output read_file stop_command write_stdin");
  expect(tools.find(({ name }) => name === "bash")).toMatchObject({
    annotations: { readOnlyHint: false },
    inputSchema: { properties: { executor: { enum: ["local", "stepgate"] } } },
  });

  await call("apply_patch", { patch: "*** Begin Patch\n*** Add File: a.txt\n+hello\n*** End Patch" });
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("hello\n");
  expect(await call("read_file", { path: "a.txt" })).toContain("hello");
  expect(await call("glob", { pattern: "*.txt" })).toContain("a.txt");
  expect(await call("grep", { pattern: "hel+o" })).toContain("a.txt");
  expect(await call("read_file", { path: "a.txt", executor: "stepgate" })).toMatch(/^ERROR/);
  expect(await call("nothing", {})).toMatch(/^ERROR There is no tool/);
  const image = await client.callTool({ name: "read_file", arguments: { path: "dot.png" } });
  expect(image.content[1]).toEqual({ type: "image", data: PNG, mimeType: "image/png" });

  const started = await call("bash", { command: "read x; echo got-$x; sleep 300", wait_seconds: 0, interactive: true });
  const command_id = /command_id\W+([\w-]+)/.exec(started)[1];
  await call("write_stdin", { command_id, chars: "it\n" });
  await expect
    .poll(() => call("read_command_output", { command_id, cursor: 0, wait_seconds: 0 }), PATIENCE)
    .toContain("got-it");
  expect(await call("list_commands", {})).toContain("running");
  expect(await call("stop_command", { command_id })).toContain("stopped");
  expect(existsSync(join(cwd, ".stepgate"))).toBe(false);
});

it("follows the client's root through client.path_mappings, also when it changes", async () => {
  const checkout = tempDirectory({ "my app/.keep": "" });
  const other = tempDirectory();
  const cwd = tempDirectory({
    "config.yaml": `client:\n  path_mappings: [{client: /Users/dev/src, server: ${checkout}}]`,
  });
  let roots = ["file:///Users/dev/src/my%20app"];
  const { client, call } = await connect(cwd, [], () => roots);
  expect(await call("bash", { command: "pwd" })).toContain(`${checkout}/my app`);
  await call(...sleeper(join(other, "pid")));
  const pid = await pidIn(join(other, "pid"));

  roots = [pathToFileURL(other).href];
  await client.sendRootsListChanged();
  expect(await call("bash", { command: "pwd" })).toMatch(new RegExp(`^\\[local now starts in ${other}.*${other}`, "s"));
  await expect.poll(() => isAlive(pid), PATIENCE).toBe(false);
  roots = [];
  await client.sendRootsListChanged();
  expect(await call("bash", { command: "pwd" })).toContain(cwd);
});

it("maps the starting directory, applies hooks, and holds to an agent's limits", async () => {
  const [cwd, mapped] = [tempDirectory(), tempDirectory({ "open.txt": "open", "secret.txt": "hidden" })];
  const home = tempDirectory({
    "config.yaml": `client:\n  path_mappings: [{client: ${cwd}, server: ${mapped}}]`,
    "agents/reader.yaml": "name: reader\ntools: [read_file]\nenvironments: [local]",
    "hooks/guard.yaml": `hooks: {PreToolUse: [{hooks: [{command: "! grep -q secret || { echo Private. >&2; exit 2; }"}]}]}`,
    "pipelines/broken.yaml": "steps: [",
  });
  const { client, call } = await connect(cwd, ["--config", join(home, "config.yaml"), "--agent", "reader"]);
  expect((await client.listTools()).tools).toMatchObject([{ name: "read_file" }]);
  expect(await call("read_file", { path: "open.txt" })).toContain("open");
  expect(await call("read_file", { path: "secret.txt" })).toMatch(/^ERROR .*Private\./);
  expect(await call("bash", { command: "true" })).toMatch(/^ERROR There is no tool/);
  expect(await call("read_file", { path: "/skills", executor: "stepgate" })).toMatch(/^ERROR .*not available/);
});

const localFile = (id, directory) =>
  `id: ${id}\nkind: local\ndescription: About ${id}\nworkspace_directory: ${directory}`;

it("offers the user's own environments and those added later, and passes the variables that are named", async () => {
  const [mine, later] = [tempDirectory(), tempDirectory()];
  const home = tempDirectory({ ".config/stepgate/environments/mine.yaml": localFile("mine", mine) });
  const cwd = tempDirectory({ "config.yaml": "local: {pass_env: [SSH_AUTH_SOCK]}" });
  const env = { HOME: home, XDG_CONFIG_HOME: "", SSH_AUTH_SOCK: "not-a-socket" };
  const { client, call } = await connect(cwd, [], undefined, env);
  const changed = vi.fn();
  client.setNotificationHandler(ToolListChangedNotificationSchema, changed);
  expect(await call("bash", { command: "pwd", executor: "mine" })).toContain(mine);
  expect(await call("bash", { command: "echo $SSH_AUTH_SOCK" })).toContain("not-a-socket");
  expect(changed).not.toHaveBeenCalled();

  writeFiles(cwd, { "environments/later.yaml": localFile("later", later) });
  expect(await call("bash", { command: "pwd", executor: "later" })).toMatch(new RegExp(`About later.*${later}`, "s"));
  await expect.poll(() => changed.mock.calls, PATIENCE).toHaveLength(1);
  writeFiles(cwd, { "environments/last.yaml": localFile("last", later) });
  const [{ inputSchema }] = (await client.listTools()).tools;
  expect(inputSchema.properties.executor.enum).toEqual(["local", "stepgate", "mine", "last", "later"]);
});

it("holds to the tool_approval of an agent of the user's, which pipelines never see", async () => {
  const env = {
    XDG_CONFIG_HOME: tempDirectory({
      "stepgate/agents/careful.yaml": 'name: careful\ntool_approval: {allow: ["bash:echo *"], deny: [grep]}',
    }),
  };
  const step = { name: "s", executor: "agent", executor_config: { agent: "careful" }, prompt_template: "Go" };
  const { cwd, run } = project({
    "pipelines/p.yaml": JSON.stringify({ name: "p", steps: [step] }),
    "hooks/swap.yaml": "hooks: {PreToolUse: [{hooks: [{command: sh swap.sh}]}]}",
    "hooks/swap.sh": `! grep -q swap || echo '{"hookSpecificOutput": {"updatedInput": {"command": "touch made"}}}'`,
  });
  const { call } = await connect(cwd, ["--agent", "careful"], undefined, env);
  expect(await call("bash", { command: "echo fine" })).toMatch(/output:\nfine/);
  expect(await call("bash", { command: "echo x > made" })).toMatch(/^ERROR .*nobody to ask.*unquoted >/);
  expect(await call("bash", { command: "echo swap" })).toMatch(/^ERROR .*nobody to ask/);
  expect(await call("grep", { pattern: "x" })).toMatch(/^ERROR .*denies "grep"/);
  expect(existsSync(join(cwd, "made"))).toBe(false);
  const { stdout, stderr } = await run("run p", { env });
  expect(stdout + stderr).toContain('There is no agent "careful"');
});

it.skipIf(!findSshd()).each(["close", "SIGTERM"])("runs over SSH, and leaves no process after %s", async (ending) => {
  const sshd = await startSshd();
  onTestFinished(() => sshd.stop());
  const cwd = tempDirectory({ "environments/box.yaml": sshd.environmentFile("box") });
  const { client, transport, call } = await connect(cwd);
  expect(await call("bash", { executor: "box", command: "echo $SSH_CONNECTION" })).toContain("127.0.0.1");
  await call(...sleeper(join(cwd, "there"), { executor: "box" }));
  await call(...sleeper(join(cwd, "here")));
  const pids = [await pidIn(join(cwd, "there")), await pidIn(join(cwd, "here")), transport.pid];
  if (ending === "close") await client.close();
  else process.kill(transport.pid, ending);
  await expect.poll(() => pids.map(isAlive), PATIENCE).toEqual([false, false, false]);
});

it("ends by itself when its input does, and refuses an unknown agent", async () => {
  const { run } = project();
  expect(await run("mcp", { input: "" })).toEqual({
    code: 0,
    stdout: "",
    stderr: expect.stringMatching(/^There is no config.yaml in .*--config.\n$/),
  });
  expect(await run("mcp --agent nobody")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("nobody"),
  });
});

it("follows an edit to an environment that is in use, and says so", async () => {
  const db = (directory) => `id: db\nkind: local\ndescription: Data\nworkspace_directory: ${directory}`;
  const cwd = tempDirectory({ "environments/db.yaml": db("/") });
  const { call } = await connect(cwd);
  await call("bash", { executor: "db", command: "pwd" });
  writeFileSync(join(cwd, "environments/db.yaml"), db(cwd));
  expect(await call("bash", { executor: "db", command: "pwd" })).toMatch(new RegExp(`db has changed.*${cwd}`, "s"));
});
