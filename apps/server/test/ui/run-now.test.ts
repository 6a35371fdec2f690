import { describe, expect, test } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";
import { AUTH, startSite, TOKENS, wordsOf } from "./support/site.js";

const SCALE = `name: scale
stage: production
may_start: [auditor, "team:payments"]
trigger: {match: {severity: critical}}
inputs:
  service: {type: string, enum: [checkout, cart], default: "{{ labels.service }}"}
  replicas: {type: integer, minimum: 1, default: 2}
  reason: {type: string, description: Why this is needed}
  drain: {type: boolean, default: true}
steps:
  - {name: scale, executor: agent, prompt_template: "{{ inputs.service }} to {{ inputs.replicas }}"}
`;

const PLAIN = `name: plain
stage: production
steps:
  - name: look
    executor: agent
    when: metadata.order.amount > 10
    prompt_template: "{{ labels.service }} {{ metadata.hosts[0] }} {{ metadata.version }} {{ labels.zone }}"
`;

const parent = (inputs: object) => ({
  name: "parent",
  steps: [{ name: "call", executor: "pipeline", executor_config: { pipeline: "scale", inputs } }],
});
const GOOD = { service: "cart", reason: "slow" };

describe.skipIf(!chromiumProgram)("in a browser", () => {
  test("the form refuses a missing or wrong input, keeps what was typed, and then starts the run", async () => {
    const site = await startSite({ pipelines: [SCALE] });
    const page = await openPage(site, "auditor", { viewport: { width: 375, height: 700 }, javaScriptEnabled: false });
    await page.goto(`${site.ui}/pipelines/scale`);
    await page.getByText("Run now…").click();
    await page.getByLabel("replicas").fill("many");
    await page.getByLabel("drain").selectOption("false");
    await page.getByLabel("Summary").fill("A drill");
    await press(page, "Start the run");
    await shows(page.getByRole("alert"), "Check service, replicas, reason");
    await shows(page.locator("#run-now"), '"replicas" must be a whole number, but it is "many"');
    await shows(page.locator("#run-now"), '"reason" is required');
    expect(await page.getByLabel("replicas").inputValue()).toBe("many");
    expect(await site.engine.listRuns()).toEqual([]);

    await page.getByLabel("service", { exact: true }).selectOption("cart");
    await page.getByLabel("replicas").fill("3");
    await page.getByLabel("reason").fill("Sale at noon");
    await press(page, "Start the run");
    await shows(page.locator("h1"), "A drill");
    await shows(page.locator("#inputs"), "Sale at noon");
    const [run] = await site.engine.listRuns();
    expect(run?.normalised_context.inputs).toEqual({
      service: "cart",
      replicas: 3,
      reason: "Sale at noon",
      drain: false,
    });
  });
});

test("without inputs, the form has a field for each label and data key that the templates read", async () => {
  const site = await startSite({ pipelines: [PLAIN] });
  const admin = await site.signIn("operator");
  const names = [...(await admin.read("/pipelines/plain")).matchAll(/name="field\.([^"]+)"/g)].map(([, name]) => name);
  expect(names).toEqual([
    "labels.service",
    "labels.zone",
    "metadata.hosts",
    "metadata.order.amount",
    "metadata.version",
  ]);

  const typed = {
    "field.labels.service": "7",
    "field.metadata.order.amount": "25",
    "field.metadata.hosts": '["a"]',
    "field.metadata.version": "1.10",
  };
  const twice = await admin.post("/pipelines/plain/run", { ...typed, labels: "service=8" });
  expect(wordsOf(await twice.text())).toContain("labels.service is given in its own field");
  expect((await admin.post("/pipelines/plain/run", { ...typed, data: '{"order": {"id": 1}}' })).status).toBe(303);
  const runs = await site.engine.listRuns();
  expect(runs.map(({ normalised_context: { labels, metadata } }) => ({ labels, metadata }))).toEqual([
    { labels: { service: "7" }, metadata: { order: { id: 1, amount: 25 }, hosts: ["a"], version: "1.10" } },
  ]);
});

test("a form that is sent again starts one run, unless an input differs", async () => {
  const site = await startSite({ pipelines: [SCALE] });
  const admin = await site.signIn("operator");
  const form = { once: "a", "field.service": "cart", "field.replicas": "2", "field.drain": "true" };
  for (const reason of ["x", "x", "y"]) await admin.post("/pipelines/scale/run", { ...form, "field.reason": reason });
  expect(await site.engine.listRuns()).toHaveLength(2);
});

test("may_start grants and restricts on every route", async () => {
  const tokens = { ...TOKENS, other: "other-token-0123456789", shared: "shared-token-0123456789" };
  const auth = { ...AUTH, token: tokens.shared, teams: [...AUTH.teams, { name: "search", token: tokens.other }] };
  const site = await startSite({ pipelines: [SCALE, PLAIN], config: { auth } });
  const post = (path: string, token: string, body: object) =>
    fetch(`${site.origin}/ops${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  async function admitted(path: string, body: object): Promise<string[]> {
    const replies = await Promise.all(Object.values(tokens).map((token) => post(path, token, body)));
    expect(replies.filter(({ status }) => status !== 202 && status !== 403)).toEqual([]);
    return Object.keys(tokens).filter((_, index) => replies[index]?.status === 202);
  }
  const [inputs, webhook, senders] = [GOOD, "/webhook?source=generic", ["team", "operator", "other", "shared"]];

  expect(await admitted("/pipelines/scale/run", { inputs })).toEqual(["team", "auditor", "operator"]);
  expect((await site.engine.listRuns()).map(({ team }) => team).sort()).toEqual([null, null, "payments"]);
  expect(await admitted(webhook, { pipeline: "scale", inputs })).toEqual(["team", "operator"]);
  expect(await admitted(webhook, { severity: "critical", inputs })).toEqual(senders);
  expect(await admitted("/pipelines/plain/run", {})).toEqual(["operator"]);
  expect(await admitted(webhook, { pipeline: "plain" })).toEqual(senders);
  expect(await admitted("/pipelines/scale/run", { inputs, source: "alertmanager" })).toEqual(["operator"]);
  const alerts = [{ status: "firing", labels: { alertname: "Down", pipeline: "scale" } }];
  expect((await post("/webhook?source=alertmanager", tokens.other, { alerts })).status).toBe(403);
  expect((await post("/pipelines/scale/run?source=alertmanager", tokens.auditor, { alerts })).status).toBe(403);

  for (const path of ["/pipelines/scale/run", webhook]) {
    const reply = await post(path, tokens.team, { pipeline: "scale", inputs: { ...inputs, replicas: 0 } });
    expect([reply.status, await reply.text()]).toEqual([422, expect.stringContaining("replicas")]);
  }

  const [listed, unlisted] = [await site.signIn("auditor"), await site.signIn("on-call")];
  expect(await unlisted.read("/pipelines/scale")).not.toContain("Run now");
  expect((await unlisted.post("/pipelines/scale/run")).status).toBe(403);
  expect((await listed.post("/pipelines/plain/run")).status).toBe(403);
  const [run] = await site.engine.listRuns({ pipeline: "scale" });
  expect((await post(`/runs/${run?.id}/rerun`, tokens.auditor, { from_step: "scale" })).status).toBe(403);
});

describe("a step that calls a pipeline with inputs", () => {
  test("renders them, and fails on a value that the parent lacks", async () => {
    const given = { ...GOOD, replicas: "{{ metadata.n }}", drain: "{{ metadata.n > 9 }}" };
    const { engine } = await startSite({ pipelines: [SCALE, parent(given)] });
    expect(await engine.run("parent")).toMatchObject({ status: "failed" });
    await engine.run("parent", { data: { n: 4 } });
    const children = await engine.listRuns({ pipeline: "scale" });
    expect(children.map((run) => run.normalised_context.inputs)).toEqual([{ ...GOOD, replicas: 4, drain: false }]);
  });

  test.each([
    [{ service: "cart" }, "reason"],
    [{ ...GOOD, replicas: 0 }, "replicas"],
    [{ ...GOOD, replica: "{{ metadata.n }}" }, "replica"],
  ])("is an error at load with %j", async (given, name) => {
    const { engine } = await startSite({ pipelines: [SCALE, parent(given)] });
    expect(engine.problems).toMatchObject([
      { severity: "error", path: ["steps", 0, "executor_config", "inputs", name] },
    ]);
  });
});

test("an optional input that was emptied takes its default", async () => {
  const site = await startSite({ pipelines: [SCALE] });
  const form = { "field.service": "cart", "field.reason": "slow", "field.replicas": "", "field.drain": "true" };
  await (await site.signIn("operator")).post("/pipelines/scale/run", form);
  expect(await site.engine.listRuns()).toMatchObject([{ normalised_context: { inputs: { replicas: 2 } } }]);
});
