import { runStep } from "@stepgate/core";
import { checkConfig, createRenderer } from "@stepgate/core/host";
import { checkConformance } from "@stepgate/core/testing";
import { describe, expect, test, vi } from "vitest";
import DefaultExport, { PipelineExecutor } from "../src/index.js";

const executor = new PipelineExecutor();
const CONFIDENT = { confidence: 0.95, summary: "Logs fill the disk" };
const variables = { blank: "", nothing: null, service: "db", hosts: ["a", "b"], text: "{{ service }} ${HOME}" };

async function call(overrides, child = {}) {
  const event = { source: "alertmanager", labels: { env: "prod", service: "web" }, metadata: { a: { deep: 1 }, b: 2 } };
  const runPipeline = vi.fn(async () => ({ runId: "run-2", status: "completed", reason: null, ...child }));
  const report = vi.fn();
  const { value: executor_config } = await checkConfig(executor.configSchema, {
    pipeline: "triage",
    context: overrides,
  });
  const renderer = createRenderer(variables, { env: () => "expanded" });
  const output = await executor.execute({ executor_config }, { ...renderer, event, runPipeline, report });
  return { output, request: runPipeline.mock.calls[0][1], vetoes: report.mock.calls.map(([{ veto }]) => veto) };
}

test("keeps the contract", async () => {
  const context = { summary: "{{ service }}", labels: { a: "b" }, metadata: { hosts: "{{ hosts }}" } };
  const step = { executor_config: { pipeline: "triage", context } };
  await checkConformance({ create: () => new DefaultExport(), step, slowStep: step, failingStep: step, variables });
});

test("says that it needs an engine", async () => {
  await expect(runStep(executor, { executor_config: { pipeline: "triage" } })).rejects.toMatchObject({
    code: "needs_engine",
  });
});

test.each([
  [{}, "is required"],
  [{ pipeline: "{{ name }}" }, "not a template"],
  [{ pipeline: "a", context: { lables: {} } }, 'Did you mean "labels"?'],
])("refuses %j", async (executor_config, message) => {
  await expect(runStep(executor, { executor_config })).rejects.toThrow(message);
});

describe("the child's event", () => {
  test.each(["labels", "metadata"])(
    "gets no name in its %s that is half missing, but may get such prose",
    async (key) => {
      await expect(call({ [key]: { id: "web-{{ absent }}" } })).rejects.toThrow('"absent" is undefined');
      expect((await call({ [key]: { note: "Down {{ absent }}" } })).request.event[key].note).toBe("Down ");
    },
  );

  test("lacks what the parent lacks", async () => {
    const values = {
      env: "{{ absent }}",
      b: "{{ nothing }}",
      blank: "{{ blank }}",
      given: "{{ absent | default('') }}",
    };
    const { event } = (await call({ labels: values, metadata: values, severity: "{{ nothing }}" })).request;
    expect(event.labels).toEqual({ service: "web", blank: "", given: "" });
    expect([event.metadata, event.severity]).toEqual([{ a: { deep: 1 }, blank: "", given: "" }, null]);
  });

  test("differs only in its source by default", async () => {
    expect((await call()).request).toEqual({ pipeline: "triage", event: { source: "sub-pipeline" } });
  });

  test("takes scalars, rendered once and without ${NAME}", async () => {
    const overrides = { summary: "{{ text }} ${USER}", severity: "info", team: "{{ service }}-team", source: "sweep" };
    expect((await call(overrides)).request.event).toEqual({
      summary: "{{ service }} ${HOME} ${USER}",
      severity: "info",
      team: "db-team",
      source: "sweep",
    });
  });

  test("has no team, rather than a nameless one, if the template gives nothing", async () => {
    expect((await call({ team: "{{ '' }}" })).request.event.team).toBeNull();
  });

  test("merges labels, which are always text, with the parent's", async () => {
    const { event } = (await call({ labels: { service: "{{ service }}", port: 5432, hosts: "{{ hosts }}" } })).request;
    expect(event.labels).toEqual({ env: "prod", service: "db", port: "5432", hosts: "['a', 'b']" });
  });

  test("merges metadata one level deep, and keeps its types", async () => {
    const { event } = (await call({ metadata: { a: { on: "{{ service }}" }, hosts: "{{ hosts }}", n: 3 } })).request;
    expect(event.metadata).toEqual({ a: { on: "db" }, b: 2, hosts: ["a", "b"], n: 3 });
  });

  test("takes a payload and a time of arrival", async () => {
    const { event } = (await call({ raw: { hosts: "{{ hosts }}" }, received_at: "2026-01-31T10:00:00+01:00" })).request;
    expect(event).toMatchObject({ raw: { hosts: ["a", "b"] }, received_at: "2026-01-31T09:00:00.000Z" });
    await expect(call({ received_at: "yesterday" })).rejects.toThrow("must be a time");
  });

  test("cannot be given a pipeline or a fingerprint", async () => {
    expect((await call({ pipeline: "other", fingerprint: "abc" })).request.event).toEqual({ source: "sub-pipeline" });
  });
});

describe("the output", () => {
  test("is the child's as it is, with the two extra fields, which the child cannot set", async () => {
    const fields = { action: "restart", sub_run_id: "run-3", sub_pipeline_status: "completed" };
    const last = { ...CONFIDENT, proceed: false, proceed_reason: "Noise", artifacts: { log: "text" }, fields };
    expect(await call({}, { status: "stopped", output: last })).toMatchObject({
      output: { ...last, fields: { action: "restart", sub_run_id: "run-2", sub_pipeline_status: "stopped" } },
      vetoes: [],
    });
  });

  test.each(["escalated", "aborted", "failed", "cancelled", "interrupted"])(
    "of a child that ended as %s is vetoed, however confident",
    async (status) => {
      expect(await call({}, { status, reason: "A check failed.", output: CONFIDENT })).toMatchObject({
        output: { ...CONFIDENT, fields: { sub_pipeline_status: status } },
        vetoes: [`The sub-pipeline "triage" ended as ${status}: A check failed.`],
      });
    },
  );

  test.each([
    ["completed", 1, 0],
    ["stopped", 0, 0],
    ["failed", 0, 1],
    ["aborted", 0, 1],
  ])("of a %s child that has none is made up, with confidence %d", async (status, confidence, vetoCount) => {
    const { output, vetoes } = await call({}, { status });
    expect(output).toEqual({
      confidence,
      summary: `The sub-pipeline "triage" ended as ${status}.`,
      fields: { sub_run_id: "run-2", sub_pipeline_status: status },
    });
    expect(vetoes).toHaveLength(vetoCount);
  });
});
