import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runStep } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { tempDirectory } from "@stepgate/test-support";
import { type Script, startModelServer } from "@stepgate/test-support/fakes/model-server";
import { onTestFinished } from "vitest";
import { AgentExecutor } from "../src/index.js";

export const PATIENT = { timeout: 30_000 };
export const TRACKER = {
  command: process.execPath,
  args: [fileURLToPath(new URL("fixtures/tracker.mjs", import.meta.url))],
};

/** A project whose engine finds the built package, as a user's does. `work` in it is local's directory. */
export async function openProject(config: object, files: Record<string, string>, env = {}) {
  const whole = { database: { url: "sqlite::memory:" }, server: { workspace_directory: "work" }, ...config };
  const directory = tempDirectory({ "work/.keep": "", "config.yaml": JSON.stringify(whole, null, 2), ...files });
  return { engine: await openEngine(directory, env), directory };
}

export async function openEngine(directory: string, env: Record<string, string>) {
  const packageDirectories = [fileURLToPath(new URL("..", import.meta.url))];
  const engine = await createEngine({ config: join(directory, "config.yaml"), packageDirectories, env });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  return engine;
}

export function pipelineOf(executor_config: object, step = {}, more: object[] = []): string {
  const first = { name: "work", executor: "agent", executor_config, prompt_template: "Look at {{ summary }}", ...step };
  return JSON.stringify({ name: "job", steps: [first, ...more] }, null, 2);
}

/** An executor with no engine, whose agent `default` has these keys. */
export async function setUp(script: Script, { protocol = "anthropic", agent = {}, settings = {}, options = {} } = {}) {
  const model = await startModelServer(script);
  const providers = {
    main: model.provider(protocol),
    other: model.provider(protocol === "anthropic" ? "openai_chat" : "anthropic"),
  };
  const executor = new AgentExecutor(
    { providers, default_model: "main/big", ...settings },
    { agents: [{ name: "default", ...agent }], ...options },
  );
  onTestFinished(() => executor.close());
  const trace = [];
  const reports = [];
  const run = (executor_config = {}, runOptions = {}) =>
    runStep(
      executor,
      { executor_config, prompt_template: "Do it." },
      { onTrace: (event) => trace.push(event), onReport: (report) => reports.push(report), ...runOptions },
    );
  return { model, seen: model.seen, executor, run, trace, reports };
}
