import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { BaseExecutor } from "@stepgate/core";
import { HumanExecutor } from "@stepgate/executor-human";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { onTestFinished } from "vitest";
import { z } from "zod";

/** So lax that seven approvals earn it. */
export const LAX = { trust_of: "diagnose", max_error: 0.5, certainty: 0.5 };

/** Gives the confidence, the model and any veto that the event's data names, and notes notifications. */
class Model extends BaseExecutor {
  name = "model";
  reentrant = true;
  configSchema = z.looseObject({});

  constructor(send) {
    super();
    this.checks = {
      probe: {
        configSchema: z.object({}),
        run: async (_, { event }) => ({ passed: !event.metadata.down, detail: "" }),
      },
    };
    this.channels = {
      chat: { configSchema: z.object({}), send: async ({ template }, { render }) => send(render(template)) },
    };
  }

  async execute({ name }, context) {
    const { trust = 0.9, model = "large", version = "1", reviewer = "fair", vetoes, fails } = context.event.metadata;
    if (fails === name) throw new Error("It broke.");
    const names = name.endsWith("/verifier") ? { model: reviewer } : { model, agent: "sre", agentVersion: version };
    context.report({ ...names, veto: vetoes === name.split("/").at(-1) ? "No." : undefined });
    return { confidence: trust, summary: name };
  }
}

export function executorsWith(allow_autonomy, send = () => {}) {
  return [new Model(send), new HumanExecutor({ human_approval: { allow_autonomy } }), new PipelineExecutor()];
}

export const step = (name, rest) => ({ name, executor: "model", on_low_confidence: "proceed", ...rest });

export function restart({ name = "main", autonomy = LAX, before = [], diagnose, approve, ...rest } = {}) {
  const approval = { name: "approve", executor: "human", prompt_template: "Restart?", timeout_seconds: 3600 };
  return {
    name,
    stage: "production",
    notifications: { autonomy_withdrawn: { channel: "chat", template: "{{ pipeline_name }}: {{ summary }}" } },
    steps: [
      ...before,
      step("diagnose", diagnose),
      { ...approval, executor_config: { autonomy }, ...approve },
      step("act"),
    ],
    ...rest,
  };
}

/** The audit draws of this test come from `next`, which gives numbers from 0 up to 1. */
export function drawFrom(next) {
  const real = crypto.randomInt;
  crypto.randomInt = (limit) => Math.floor(next() * limit);
  syncBuiltinESMExports();
  onTestFinished(() => {
    crypto.randomInt = real;
    syncBuiltinESMExports();
  });
}

export function seeded(seed) {
  let count = 0;
  return () => crypto.createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

export const approvalOf = (run) => run.steps.find(({ name }) => name === "approve");

/** Times differ between two tellings of the same history. */
export function withoutTimes(record) {
  return JSON.parse(JSON.stringify(record, (key, value) => (["at", "since"].includes(key) ? undefined : value)));
}
