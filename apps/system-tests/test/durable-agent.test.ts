import { join } from "node:path";
import { defineTool } from "@stepgate/executor-agent";
import { isAlive, writeFiles } from "@stepgate/test-support";
import { verdict } from "@stepgate/test-support/fakes/model-server";
import { pidIn, sleeper } from "@stepgate/test-support/harness/sleeper";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { startAgentService, touch } from "./agent-service.js";
import { call, eventually, hang } from "./timed-service.js";

/** A tool whose first call lasts until the engine stops. */
function stalling(readOnly) {
  const tool = defineTool({
    name: "deploy",
    description: "Deploys.",
    input: z.object({}),
    readOnly,
    run: (_, context) => (++tool.calls === 1 ? hang(context) : { deployed: true }),
  });
  return Object.assign(tool, { calls: 0 });
}

const DEPLOY = [{ calls: [touch("first"), ["deploy", {}]] }, verdict()];

describe("a call that was cut off", () => {
  async function cutOff(readOnly, step, more) {
    const tool = stalling(readOnly);
    const service = await startAgentService(DEPLOY, { tools: [tool], step, ...more });
    const id = await service.start(more?.pipelines?.[0].name);
    await eventually(() => tool.calls).toBe(1);
    return { service, tool, id };
  }

  test("is repeated if it only reads, whatever on_interrupted says", async () => {
    const { service, tool, id } = await cutOff(true, { on_interrupted: "escalate" });
    await service.restart();
    expect([(await service.ended(id)).status, tool.calls, service.acts()]).toEqual(["completed", 2, ["first"]]);
    expect(service.seen[1].results[1]).toBe('{"deployed":true}');
  });

  test("escalates the run under escalate", async () => {
    const { service, tool, id } = await cutOff(false, { on_interrupted: "escalate" });
    await service.restart();
    expect([(await service.ended(id)).status, tool.calls, service.seen.length]).toEqual(["escalated", 1, 1]);
  });

  test.each(["rerun", "resume", "retry"])("is unknown to the model, and not repeated, after a %s", async (how) => {
    const steps = {
      rerun: { on_interrupted: "rerun" },
      retry: { timeout_seconds: 60, retry: { attempts: 2, delay_seconds: 0 } },
    };
    const { service, tool, id } = await cutOff(false, steps[how]);
    if (how === "retry") service.pass(61);
    else await service.restart();
    if (how === "resume") {
      await eventually(async () => (await service.engine.getRun(id)).status).toBe("interrupted");
      await service.engine.resume(id);
    }
    const run = await service.ended(id);
    expect([run.status, tool.calls, service.acts(), run.steps[0].input_tokens]).toEqual([
      "completed",
      1,
      ["first"],
      200,
    ]);
    expect(service.seen[1].results[1]).toContain("outcome is unknown");
  });

  test("keeps a parent from trying its child again", async () => {
    const retry = { attempts: 2, delay_seconds: 0 };
    const pipelines = [{ name: "parent", steps: [call("main", { timeout_seconds: 60, retry })] }];
    const { service, tool, id } = await cutOff(false, {}, { pipelines });
    await service.stop();
    service.pass(61);
    await service.restart();
    await eventually(async () => (await service.engine.getRun(id)).status).toMatch(/escalated|interrupted/);
    expect([tool.calls, service.seen.length]).toEqual([1, 1]);
  });
});

test("a shutdown lets the model answer, and begins no call that it might cut off", async () => {
  let answer;
  const held = new Promise((resolve) => (answer = resolve));
  const service = await startAgentService(({ results }) => (results.length === 0 ? held : verdict()));
  const id = await service.start();
  await eventually(() => service.seen.length).toBe(1);
  const closing = service.engine.close({ graceSeconds: 600 });
  answer({ calls: [touch("a")] });
  await closing;
  expect(service.acts()).toEqual([]);
  await service.restart();
  expect([(await service.ended(id)).status, service.acts(), service.seen.length]).toEqual(["completed", ["a"], 2]);
});

test("a wait keeps the sandbox's files and stops background commands, and the model is told once", async () => {
  const sandbox = (command) => ["bash", { executor: "stepgate", command }];
  const asked = ["glob", { pattern: "*" }];
  const service = await startAgentService(
    async ({ results }) => {
      const file = join(service.directory, "pid");
      if (results.length === 0) return { calls: [sandbox("seq 9000 > big; ln -s big link"), sleeper(file)] };
      await pidIn(file);
      if (results.length === 2) return { calls: [asked] };
      if (results.length > 3) return verdict();
      return { calls: [sandbox("wc -l < link"), ["read_command_output", { command_id: "cmd-2" }], asked] };
    },
    // The file is larger than any one result may be.
    { agent: { tool_approval: { allow: ["bash"] } }, config: { limits: { output_bytes: 20_000 } } },
  );
  const id = await service.start();
  const pid = await pidIn(join(service.directory, "pid"));
  await service.parked(id, "fix");
  await eventually(() => isAlive(pid)).toBe(false);
  await service.restart();
  await service.answer(id, "approve");
  await eventually(() => service.seen.length).toBe(3);
  await service.answer(id, "approve");
  expect((await service.ended(id)).status).toBe("completed");
  expect(JSON.stringify(await service.engine.getRunLog(id))).toContain("because the step waits: cmd-2");
  const { results, userTexts } = service.seen[3];
  expect(results.slice(3, 5)).toEqual([
    expect.stringMatching(/cmd-3.*9000/s),
    expect.stringContaining("no command cmd-2"),
  ]);
  expect(userTexts).toEqual(["Fix it.", expect.stringMatching(/commands were stopped.*cmd-2/)]);
});

test.each(["restart", "wait"])("grounding reads the whole trace, once, after a %s", async (how) => {
  const script = [{ calls: [["glob", { pattern: "before-*" }], touch("after")] }, verdict(), verdict()];
  const service = await startAgentService(script, {
    agent: { tool_approval: { allow: ["glob"] } },
    step: { grounding: { agent: "default", executor: "agent" } },
  });
  const id = await service.start();
  await service.parked(id, "fix");
  if (how === "restart") await service.restart();
  await service.answer(id, "approve");
  await service.ended(id);
  expect(service.seen[2].userTexts[0].match(/before-\*|echo after/g)).toEqual(["before-*", "echo after"]);
});

describe("a secret", () => {
  const [PASSWORD, TOKEN] = ["hunter2-0123456789", "token-0123456789"];
  const secrets = {
    config: { auth: { token: "${TOKEN}" }, server: { public_url: "http://${PASSWORD}" } },
    env: { TOKEN, PASSWORD },
    agent: { tool_approval: { allow: ["apply_patch", "read_file"] } },
  };

  async function waitAndRestart(service, env) {
    writeFiles(service.directory, { password: PASSWORD, token: TOKEN });
    const id = await service.start();
    await service.parked(id, "fix");
    await service.restart({ env });
    await service.answer(id, "approve");
    return service.ended(id);
  }

  test("is not stored, and the model reads it again after a restart, unless it is an auth token", async () => {
    const patch = `*** Begin Patch\n*** Add File: copy\n+${PASSWORD}\n*** End Patch`;
    const calls = [
      ...["password", "token"].map((path) => ["read_file", { path }]),
      ["apply_patch", { executor: "stepgate", patch }],
      touch("a"),
      ["read_file", { executor: "stepgate", path: "copy" }],
    ];
    const service = await startAgentService([{ calls }, verdict()], secrets);
    const { id } = await waitAndRestart(service, secrets.env);
    const [password, token, , , copy] = service.seen[1].results.map((text) => text.split("\t")[1]);
    expect([password, token, copy]).toEqual([PASSWORD, "***", PASSWORD]);
    const { journal } = await service.database.open();
    const memos = JSON.stringify([...(await journal.readHistory(id)).memos]);
    await journal.close();
    expect([memos.includes("Add File"), memos.includes("0123456789")]).toEqual([true, false]);
  });

  test("that has changed since a hook put it in a call stops the step", async () => {
    const hooks = [{ event: "PreToolUse", run: () => ({ updatedInput: touch(PASSWORD)[1] }) }];
    const service = await startAgentService([{ calls: [touch("a")] }], { ...secrets, hooks });
    const run = await waitAndRestart(service, { TOKEN, PASSWORD: "another-0123456789" });
    expect([run.reason, service.acts()]).toEqual([expect.stringContaining("PASSWORD has changed"), []]);
  });
});

test("a budget stops the loop between calls, a subagent's too, with cached tokens at their own price", async () => {
  const price = { match: { model: "big" }, input_per_mtok: 10_000, output_per_mtok: 0, cache_read_per_mtok: 1000 };
  const service = await startAgentService([{ calls: [["spawn_agent", { task: "Go." }]] }, { calls: [touch("a")] }], {
    config: { pricing: { models: [price] } },
    pipeline: { budget: { max_usd: 1 } },
    step: { on_failure: "continue" },
  });
  const run = await service.ended(await service.start());
  // Each call has 60 fresh tokens and 40 from the cache.
  expect([run.status, run.reason, service.acts()]).toEqual(["aborted", expect.stringContaining("$1.28 was spent"), []]);
});

test("a retry goes on with the conversation, also from a subagent that failed and from replies that were unusable", async () => {
  const script = [
    { calls: [touch("a"), ["spawn_agent", { task: "Go." }]] },
    { status: 400, text: "Too rude" },
    { text: "No JSON" },
    { text: "Still none" },
    verdict(),
  ];
  const service = await startAgentService(script, { step: { retry: { attempts: 2, delay_seconds: 0 } } });
  expect([(await service.ended(await service.start())).status, service.acts()]).toEqual(["completed", ["a"]]);
  expect(service.seen[4].results[1]).toContain("Too rude");
  expect(service.seen[4].userTexts).toHaveLength(3);
});
