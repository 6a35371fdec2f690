import { runStep } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { verdict } from "@stepgate/test-support/fakes/model-server";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ASK, startAgentService, touch } from "./agent-service.js";
import { act, approval, call, eventually, statuses } from "./timed-service.js";

const asking = (more) => ({ tool_approval: { ...ASK.tool_approval, ...more } });

test("an approval is good for one call, with the arguments that a hook gave it then", async () => {
  const events = [];
  const rewrite = (event) => ({ updatedInput: touch(`rewritten-${events.push(event)}`)[1] });
  const service = await startAgentService([{ text: "It hangs.", calls: [touch("a"), touch("a")] }, verdict()], {
    agent: ASK,
    hooks: [{ event: "PreToolUse", run: rewrite }],
  });
  const id = await service.start();
  await service.parked(id, "fix");
  await service.restart();
  const { message, asked_by } = await service.answer(id, "approve");
  expect([message, asked_by]).toEqual([expect.stringMatching(/bash.*local.*echo rewritten-1 .*It hangs\./s), "agent"]);
  await eventually(() => events.length).toBe(3);
  await service.waits(1);
  expect(service.acts()).toEqual(["rewritten-1"]);

  await service.answer(id, "approve");
  expect((await service.ended(id)).status).toBe("completed");
  expect(service.acts()).toEqual(["rewritten-1", "rewritten-3"]);
  expect(events).toMatchObject([1, 2, 3, 4].map(() => ({ run_id: id, step: "fix", agent: "default" })));
  const turn = "tool_call tool_approval tool_result";
  expect((await service.trace(id)).map(({ type }) => type).join(" ")).toBe(
    `llm_call text ${turn} ${turn} llm_call text`,
  );
});

describe("a rejection", () => {
  const script = [
    { calls: [touch("a")] },
    { calls: [touch("a", { wait_seconds: 3, executor: "local" }), ["spawn_agent", { task: "Do it for me." }]] },
    { calls: [touch("a")] },
    { text: "I could not." },
    verdict(1),
  ];

  test.each([
    ["veto", "escalated", []],
    ["continue", "completed", ["next"]],
  ])("with on_reject: %s is told to the model, and nobody is asked again", async (on_reject, status, calls) => {
    const agent = asking({ on_reject, allow: ["spawn_agent"] });
    const service = await startAgentService(script, { agent, after: [act("next")] });
    const id = await service.start();
    await service.answer(id, "reject", "Not during the sale.");
    expect([(await service.ended(id)).status, service.calls, service.acts()]).toEqual([status, calls, []]);
    expect(service.seen[1].results[0]).toMatch(/ana.* rejected this call.*Not during the sale/);
    for (const told of [service.seen[4].results[1], service.seen[3].results[0]])
      expect(told).toContain("not asked about again");
  });

  test("stands when the step then fails, whatever on_failure says", async () => {
    const service = await startAgentService([script[0], { status: 400 }], {
      agent: ASK,
      step: { on_failure: "continue" },
      after: [act("next")],
    });
    const id = await service.start();
    await service.answer(id, "reject");
    expect([(await service.ended(id)).status, service.calls]).toEqual(["escalated", []]);
  });

  test("that nobody has read stands when the child's parent times out", async () => {
    const parent = {
      name: "parent",
      steps: [call("main", { timeout_seconds: 60, on_failure: "continue" }), act("next")],
    };
    const service = await startAgentService([script[0], { fault: "hang" }], { agent: ASK, pipelines: [parent] });
    const id = await service.start("parent");
    const [wait] = await service.waits(1);
    await service.parked(wait.run_id, "fix");
    await service.stop();
    await service.decide(wait, "reject");
    service.pass(120);
    await service.restart();
    expect([(await service.ended(id)).status, service.calls]).toEqual(["escalated", []]);
  });
});

test("a timeout blocks the call for good, through a retry, and testing_timeout does not approve it", async () => {
  const service = await startAgentService(
    [{ calls: [touch("a")] }, { status: 503 }, { calls: [touch("a")] }, verdict()],
    {
      agent: ASK,
      provider: { max_retries: 0 },
      step: { retry: { attempts: 2, delay_seconds: 0 } },
      pipeline: { stage: "testing" },
      human: { human_approval: { testing_timeout: "approve" } },
    },
  );
  const id = await service.start();
  await service.parked(id, "fix");
  service.pass(601);
  expect([(await service.ended(id)).status, service.acts()]).toEqual(["completed", []]);
  expect(service.seen[3].results).toEqual([
    expect.stringContaining("in time"),
    expect.stringContaining("not asked about again"),
  ]);
});

test("a hook's ask opens an approval with no tool_approval, and is a no where nobody can be asked", async () => {
  const hooks = [{ event: "PreToolUse", run: () => ({ ask: "It is Friday." }) }];
  const script = ({ results }) => (results.length === 0 ? { calls: [touch("a")] } : verdict());
  const service = await startAgentService(script, { hooks });
  await runStep(await service.engine.getExecutor("agent"), { prompt_template: "Fix it." });
  expect([service.seen[1].results[0], service.acts()]).toEqual(["Error: A hook blocked this call: It is Friday.", []]);

  const id = await service.start();
  expect((await service.answer(id, "approve")).message).toContain("It is Friday.");
  expect([(await service.ended(id)).status, service.acts()]).toEqual(["completed", ["a"]]);
});

test.each([
  ["denies it", (given) => Object.assign(given.agent, asking({ deny: ["bash"] })), "denies"],
  ["takes the tool away", (given) => Object.assign(given.agent, { tools: ["glob"] }), 'no tool "bash"'],
  ["adds a hook", (given) => given.hooks.push({ event: "PreToolUse", run: () => ({ deny: "Frozen." }) }), "Frozen."],
  ["moves the environment", (given) => Object.assign(given, { directory: tempDirectory() }), "has changed"],
])("an approved call does not run if the operator meanwhile %s", async (_, change, told) => {
  const given = { agent: { ...ASK }, hooks: [] };
  const service = await startAgentService([{ calls: [touch("a")] }, verdict()], given);
  const id = await service.start();
  await service.parked(id, "fix");
  change(given);
  await service.restart();
  await service.answer(id, "approve");
  await service.ended(id);
  expect([service.seen[1].results[0], service.acts()]).toEqual([expect.stringContaining(told), []]);
});

describe("with a guard that requires an approval", () => {
  const config = { guards: { signed: { requires_approval: true } } };
  const script = [{ calls: [touch("a")] }, verdict()];
  const guarded = { guards: ["signed"] };

  test("the approval of a call is none for a later step", async () => {
    const service = await startAgentService(script, { agent: ASK, after: [act("next", guarded)], config });
    const id = await service.start();
    await service.answer(id, "approve");
    expect(statuses(await service.ended(id))).toEqual({ fix: "completed", next: "escalated" });
  });

  test.each([
    ["approve", "completed"],
    ["reject", "escalated"],
  ])("after a real approval, %s on a call leaves a later step %s", async (decision, next) => {
    const service = await startAgentService(script, {
      agent: asking({ on_reject: "continue" }),
      before: [approval("plan")],
      step: guarded,
      after: [act("next", guarded)],
      config,
    });
    const id = await service.start();
    await service.decide((await service.waits(1))[0], "approve");
    await service.parked(id, "fix");
    await service.answer(id, decision);
    expect(statuses(await service.ended(id))).toEqual({ plan: "completed", fix: "completed", next });
  });
});

test("a function tool is shown with the input that it will get, and as running here", async () => {
  const [paid, places] = [[], []];
  const input = z.object({ euros: z.number(), account: z.string().default("production") });
  const pay = { name: "pay", description: "Pays.", input, run: (given) => void paid.push(given) };
  const service = await startAgentService([{ calls: [["pay", { euros: 5, dry_run: true }]] }, verdict()], {
    agent: { ...ASK, environments: ["stepgate"] },
    tools: [pay],
    hooks: [{ event: "PreToolUse", run: ({ executor }) => void places.push(executor) }],
  });
  const id = await service.start();
  const { message } = await service.answer(id, "approve");
  await service.ended(id);
  expect(message).toMatch(/Stepgate's own process.*"account": "production"/s);
  expect(message).not.toMatch(/dry_run|workspace/);
  expect([paid, places[0]]).toEqual([[{ euros: 5, account: "production" }], "local"]);
});

test("a command's short time limit is a part of the question", async () => {
  const service = await startAgentService([{ calls: [touch("a", { timeout_seconds: 1 })] }], { agent: ASK });
  await service.start();
  expect((await service.waits(1))[0].message).toContain("killed after 1 s");
});

test("a pause holds an approved call back until it is lifted", async () => {
  const service = await startAgentService([{ calls: [touch("a")] }, verdict()], { agent: ASK });
  const id = await service.start();
  await service.parked(id, "fix");
  await service.engine.pause({ reason: "An incident" });
  await service.answer(id, "approve");
  await expect
    .poll(async () => JSON.stringify(await service.engine.getRunLog(id)), { timeout: 20_000 })
    .toContain("were paused");
  await service.restart();
  await service.parked(id, "fix");
  expect(service.acts()).toEqual([]);
  await service.engine.unpause();
  expect([(await service.ended(id)).status, service.acts()]).toEqual(["completed", ["a"]]);
});

test.each([
  [{ deny: "Frozen." }, "Frozen."],
  [{ ask: "It is late." }, "now needs an approval"],
])("a call that a pause held back does not run if a hook has since come to say %j", async (later, told) => {
  let decision;
  const script = async ({ results }) => {
    if (results.length > 0) return verdict();
    await service.engine.pause({ reason: "An incident" });
    return { calls: [touch("a")] };
  };
  const service = await startAgentService(script, { hooks: [{ event: "PreToolUse", run: () => decision }] });
  const id = await service.start();
  await service.parked(id, "fix");
  decision = later;
  await service.engine.unpause();
  await service.ended(id);
  expect([service.seen[1].results[0], service.acts()]).toEqual([expect.stringContaining(told), []]);
});
