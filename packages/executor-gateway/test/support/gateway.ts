import { runStep } from "@stepgate/core";
import { observeStep } from "@stepgate/test-support/fakes/frame-server";
import { TOKEN } from "@stepgate/test-support/fakes/gateway";
import { onTestFinished } from "vitest";
import { GatewayExecutor } from "../../src/index.js";

export function executorFor(server, settings = {}) {
  const executor = new GatewayExecutor({ url: server.url, token: TOKEN, ...settings });
  onTestFinished(() => executor.close());
  return executor;
}

export function ask(executor, message, config = {}) {
  const step = {
    name: "triage",
    executor_config: { agent: "sre-triage", ...config },
    prompt_template: "{{ message }}",
  };
  return observeStep(runStep, executor, step, { variables: { pipeline_run_id: "run-1", message } });
}
