import { cpSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { KEY, startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, test } from "vitest";
import { AgentExecutor } from "../src/index.js";
import { IDENTITY } from "../src/mcp/identity.js";
import { openEngine, openProject, pipelineOf, TRACKER } from "./helpers.js";

async function project(files, settings = {}, script = []) {
  const model = await startModelServer(script);
  const agent = { providers: { main: model.provider("anthropic") }, default_model: "main/big", ...settings };
  const opened = await openProject({ executors: { agent } }, files);
  const problems = async () =>
    (await opened.engine.validate()).map((p) => `${basename(p.file)}:${p.line}:${p.column} ${p.severity} ${p.message}`);
  return { ...opened, problems, seen: model.seen };
}

test("package.json lists the config sections that the class reads", () => {
  const { stepgate } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  expect(["executors.agent", ...stepgate.sections]).toEqual(
    // The engine owns auth.
    Object.keys(AgentExecutor.configSections).filter((path) => !path.startsWith("auth.")),
  );
});

test.each([
  ["name: other", /^a.yaml:1:1 error .*must match the file's name/],
  ["", /^a.yaml:1:1 error .*name.* required/],
  ["name: a\nmodel: big", /^a.yaml:2:1 error .*provider\/model/],
  ["name: a\nmodel: mian/big", /^a.yaml:2:1 error .*Did you mean "main"/],
  ["name: a\nmodel_fallbacks: [main/x, constructor/y]", /^a.yaml:2:27 error There is no provider "constructor"/],
  ["name: a\ntools: [grep, bassh]", /^a.yaml:2:15 error .*bash/],
  ["name: a\ntool: [grep]", /^a.yaml:2:1 error .*Did you mean "tools"/],
  ["name: a\nenvironments: [local, gpu]", /^a.yaml:2:23 error There is no environment "gpu"/],
  ["name: a\nenvironments: local", /^a.yaml:2:1 error .*list/],
  ["name: a\nenvironments: [local]\ndefault_environment: stepgate", /^a.yaml:3:1 error .*not in environments/],
  ["name: a\nmcp_servers: [tracker]", /^a.yaml:2:15 error There is no MCP server "tracker"/],
  ["name: a\nmax_steps: 0", /^a.yaml:2:1 error .*max_steps/],
])("locates the mistake in the agent file %j", async (text, problem) => {
  const { problems } = await project({ "agents/a.yaml": text });
  expect(await problems()).toEqual([expect.stringMatching(problem)]);
});

test("with single sign-on, an agent may ask people who are not in auth.users", async () => {
  const model = await startModelServer([]);
  const agent = { providers: { main: model.provider("anthropic") }, default_model: "main/big" };
  const auth = { proxy: { trusted_addresses: ["10.0.0.1"], user_header: "X-User", default_role: "approver" } };
  const files = {
    "agents/named.yaml": "name: named\ntool_approval: {approvers: [ana, Bo]}",
    "agents/any.yaml": "name: any\ntool_approval: {required_approvals: 2}",
    "pipelines/job.yaml": pipelineOf({ agent: "named" }, {}, [
      { name: "more", executor: "agent", executor_config: { agent: "any" }, prompt_template: "Go" },
    ]),
  };
  const { engine } = await openProject({ executors: { agent }, auth }, files);
  const messages = (await engine.validate()).map(({ message }) => message).filter((text) => !/no installed/.test(text));
  expect(messages).toEqual([expect.stringMatching(/asks "Bo".*Write "bo"/)]);
});

test.each([
  [{ agent: "narow" }, /job.yaml:8:9 error .*Did you mean "narrow"/],
  [{ environment: "local" }, /job.yaml:8:9 error .*only the sandbox/],
  [{ agent: "narrow", environments: ["stepgate"] }, /job.yaml:10:11 error .*may not use "stepgate": it has only local/],
  [{ agent: "hopeful" }, /job.yaml:8:9 warning .*only the sandbox, and not local/],
  [{ model: "else/big" }, /job.yaml:8:9 error There is no provider "else"/],
  [{ model: "{{ summary }}" }, /job.yaml:8:9 error .*not a template/],
  [{ working_directory: "{{ steps.nope.x }}" }, /job.yaml:8:\d+ error .*nope/],
])("locates the mistake in the step %j", async (config, problem) => {
  const { problems } = await project({
    "agents/narrow.yaml": "name: narrow\nenvironments: [local]",
    "agents/hopeful.yaml": "name: hopeful\ndefault_environment: local",
    "pipelines/job.yaml": pipelineOf(config),
  });
  expect(await problems()).toEqual([expect.stringMatching(problem)]);
});

test.each([
  [{ providers: { main: { protocol: "openai_chat" } } }, /config.yaml:\d+:\d+ error .*needs base_url/],
  [
    { providers: { main: { protocol: "openai_chat", base_url: "127.0.0.1" } } },
    /config.yaml:\d+:\d+ error .*http:\/\//,
  ],
  [{ mcp_servers: { tracker: {} } }, /config.yaml:\d+:\d+ error .*either command or url/],
])("locates the mistake in the settings %j", async (settings, problem) => {
  expect(await (await project({}, settings)).problems()).toEqual([expect.stringMatching(problem)]);
});

test("a variable that is unset breaks only the provider that uses it", async () => {
  const model = await startModelServer([verdict()]);
  const providers = {
    main: model.provider("anthropic"),
    spare: { protocol: "openai_chat", base_url: "${SPARE_URL}", api_key: "${SPARE_KEY}" },
  };
  const { engine, problems } = await project(
    {
      "pipelines/job.yaml": pipelineOf({ model: "spare/x" }),
      "pipelines/fine.yaml": pipelineOf({}).replace('"job"', '"fine"'),
    },
    { providers },
  );
  expect(await problems()).toEqual([expect.stringMatching(/^job.yaml.* warning .*SPARE_URL/)]);
  expect((await engine.run("job", { summary: "it" })).steps[0].error).toContain("SPARE_URL");
  expect(await engine.run("fine", { summary: "it" })).toMatchObject({ status: "completed" });
});

test("an agent keeps its last good version, and its version follows what it does", async () => {
  const file = (text) => ({ "agents/a.yaml": `name: a\n${text}` });
  const { engine, directory, seen } = await project(
    { ...file("instructions: First."), "pipelines/job.yaml": pipelineOf({ agent: "a" }) },
    {},
    () => verdict(),
  );
  const versionAfter = async (text, problems) => {
    writeFiles(directory, file(text));
    expect(await engine.reload()).toHaveLength(problems);
    return (await engine.run("job", { summary: "it" })).steps[0].agent_version;
  };
  const first = await versionAfter("instructions: First.", 0);
  expect(await versionAfter("# Note\ndescription: New\ninstructions: 'First.'", 0)).toBe(first);
  expect(await versionAfter("instructions: [Second", 1)).toBe(first);
  expect(await versionAfter("instructions: Second.", 0)).not.toBe(first);
  expect(seen.map(({ system }) => system.split("\n")[0])).toEqual(["First.", "First.", "First.", "Second."]);

  rmSync(join(directory, "agents/a.yaml"));
  expect(await engine.reload()).toMatchObject([{ message: expect.stringContaining('no agent "a"') }]);
});

test("the built-in agent does not stand in for a default.yaml that is broken", async () => {
  const { engine } = await project({ "agents/default.yaml": "name: default\ntools: [read]" });
  await expect((await engine.getExecutor("agent")).openConversation()).rejects.toThrow(
    /did not load: .*default.yaml:2/,
  );
});

test("lists its agents, and checks providers, environments and MCP servers without a model call", async () => {
  const model = await startModelServer([]);
  const text =
    "name: a\ninstructions: Be brief.\nmodel_fallbacks: [open/small]\ntools: [grep]\nmcp_servers: [tracker]\n";
  const { engine } = await project(
    { "agents/a.yaml": text },
    {
      providers: {
        main: model.provider("anthropic"),
        open: model.provider("openai_chat"),
        wrong: { ...model.provider("openai_chat"), api_key: "wrong" },
        short: { ...model.provider("anthropic"), base_url: model.url },
      },
      mcp_servers: { tracker: { ...TRACKER, tools: ["ticket"] }, gone: { command: "false" } },
    },
  );
  const executor = await engine.getExecutor("agent");
  const { signal } = new AbortController();
  expect(await executor.listAgents(signal)).toEqual([
    { name: "a", model: "main/big", model_fallbacks: ["open/small"], tools: ["grep", "tracker__*"] },
    expect.objectContaining({ name: "default", tools: expect.arrayContaining(["grep"]) }),
  ]);
  expect(await executor.getAgent("default", signal)).toEqual({ soul: null, config: "name: default\n" });
  expect(await executor.getAgent("a", signal)).toEqual({ soul: "Be brief.", config: text });
  expect(await executor.getAgent("b", signal)).toBeUndefined();
  expect((await executor.checkHealth(signal)).map(({ status, message }) => `${status} ${message}`)).toEqual(
    [
      /^ok .*main/,
      /^ok .*open/,
      /^error .*401.*wrong.api_key/,
      /^warning .*\/v1/,
      /^ok .*local/,
      /^ok .*stepgate/,
      /^ok .*tracker__ticket/,
      /^error .*"gone".*code 1/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("the example runs, and its hook guards what it says", async () => {
  const example = new URL("../../../examples/agent/", import.meta.url);
  const model = await startModelServer([
    {
      calls: [
        ["grep", { pattern: "ERROR" }],
        ["read_file", { path: "../config.yaml" }],
        ["read_file", { path: "checkout.txt" }],
      ],
    },
    verdict(0.9, { cause: "the pool" }),
    verdict(),
  ]);
  const written = readFileSync(new URL("config.yaml", example), "utf8");
  const config = written.replace("protocol: anthropic,", `protocol: anthropic, base_url: "${model.url}/v1",`);
  expect(config).toContain(model.url);
  const directory = tempDirectory();
  cpSync(example, directory, { recursive: true });
  writeFiles(directory, { "config.yaml": `${config}\ndatabase: {url: "sqlite::memory:"}\n` });
  const engine = await openEngine(directory, { ANTHROPIC_API_KEY: KEY });
  expect(engine.problems).toEqual([]);
  const run = await engine.run("investigate", JSON.parse(readFileSync(new URL("event.json", example), "utf8")));
  expect(run.status, run.reason).toBe("completed");
  expect(model.seen[1].results).toEqual(["ERROR", "blocked", "ERROR"].map((text) => expect.stringContaining(text)));
  expect(model.seen[2].userTexts[0]).toContain("the pool");
});

test("the version in src/mcp/identity.ts is the package's", () => {
  const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  expect(IDENTITY.version).toBe(version);
});
