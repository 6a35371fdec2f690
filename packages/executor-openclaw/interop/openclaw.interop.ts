import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createEngine } from "@stepgate/engine";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ask, executorWith } from "../test/support/openclaw.js";
import { OPENCLAW_VERSION } from "./install.js";
import { RealGateway, SHARED_TOKEN } from "./real-gateway.js";
import { type StandInModel, startStandInModel } from "./stand-in-model.js";

const { signal } = new AbortController();
let model: StandInModel;
let gateway: RealGateway;

function newExecutor(settings = {}) {
  const folders = { state_dir: join(gateway.home, "stepgate"), identity_dir: join(gateway.home, "none") };
  return executorWith({ url: gateway.url, token: SHARED_TOKEN, ...folders, ...settings });
}

/** Each label has a session and a key of its own. */
const start = (executor, label, config = {}) =>
  ask(executor, label, { session_key: `agent:main:${label}`, ...config }, label);

async function newEngine(steps) {
  const engine = await createEngine({
    config: { database: { url: `sqlite:///${join(gateway.home, "runs.db")}` } },
    executors: [newExecutor()],
    pipelines: [{ name: "triage", steps }],
  });
  onTestFinished(() => engine.close());
  return engine;
}

const agentStep = (name, prompt_template, more = {}) => ({
  name,
  executor: "openclaw",
  executor_config: { agent: "main" },
  prompt_template,
  ...more,
});

const untilAsked = (label, times = 1) => expect.poll(() => model.callsFor(label).length).toBe(times);
const untilDropped = (label) => expect.poll(() => model.callsFor(label)).toMatchObject([{ dropped: true }]);

async function untilReady(executor) {
  onTestFinished(({ task }) => void (task.result?.state === "fail" && console.log(gateway.output)));
  await expect.poll(() => executor.checkHealth(signal), { interval: 1000 }).toMatchObject([{ status: "ok" }]);
}

beforeAll(async () => {
  model = await startStandInModel();
  gateway = await RealGateway.create(model.url);
  gateway.start();
});

afterAll(async () => {
  await gateway?.remove();
  model?.stop();
});

describe(`OpenClaw ${OPENCLAW_VERSION}`, () => {
  it("pairs for the first time, and then signs in with the device token alone", async () => {
    await untilReady(newExecutor());
    const file = join(gateway.home, "stepgate/identity.json");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, "utf8")).not.toContain("operator.admin");
    expect(await newExecutor({ token: undefined }).checkHealth(signal)).toEqual([
      { status: "ok", message: expect.stringContaining(`OpenClaw ${OPENCLAW_VERSION} `) },
    ]);
  });

  it("runs pipeline steps, branches and loops", async () => {
    const engine = await newEngine([
      agentStep("diagnose", "CASE_STEP {{ summary }}"),
      {
        parallel: {
          name: "checks",
          when: "steps.diagnose.action == 'restart'",
          steps: [agentStep("Left", "CASE_LEFT"), agentStep("right", "CASE_RIGHT")],
        },
      },
      agentStep("refine", "CASE_LOOP", { loop_until: { confidence: 1, max_iterations: 2 } }),
    ]);
    const run = await engine.run("triage", { summary: "Disk full" });
    expect(run).toMatchObject({ status: "completed" });
    const steps = Object.fromEntries(run.steps.map((step) => [step.name, step]));
    expect(steps.diagnose).toMatchObject({
      parsed_output: { confidence: 0.9, summary: "CASE_STEP", action: "restart" },
      model: "m1",
      input_tokens: 100,
      output_tokens: 20,
    });
    expect(steps["checks/Left"].parsed_output.summary).toBe("CASE_LEFT");
    expect(steps["checks/right"].parsed_output.summary).toBe("CASE_RIGHT");
    expect(model.callsFor("CASE_LOOP")).toHaveLength(2);
  });

  it("traces a tool call, live and again from the history", async () => {
    for (const _ of ["live", "repeated"]) {
      const { trace, usage } = await start(newExecutor(), "CASE_TOOL").done;
      expect(trace).toEqual([
        { type: "llm_call", iteration: 1 },
        { type: "text", content: "Reading first." },
        { type: "tool_call", name: "read", input: { path: "note.txt" } },
        { type: "tool_result", name: "read", content: "hello from note\n", is_error: false },
        { type: "llm_call", iteration: 2 },
        { type: "text", content: expect.stringContaining('"confidence":0.9') },
      ]);
      expect(usage).toEqual({ input_tokens: 200, output_tokens: 40 });
    }
    expect(model.callsFor("CASE_TOOL")).toHaveLength(2);
  });

  it("overrides the model, once it has the admin scope", async () => {
    const config = { model: "local/m2", thinking_level: "low" };
    expect((await start(newExecutor({ token: undefined }), "CASE_MODEL", config).done).error.code).toBe(
      "missing_scope",
    );
    const { output, report } = await start(newExecutor(), "CASE_MODEL", config).done;
    expect([output.summary, report]).toEqual(["CASE_MODEL", { agent: "main", provider: "local", model: "m2" }]);
    expect(model.callsFor("CASE_MODEL")).toMatchObject([{ model: "m2" }]);
  });

  it("fails on a provider error, also when the key is repeated", async () => {
    for (const _ of ["live", "repeated"]) {
      const { error, report } = await start(newExecutor(), "CASE_REFUSE").done;
      expect(error).toMatchObject({
        code: "agent_failed",
        kind: "permanent",
        message: expect.stringContaining("LLM request failed"),
      });
      expect(report.model).toBe("m1");
    }
  });

  it("stops the model's request on cancel", async () => {
    const executor = newExecutor();
    const step = start(executor, "CASE_HOLD_CANCEL");
    await untilAsked("CASE_HOLD_CANCEL");
    step.cancel();
    await executor.close();
    await untilDropped("CASE_HOLD_CANCEL");
    expect(step.warnings).toEqual([]);
  });

  it("stops the model's request when a pipeline is cancelled and its engine closed", async () => {
    const engine = await newEngine([agentStep("slow", "CASE_HOLD_PIPELINE")]);
    const { id } = await engine.start("triage", { summary: "Disk full" });
    await untilAsked("CASE_HOLD_PIPELINE");
    await engine.cancel(id);
    await engine.close();
    await untilDropped("CASE_HOLD_PIPELINE");
  });

  it("starts anew, and does not take the draft, when a step is repeated after an abort", async () => {
    const executor = newExecutor();
    const step = start(executor, "CASE_HOLD_DRAFT");
    await untilAsked("CASE_HOLD_DRAFT");
    // A whole other run gives the draft time to arrive.
    await start(executor, "CASE_MEANWHILE").done;
    step.cancel();
    await executor.close();
    await untilDropped("CASE_HOLD_DRAFT");
    expect(step.trace.at(-1).content).toContain("draft");
    model.release("CASE_HOLD_DRAFT");
    const { output, error } = await start(executor, "CASE_HOLD_DRAFT").done;
    expect(output?.summary ?? error).toBe("CASE_HOLD_DRAFT");
  });

  it("leaves nothing running after a timeout, however early", async () => {
    const executor = newExecutor();
    for (const [index, timeout_seconds] of [0.03, 0.06, 0.1, 0.2, 0.4, 3].entries()) {
      const config = { timeout_seconds, session_key: `agent:main:early-${index}` };
      const { error, warnings } = await ask(executor, "CASE_HOLD_EARLY", config).done;
      expect([error.code, warnings]).toEqual(["timeout", []]);
    }
    await expect.poll(() => model.callsFor("CASE_HOLD_EARLY").filter(({ dropped }) => !dropped)).toEqual([]);
  });

  it("rejoins a repeated key, during the run and after it, without asking the model again", async () => {
    const crashed = newExecutor();
    start(crashed, "CASE_HOLD_REPEAT");
    await untilAsked("CASE_HOLD_REPEAT");
    await crashed.close();

    // In another session the history cannot help, which leaves it to the key alone.
    const during = [{}, { session_key: "agent:main:other" }].map((config) =>
      start(newExecutor(), "CASE_HOLD_REPEAT", config),
    );
    await start(newExecutor(), "CASE_BESIDE").done;
    model.release("CASE_HOLD_REPEAT");
    const results = await Promise.all(during.map(({ done }) => done));
    results.push(await start(newExecutor(), "CASE_HOLD_REPEAT").done);
    for (const { output, usage } of results)
      expect([output.summary, usage.input_tokens]).toEqual(["CASE_HOLD_REPEAT", 100]);
    expect(model.callsFor("CASE_HOLD_REPEAT")).toMatchObject([{ dropped: false }]);
  });

  it("gives 50 steps at once each their own answer", async () => {
    const executor = newExecutor();
    const labels = Array.from({ length: 50 }, (_, index) => `CASE_MANY_${"X".repeat(index + 1)}`);
    const results = await Promise.all(labels.map((label) => start(executor, label).done));
    expect(results.map(({ output, error }) => output?.summary ?? error)).toEqual(labels);
  });

  it("reads its agents, and explains an unknown one and a wrong token", async () => {
    writeFileSync(join(gateway.home, "ws/SOUL.md"), "Be brief.\n");
    const executor = newExecutor();
    expect(await executor.listAgents(signal)).toEqual([{ name: "main", model: "local/m1" }]);
    expect((await executor.getAgent("main", signal)).soul).toBe("Be brief.\n");
    expect((await ask(executor, "hello", { agent: "nobody" }).done).error.code).toBe("unknown_agent");
    const stranger = newExecutor({ token: "wrong", state_dir: join(gateway.home, "stranger") });
    expect((await ask(stranger, "hello").done).error.code).toBe("unauthorized");
  });

  it("after kill -9 of OpenClaw, reads a finished run from the history and lets a retry take the resumed one", async () => {
    await start(newExecutor(), "CASE_BEFORE").done;
    const retry = { attempts: 100, backoff: "fixed", delay_seconds: 3 };
    const engine = await newEngine([agentStep("slow", "CASE_HOLD_KILL", { retry })]);
    const running = engine.run("triage", { summary: "Disk full" });
    await untilAsked("CASE_HOLD_KILL");
    await gateway.stop("SIGKILL");
    gateway.start();
    await untilReady(newExecutor({ token: undefined }));

    expect((await start(newExecutor(), "CASE_BEFORE").done).output.summary).toBe("CASE_BEFORE");
    expect(model.callsFor("CASE_BEFORE")).toHaveLength(1);
    await untilAsked("CASE_HOLD_KILL", 2);
    model.release("CASE_HOLD_KILL");
    expect(await running).toMatchObject({ status: "completed" });
    expect(model.callsFor("CASE_HOLD_KILL")).toMatchObject([{ dropped: true }, { dropped: false }]);
  });
});
