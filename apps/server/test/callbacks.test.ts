import { trace } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { BaseExecutor } from "@stepgate/core";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createTracer } from "../src/index.js";
import { ASK, AUTH, open, PATIENCE, pipeline } from "./support/harness.js";

/** Waits as its config says, and is careless with the address. */
class JobExecutor extends BaseExecutor {
  name = "job";
  configSchema = z.object({ wait: z.any() });
  addresses = [];

  async execute({ executor_config: config }, context) {
    const announce = ({ callback_url, token }) => {
      this.addresses.push(callback_url);
      const address = callback_url ?? token;
      context.trace({ type: "text", content: `Told ${address} ${encodeURIComponent(address).toLowerCase()}` });
    };
    const outcome = await context.waitFor("job", { message: "Building", ...config.wait, announce });
    if (outcome.value?.fails) throw new Error(`The job at ${this.addresses[0]} failed.`);
    return { confidence: 1, summary: `Heard at ${this.addresses[0]}`, answer: outcome.value ?? null };
  }

  answerWait(_wait, { value }) {
    if (value?.progress) return { action: "keep", message: "Go on." };
    return value?.nonsense ? { action: "refuse", message: "Send a result." } : { action: "settle", value };
  }
}

const job = (wait) => ({ name: "build", executor: "job", executor_config: { wait } });
const pipelines = [
  pipeline("build", [job({ callback: true })]),
  pipeline("brief", [job({ callback: true, timeoutSeconds: 0.2 })]),
  pipeline("build-and-ask", [job({ callback: true }), ASK]),
  pipeline("polled", [job({ kind: "job", data: { votes: [] } })]),
  pipeline("kindless", [job({})]),
  pipeline("own-approval", [job({ kind: "approval" })]),
  pipeline("asks", [ASK]),
];

async function serve({ limits, ...options } = {}) {
  const executor = new JobExecutor();
  const config = { auth: AUTH, limits, server: { public_url: "https://ops.example/" } };
  const site = await open({ config, pipelines, executors: [executor], ...options });
  async function page(path) {
    const headers = { "sec-fetch-site": "same-origin" };
    const signIn = await site.call("POST", "/ui/sign-in", { body: "token=admin-secret", headers, redirect: "manual" });
    return site.call("GET", path, { headers: { cookie: signIn.headers.get("set-cookie").split(";")[0] } });
  }
  return { ...site, executor, page };
}

test("a job answers at its address with no bearer token, and a repeat changes nothing", async () => {
  const { startWaiting, post, engine, executor, logged } = await serve({ listen: true });
  const { id, token } = await startWaiting("build");
  expect(executor.addresses).toEqual([`https://ops.example/callbacks/${token}`]);
  const answer = async (body) => {
    const reply = await post(`/callbacks/${token}`, body);
    return [reply.status, reply.body];
  };
  expect(await answer({ progress: 50 })).toEqual([200, { status: "kept" }]);
  expect(await answer({ nonsense: true })).toEqual([422, { detail: "Send a result." }]);
  expect(await answer('{"id": 8202522731445525543}')).toEqual([200, { status: "settled" }]);
  expect(await answer({ id: 2 })).toEqual([200, { status: "already_settled" }]);
  const { status, steps } = await engine.waitForRun(id);
  expect([status, JSON.stringify(steps[0])]).toEqual([
    "completed",
    expect.stringContaining('"answer":{"id":"8202522731445525543"}'),
  ]);
  expect(logged.join()).not.toContain(token);
});

test.each([
  ["empty", "", 400],
  ["not JSON", "done", 400],
  ["over the body limit", { log: "x".repeat(5000) }, 413],
  ["over the output limit", { log: "x".repeat(3000) }, 413],
  ["nested too deeply", `${"[".repeat(100)}${"]".repeat(100)}`, 422],
])("an answer that is %s leaves the wait open", async (_, body, status) => {
  const { startWaiting, post, engine, logged } = await serve({ limits: { body_bytes: 4000, output_bytes: 2000 } });
  const { token } = await startWaiting("build");
  expect((await post(`/callbacks/${token}`, body)).status).toBe(status);
  expect((await engine.getWait(token)).status).toBe("open");
  expect(logged.join()).not.toContain(token);
});

test("a wait that was cancelled or has expired gets 410", async () => {
  const { startWaiting, post, engine, executor } = await serve();
  await engine.run("brief");
  await engine.cancel((await startWaiting("build")).id);
  const replies = await Promise.all(executor.addresses.map((address) => post(new URL(address).pathname, {})));
  expect(replies).toMatchObject([
    { status: 410, text: expect.stringContaining("has expired") },
    { status: 410, text: expect.stringContaining("was cancelled") },
  ]);
});

test.each(["asks", "own-approval", "kindless", "polled"])("the wait of %s is no callback", async (name) => {
  const { startWaiting, post, engine } = await serve();
  const { token } = await startWaiting(name);
  const unknown = await post(`/callbacks/${"0".repeat(32)}`, {});
  expect(await post(`/callbacks/${token}`, { decision: "approve" }, "admin")).toMatchObject({
    status: 404,
    text: unknown.text,
  });
  expect((await engine.getWait(token)).status).toBe("open");
});

test.each(["build", "polled"])("the wait of %s is no approval, and nobody is shown its token", async (name) => {
  const { startWaiting, post, get, call, page, engine } = await serve();
  const { id, token } = await startWaiting(name);
  for (const decision of ["approve", "reject"]) {
    expect((await post(`/approvals/${token}/${decision}`, {}, "admin")).status).toBe(404);
    const headers = { "sec-fetch-site": "same-origin" };
    expect((await call("POST", `/ui/approvals/${token}/${decision}`, { headers })).status).toBe(404);
  }
  expect((await page(`/ui/approvals/${token}`)).status).toBe(404);
  expect((await engine.getWait(token)).status).toBe("open");
  expect((await get("/approvals", "admin")).body).toEqual({ approvals: [], next_cursor: null });
  expect((await page("/ui/approvals")).text).toContain("Nothing is waiting");
  expect((await get("/metrics", "admin")).text).toContain("stepgate_approvals_open 0");

  const replies = [await page(`/ui/runs/${id}`), await page(`/ui/runs/${id}/step?name=build`)];
  expect(replies[0].text).not.toContain("Waiting for approval");
  await engine.cancel(id);
  replies.push(await get(`/runs/${id}/events`, "admin"));
  for (const { text } of replies) expect([text.includes("Told "), text.includes(token)]).toEqual([true, false]);
});

test("an output that quotes the address hides it from an admin, and from whoever has an approval's link", async () => {
  const { startWaiting, post, get, engine } = await serve();
  const { id, token } = await startWaiting("build-and-ask");
  await post(`/callbacks/${token}`, {});
  const approvals = async () => (await get("/approvals", "approver")).body.approvals;
  await expect.poll(approvals, PATIENCE).toHaveLength(1);
  const [approval] = await approvals();
  expect(await engine.getWait(approval.token)).toMatchObject({ step: "ask" });
  for (const { text } of [await get(`/runs/${id}`, "admin"), await get(`/ui/approvals/${approval.token}`)])
    expect([text.includes("/callbacks/***"), text.includes(token)]).toEqual([true, false]);
});

test("any executor's approval has a page, and a wait with no kind is answered through the API", async () => {
  const { startWaiting, post, get } = await serve();
  const [own, kindless] = [await startWaiting("own-approval"), await startWaiting("kindless")];
  expect((await get(`/ui/approvals/${own.token}`)).text).toContain("Approval needed");
  expect((await get("/approvals", "approver")).body.approvals).toMatchObject([
    { token: own.token },
    { token: kindless.token },
  ]);
  expect((await post(`/approvals/${kindless.token}/approve`, {}, "approver")).body.status).toBe("approved");
});

test("a failed span does not carry the token", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  onTestFinished(() => trace.disable());
  const { startWaiting, post, engine } = await serve({ tracer: createTracer() });
  const { id, token } = await startWaiting("build");
  await post(`/callbacks/${token}`, { fails: true });
  await engine.waitForRun(id);
  const spans = JSON.stringify(exporter.getFinishedSpans().map(({ status, attributes }) => [status, attributes]));
  expect([spans.includes("/callbacks/***"), spans.includes(token)]).toEqual([true, false]);
});
