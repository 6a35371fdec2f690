import { join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { createEngine } from "../src/index.js";

/** Does what the test's handler for the step says, or else returns its own config as its output. */
export class Scripted extends BaseExecutor {
  name = "scripted";
  configSchema = z.looseObject({});
  calls = [];
  sent = [];
  send = async () => {};

  constructor(handlers = {}) {
    super();
    this.handlers = handlers;
    const channel = {
      configSchema: z.looseObject({}),
      send: async ({ template, config }, context) => {
        const message = config.payload ? context.renderValue(config.payload) : context.render(template);
        await this.send(message, context);
        this.sent.push(message);
      },
    };
    this.channels = { chat: channel, webhook: channel };
    this.checks = {
      probe: {
        configSchema: z.object({ value: z.string().default(""), fail: z.boolean().default(false) }),
        observes: ["result"],
        describe: () => ({ templates: [{ path: ["value"] }] }),
        run: async ({ name, config }, context) => {
          this.calls.push(`check:${name}`);
          return (
            (await this.handlers[name]?.(context)) ?? {
              passed: !config.fail,
              detail: "probed",
              observed: { result: context.render(config.value) },
            }
          );
        },
      },
      code: { configSchema: z.object({}), operatorOnly: true, run: async () => ({ passed: true, detail: "ran" }) },
    };
  }

  describe() {
    return { templates: [{ path: ["secret"], env: true }] };
  }

  async execute(step, context) {
    const { as = step.name, secret, ...output } = step.executor_config;
    this.calls.push(as);
    const summary = context.render(step.prompt_template) + (secret ? context.render(secret, { env: true }) : "");
    const handler = this.handlers[as] ?? this.handlers[as.split("/")[0]];
    return { confidence: 1, summary, ...output, ...(await handler?.(context, summary)) };
  }
}

/** Waits for an answer: "yes" passes, and anything else is a veto. */
export class Asking extends BaseExecutor {
  name = "asking";
  configSchema = z.object({ seconds: z.number().optional() });
  reentrant = true;
  announced = [];
  closed = [];

  async execute(step, context) {
    const outcome = await context.waitFor("answer", {
      message: context.render(step.prompt_template),
      timeoutSeconds: step.executor_config.seconds,
      announce: async (wait) => this.announced.push(wait.step),
    });
    if (outcome.status === "expired") return { confidence: 0, summary: "expired" };
    if (outcome.value !== "yes") context.report({ veto: "Rejected" });
    return { confidence: 1, summary: String(outcome.value) };
  }

  async onWaitClosed(wait) {
    this.closed.push(`${wait.step}:${wait.status}`);
  }
}

export class Calling extends BaseExecutor {
  name = "calling";
  configSchema = z.object({ pipeline: z.string(), described: z.boolean().default(true) });
  reentrant = true;

  describe({ executor_config: { pipeline, described } }) {
    return described ? { pipelines: [{ path: ["pipeline"], name: pipeline }] } : {};
  }

  async execute(step, context) {
    const child = await context.runPipeline("child", { pipeline: step.executor_config.pipeline });
    if (child.status !== "completed") context.report({ veto: `The child ended as ${child.status}` });
    return child.output ?? { confidence: 0, summary: child.status };
  }
}

/** An engine on a SQLite file of its own, unless `directory` names one to share. It is closed with the test. */
export async function setUp(
  pipelines,
  { handlers, config, directory = tempDirectory(), executors = [], ...options } = {},
) {
  const [scripted, asking] = [new Scripted(handlers), new Asking()];
  const logs = [];
  const log = (level) => (message) => logs.push(`${level}: ${message}`);
  const engine = await createEngine({
    config: {
      database: { url: `sqlite:///${join(directory, "runs.db")}` },
      pipeline_config_dir: join(directory, "pipelines"),
      step_library_dir: join(directory, "steps"),
      ...config,
    },
    executors: [scripted, asking, new Calling(), ...executors],
    pipelines: [pipelines].flat(),
    logger: { debug: () => {}, info: log("info"), warn: log("warn"), error: log("error") },
    ...options,
  });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  return { engine, scripted, asking, logs, directory, calls: scripted.calls, sent: scripted.sent };
}

/** A production pipeline called `main`, whose steps are scripted unless they say otherwise. */
export function pipeline(steps, rest = {}) {
  return { name: "main", stage: "production", steps: steps.map(withExecutor), ...rest };
}

function withExecutor(step) {
  if (typeof step === "string") return { name: step, executor: "scripted" };
  if (step.parallel) return { parallel: { ...step.parallel, steps: step.parallel.steps.map(withExecutor) } };
  return step.fan_out ? { fan_out: withExecutor(step.fan_out) } : { executor: "scripted", ...step };
}

export async function runOnce(steps, { rest, event, ...options } = {}) {
  const world = await setUp(pipeline(steps, rest), options);
  const run = await world.engine.run("main", event);
  return { ...world, run, step: (name) => run.steps.find((step) => step.name === name) };
}

export const gives = (name, output, rest = {}) => ({ name, executor_config: output, ...rest });
export const asks = (name, rest = {}) => ({ name, executor: "asking", ...rest });
export const callsChild = (name, child, rest = {}) => ({
  name,
  executor: "calling",
  executor_config: { pipeline: child },
  ...rest,
});
export const statuses = (run) => Object.fromEntries(run.steps.map(({ name, status }) => [name, status]));
export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });

export const fails =
  (message = "boom") =>
  () => {
    throw new Error(message);
  };

export function vetoesAndFails(context) {
  context.report({ veto: "Rejected" });
  throw new Error("boom");
}

export function hangs(context) {
  return new Promise((_, reject) => context.signal.addEventListener("abort", () => reject(context.signal.reason)));
}

export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export async function openWait(engine, step) {
  let wait;
  await eventually(async () => {
    wait = (await engine.listWaits()).find((candidate) => candidate.step === step);
    return wait;
  }).toBeDefined();
  return wait;
}

export async function answer(engine, step, value) {
  return engine.signal((await openWait(engine, step)).token, { value, via: "test" });
}

/** A clock that moves only when told to. */
export function manualClock(start = Date.now()) {
  let time = start;
  const timers = new Set();
  const fire = () => {
    for (const timer of [...timers]) if (timer.at <= time && timers.delete(timer)) timer.callback();
  };
  return {
    now: () => time,
    at(at, callback) {
      const timer = { at, callback };
      timers.add(timer);
      setImmediate(fire);
      return () => timers.delete(timer);
    },
    advance(seconds) {
      time += seconds * 1000;
      fire();
    },
  };
}
