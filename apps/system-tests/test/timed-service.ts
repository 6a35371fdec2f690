import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { HumanExecutor } from "@stepgate/executor-human";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { WaitExecutor } from "@stepgate/executor-wait";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";

/** Notes each call, and then does what the test's handler for the step says. */
class Act extends BaseExecutor {
  name = "act";
  configSchema = z.looseObject({});

  constructor(calls, handlers) {
    super();
    Object.assign(this, { calls, handlers });
    const send = async ({ template }, { render }) => void calls.push(`sent ${render(template)}`);
    this.channels = { chat: { configSchema: z.object({}), send } };
  }

  describe({ executor_config: { own_guards } }) {
    return { guards: own_guards };
  }

  describeCall({ prompt_template }, { render }) {
    return { target: render(prompt_template) };
  }

  async execute({ name, executor_config, prompt_template }, context) {
    this.calls.push(name);
    const handler = this.handlers[name] ?? this.handlers[name.split("/").at(-1)];
    return {
      confidence: 1,
      summary: context.render(prompt_template) || "done",
      ...executor_config,
      ...(await handler?.(context)),
    };
  }
}

/** Real approvals and child pipelines on a database, with a clock that the test moves and a server that it restarts. */
export async function startService(
  database,
  pipelines,
  { handlers = {}, executors = () => [], human, ...options } = {},
) {
  let now = Date.now();
  const timers = new Set();
  const fire = () => {
    for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.callback();
  };
  const clock = {
    now: () => now,
    at(at, callback) {
      const timer = { at, callback };
      timers.add(timer);
      setImmediate(fire);
      return () => timers.delete(timer);
    },
  };
  const service = {
    database,
    calls: [],
    async restart(changes = {}) {
      await service.engine?.close({ graceSeconds: 0 });
      service.engine = await createEngine({
        executors: [
          new Act(service.calls, handlers),
          new HumanExecutor(human),
          new PipelineExecutor(),
          new WaitExecutor(),
          ...executors(),
        ],
        pipelines: pipelines.map((pipeline) => ({ stage: "production", ...pipeline })),
        backend: changes.backend ?? { ...(await database.open()), pollMs: 10 },
        clock,
        ...options,
        ...changes,
      });
    },
    /** As the command opens it: answers are stored, and no run moves. */
    stop: () => service.restart({ runs: "own" }),
    pass(seconds) {
      now += seconds * 1000;
      fire();
    },
    async waits(count) {
      await eventually(() => service.engine.listWaits()).toHaveLength(count);
      return (await service.engine.listWaits()).sort((a, b) => a.step.localeCompare(b.step));
    },
    async decide({ token }, decision) {
      const { outcome } = await service.engine.signal(token, { value: { decision }, via: "test" });
      expect(outcome).toBe("settled");
    },
    /** Resolves once the run has left memory with that step waiting. */
    async parked(id, name) {
      await eventually(async () => {
        const { status, steps } = await service.engine.getRun(id);
        return [status, name && steps.find((step) => step.name === name)?.status];
      }).toEqual(["waiting", name && "waiting"]);
    },
    async ended(id) {
      await eventually(async () => (await service.engine.getRun(id)).completed_at).not.toBeNull();
      return service.engine.getRun(id);
    },
  };
  await service.restart();
  onTestFinished(() => service.engine.close({ graceSeconds: 0 }));
  return service;
}

export const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 10 });
export const act = (name, rest) => ({ name, executor: "act", ...rest });
export const approval = (name, rest) => ({ name, executor: "human", timeout_seconds: 3600, ...rest });
export const sleep = (name, executor_config, rest) => ({ name, executor: "wait", executor_config, ...rest });
export const statuses = ({ steps }) => Object.fromEntries(steps.map(({ name, status }) => [name, status]));
export const call = (pipeline, rest) => ({
  name: "call",
  executor: "pipeline",
  executor_config: { pipeline },
  ...rest,
});

export function hang({ signal }) {
  return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
}
