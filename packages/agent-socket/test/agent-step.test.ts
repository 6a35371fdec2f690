import { expect, it } from "vitest";
import { agentError, agentStepSchema, describeAgentStep, renderSessionKey, secondsAllowed } from "../src/index.js";

it.each([
  ["agent:sre:{{ pipeline_run_id }}", true],
  ["agent:{{agent}}:x", true],
  ["agent:{{ vars_agent }}:x", true],
  ["{% if a %}agent:sre:a{% endif %}", true],
  ["agent:other:{{ pipeline_run_id }}", false],
  ["agent:sre-2:{{ x }}", false],
  ["agent:sre", false],
  ["{{ agent }}:x", false],
  ["", false],
])("judges the session key %j at load", (session_key, fits) => {
  const { problems, templates } = describeAgentStep({ agent: "sre", session_key }, () => undefined);
  expect(problems).toMatchObject(fits ? [] : [{ severity: "error", path: ["session_key"] }]);
  expect(templates).toEqual([{ path: ["session_key"], variables: ["agent"], strict: true }]);
});

it("keeps a replay out of a conversation that real runs share", () => {
  const step = { name: "think", executor_config: { agent: "sre", session_key: "agent:sre:checkout" } };
  const context = { runId: "r1", variables: {}, render: (text: string) => text };
  expect(renderSessionKey(step, context)).toBe("agent:sre:checkout");
  expect(renderSessionKey(step, { ...context, isReplay: true })).toBe("agent:sre:pipeline:r1:think");
});

it("turns a setting that cannot be read into a warning", () => {
  const { problems } = describeAgentStep({ agent: "sre" }, () => {
    throw new Error("TOKEN is not set");
  });
  expect(problems).toEqual([{ severity: "warning", path: [], message: "TOKEN is not set" }]);
});

it("does not let data choose the agent or the model", () => {
  expect(agentStepSchema.safeParse({ agent: "{{ labels.agent }}" }).success).toBe(false);
  expect(agentStepSchema.safeParse({ agent: "a", model: "{{ labels.model }}" }).success).toBe(false);
});

it.each([
  [undefined, undefined, 1200],
  [undefined, 3000, 3000],
  [60, 3000, 60],
  [60, 5, 5],
])("with a limit of %s on the call and %s on the step, allows %s s", (own, step, seconds) => {
  expect(secondsAllowed({ executor_config: { timeout_seconds: own }, timeout_seconds: step })).toBe(seconds);
});

it.each([
  ["HTTP 404", "permanent"],
  ["HTTP 429", "retryable"],
  ["All models exhausted (anthropic/a): Error code: 401 - {'type': 'error'}", "permanent"],
  ["Error code: 429 - {'type': 'error'}", "retryable"],
  ["a: Error code: 529; b: HTTP 401", "retryable"],
  ["a: HTTP 503; b: HTTP 401", "retryable"],
  ["the line went down", "retryable"],
])("takes an agent's failure with %j as %s", (reason, kind) => {
  expect(agentError("sre", reason, null).kind).toBe(kind);
});
