import { runStep } from "@stepgate/core";
import { observeStep } from "@stepgate/test-support/fakes/frame-server";
import { settingsFor } from "@stepgate/test-support/fakes/openclaw";
import { onTestFinished } from "vitest";
import { OpenClawExecutor } from "../../src/index.js";

export function executorWith(settings) {
  const executor = new OpenClawExecutor(settings);
  onTestFinished(() => executor.close());
  return executor;
}

export const executorFor = (server, settings) => executorWith(settingsFor(server, settings));

export function ask(executor, message, config = {}, idempotencyKey = undefined) {
  const step = { name: "triage", executor_config: { agent: "main", ...config }, prompt_template: "{{ message }}" };
  return observeStep(runStep, executor, step, { variables: { pipeline_run_id: "run-1", message }, idempotencyKey });
}

export const paramsOf = (server, name) => server.requests.filter(({ method }) => method === name).map((r) => r.params);

/** The frames that followed one recorded request, up to the next request. */
export function framesAfter(entries, id) {
  const rest = entries.slice(entries.findIndex(({ dir, frame }) => dir === "out" && frame.id === id) + 1);
  const end = rest.findIndex(({ dir }) => dir === "out");
  return rest.slice(0, end === -1 ? undefined : end).map(({ frame }) => frame);
}

/** A handler that gives the recorded frames of each request in turn, with the recorded key replaced by `key-1`. */
export function playing(entries, recordedKey, ...ids) {
  return ({ id, send }) => {
    const recordedId = ids.length > 1 ? ids.shift() : ids[0];
    for (const frame of framesAfter(entries, recordedId)) {
      const text = JSON.stringify(frame).replaceAll(recordedKey, "key-1");
      send({ ...JSON.parse(text), ...(frame.id === recordedId && { id }) });
    }
  };
}
