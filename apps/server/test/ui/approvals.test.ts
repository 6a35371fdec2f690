import { expect, test } from "vitest";
import { ALERT, RESTART, startSite, wordsOf } from "./support/site.js";

function asking(step: Record<string, unknown>) {
  const steps = [
    { name: "ask", executor: "human", prompt_template: "Go on?", ...step },
    { name: "act", executor: "agent" },
  ];
  return { name: "asking", steps };
}

test("the link alone shows the question, what led to it and what runs next, and nothing else of the run", async () => {
  const site = await startSite();
  const { id, token } = await site.startWaiting("restart-service", { ...ALERT, data: { customer: "c-4711" } });
  const markup = await site.client().read(`/approvals/${token}`);
  const shown = [
    "Restart checkout in production?",
    "The database pool has been full",
    "Trust 0.86 meets 0.75",
    "The critic verifier gave 0.86",
    "Restarts the pods one at a time.",
    "A rejection ends the run as aborted.",
  ];
  for (const words of shown) expect(wordsOf(markup)).toContain(words);
  const whole = await (await site.signIn("auditor")).read(`/runs/${id}`);
  for (const secret of [id, "c-4711", "eu-west-1", "Find the cause", "query_metrics", "large-2"]) {
    expect(whole).toContain(secret);
    expect(markup).not.toContain(secret);
  }
});

test("a second decision is refused, and the first stands", async () => {
  const site = await startSite();
  const { id, token } = await site.startWaiting();
  const first = await site.client().post(`/approvals/${token}/reject`, { comment: "Not now" });
  expect(first.headers.get("location")).toBe(`/ops/ui/approvals/${token}`);
  const second = await (await site.signIn("operator")).post(`/approvals/${token}/approve`);
  expect(second.status).toBe(409);
  expect(wordsOf(await second.text())).toMatch(/Your answer was not counted.*Rejected.*Not now/);
  expect((await site.engine.waitForRun(id)).status).toBe("aborted");
});

test("a quorum asks for known users, and counts each once", async () => {
  const executor_config = { approvers: ["on-call", "operator"], required_approvals: 2 };
  const site = await startSite({ pipelines: [asking({ executor_config })] });
  const { id, token } = await site.startWaiting("asking");
  const path = `/approvals/${token}`;
  expect(await site.client().read(path)).toContain("Sign in to decide");
  expect((await site.client().post(`${path}/approve`)).status).toBe(403);

  const approver = await site.signIn("on-call");
  await approver.post(`${path}/approve`, { comment: "Fine by me" });
  const markup = await approver.read(path);
  expect(wordsOf(markup)).toMatch(/It has 1 of the 2 approvals.*on-call.*Fine by me/);
  expect([markup.includes(">Approve<"), markup.includes(">Reject<")]).toEqual([false, true]);
  const again = await approver.post(`${path}/approve`, { comment: "Typed twice" });
  expect([again.status, await again.text()]).toEqual([403, expect.stringContaining("Typed twice</textarea>")]);

  await (await site.signIn("operator")).post(`${path}/approve`);
  expect((await site.engine.waitForRun(id)).status).toBe("completed");
});

test("it says so when a rejection would not end the run", async () => {
  const site = await startSite({ pipelines: [asking({ on_low_confidence: "proceed" })] });
  const { token } = await site.startWaiting("asking");
  expect(await site.client().read(`/approvals/${token}`)).toContain("A rejection does not end the run");
});

test("a withdrawn, expired or unknown approval has no buttons", async () => {
  const site = await startSite({ pipelines: [RESTART, asking({ timeout_seconds: 0.05 })] });
  const withdrawn = await site.startWaiting();
  await site.engine.cancel(withdrawn.id);
  let expired = "";
  site.engine.subscribe((event) => {
    if (event.type === "wait" && event.wait.step === "ask") expired = event.wait.token;
  });
  await site.engine.run("asking");
  const expected = { [withdrawn.token]: "Withdrawn", [expired]: "Expired", unknown: "no such approval" };
  for (const [token, words] of Object.entries(expected)) {
    const markup = await site.client().read(`/approvals/${token}`);
    expect(markup).toContain(words);
    expect(markup).not.toContain("<button");
  }
});

test("a child's approval is on the parent's page, and names what the parent does next", async () => {
  const steps = [
    { name: "fix", executor: "pipeline", executor_config: { pipeline: "restart-service" } },
    { name: "close-ticket", executor: "agent" },
  ];
  const site = await startSite({ pipelines: [RESTART, { name: "outer", stage: "production", steps }] });
  const { id, token } = await site.startWaiting("outer");
  const markup = await (await site.signIn("on-call")).read(`/runs/${id}`);
  expect(wordsOf(markup)).toMatch(
    /Waiting for approval at fix.*restart.*confirm.*close-ticket agent, in outer.*Child runs/,
  );
  expect(markup).toContain(`/approvals/${token}/approve`);
  const child = (await site.engine.getWait(token))?.run_id;
  expect(markup).toContain(`href="/ops/ui/runs/${child}"`);
  expect(await (await site.signIn("auditor")).read(`/runs/${child}`)).toContain(`href="/ops/ui/runs/${id}"`);
});
