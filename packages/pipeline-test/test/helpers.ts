import { join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { HumanExecutor } from "@stepgate/executor-human";
import { NotifyExecutor } from "@stepgate/executor-notify";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { WaitExecutor } from "@stepgate/executor-wait";
import { WebhookExecutor } from "@stepgate/executor-webhook";
import { tempDirectory } from "@stepgate/test-support";
import { expect } from "vitest";
import { stringify } from "yaml";
import { z } from "zod";
import { runPipelineTests } from "../src/index.js";

/** Answers with `reply` from its config, and notes whatever is asked of it. */
export class Agent extends BaseExecutor {
  name = "agent";
  configSchema = z.object({ agent: z.string().optional(), reply: z.any().optional(), report: z.any().optional() });
  used = [];
  async start() {
    this.used.push("start");
  }
  services() {
    this.used.push("services");
    return [];
  }
  async execute({ executor_config: { reply, report = {} } }, context) {
    this.used.push("execute");
    context.trace({ type: "tool_result", name: "look", content: "seen" });
    context.report(report);
    if (reply === undefined) throw new Error("No reply");
    return { summary: "done", ...context.renderValue(reply, { env: true }) };
  }
}

export const realExecutors = (agent = new Agent()) => [
  agent,
  new HumanExecutor(),
  new NotifyExecutor(),
  new PipelineExecutor(),
  new WaitExecutor(),
  new WebhookExecutor(),
];

export const agent = (name, keys = {}) => ({ name, executor: "agent", ...keys });
export const OK = { confidence: 0.9 };

/** Runs one test file, given as text or as one case, against the pipeline `p`. */
export async function runFile(pipeline, testCase, files = {}, more = []) {
  const cases = [{ name: "case", ...testCase }];
  const directory = tempDirectory({
    "p.yaml": stringify({
      name: "p",
      stage: "production",
      ...(Array.isArray(pipeline) ? { steps: pipeline } : pipeline),
    }),
    "p.test.yaml": typeof testCase === "string" ? testCase : stringify({ pipeline: "./p.yaml", cases }),
    "config.yaml": "{}",
    ...files,
  });
  const real = new Agent();
  const [result] = await runPipelineTests([join(directory, "p.test.yaml")], {
    executors: [...realExecutors(real), ...more],
  });
  expect(real.used).toEqual([]);
  return result;
}

export async function failuresOf(...args) {
  const { problems, cases } = await runFile(...args);
  expect(problems).toEqual([]);
  return cases[0].failures.map(({ message, difference }) => [message, ...difference].join("\n"));
}

export async function passes(...args) {
  expect(await failuresOf(...args)).toEqual([]);
}
