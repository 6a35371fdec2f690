import { expect, test, vi } from "vitest";
import { startSite, TOKENS, wordsOf } from "./support/site.js";

const step = (name: string, agent: string, reply = {}) => ({
  name,
  executor: "agent",
  executor_config: { agent, reply },
});
const PIPELINE = {
  name: "main",
  stage: "production",
  steps: [step("gather", "sre"), step("think", "sre", { summary: "<b>{{ summary }}</b>" }), step("restart", "fixer")],
  finally: [step("tidy", "fixer")],
};

async function start() {
  const site = await startSite({ pipelines: [PIPELINE], config: { replay: { safe_agents: ["agent:sre"] } } });
  const { id } = await site.engine.run("main", { summary: "Disk full" });
  const execute = vi.spyOn(site.agent, "execute");
  return { site, id, called: () => execute.mock.calls.map(([{ name }]) => name) };
}

test("the API lets only an admin replay, and only a listed agent", async () => {
  const { site, id, called } = await start();
  const api = async (who: keyof typeof TOKENS, path: string, body?: object) => {
    const headers = { authorization: `Bearer ${TOKENS[who]}` };
    const reply = await fetch(`${site.origin}/ops${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    return { status: reply.status, body: await reply.json() };
  };
  const post = (body: object) => api("operator", "/pipelines/main/replays", body);
  expect(await post({ step: "restart" })).toMatchObject({
    status: 403,
    body: { detail: expect.stringContaining('safe_agents: ["agent:sre", "agent:fixer"]') },
  });
  for (const body of [
    { step: "think", last: 101 },
    { step: "think", llm: "small-1" },
    { step: "think", model: "" },
  ])
    expect((await post(body)).status).toBe(422);
  for (const who of ["team", "auditor", "on-call"] as const)
    expect((await api(who, "/pipelines/main/replays", { step: "think" })).status).toBe(403);
  expect(called()).toEqual([]);

  const { status, body } = await post({ step: "think", model: "small-1" });
  expect(status).toBe(202);
  await site.engine.waitForRun(body.id);
  expect((await api("auditor", `/replays/${body.id}`)).body).toMatchObject({
    started_by: "operator",
    samples: [{ run_id: id, old: { model: "large-2" }, new: { model: "small-1", verdict: "passed" } }],
  });
  expect((await api("operator", "/pipelines/main/replays")).body).toMatchObject({ replays: [{ id: body.id }] });
  expect((await api("operator", `/replays/${id}`)).status).toBe(404);
  expect((await api("operator", `/runs/${body.id}/rerun`, { from_step: "think" })).status).toBe(409);
  expect(called()).toEqual(["think"]);
});

test("the page starts a replay once, shows both sides, and takes a mark", async () => {
  const { site, id, called } = await start();
  const [admin, approver, viewer] = await Promise.all([
    site.signIn("operator"),
    site.signIn("on-call"),
    site.signIn("auditor"),
  ]);
  const form = "/pipelines/main/replay";
  expect(await viewer.read("/pipelines/main")).toContain(`href="/ops/ui${form}"`);
  expect(await viewer.read(form)).not.toContain("Start the replay");
  expect((await admin.read(form)).match(/(?<=<option value=")\w+/g)).toEqual(["gather", "think"]);
  const unlisted = await admin.post(form, { step: "restart" });
  expect([unlisted.status, wordsOf(await unlisted.text())]).toEqual([
    403,
    expect.stringContaining("replay.safe_agents"),
  ]);
  expect((await approver.post(form, { step: "think" })).status).toBe(403);
  expect((await admin.post(form, { step: "think", last: "many" })).status).toBe(400);
  expect((await admin.post(form, { step: "think", version: "older" })).status).toBe(409);
  expect(called()).toEqual([]);

  const click = async () => (await admin.post(form, { step: "think", once: "a" })).headers.get("location");
  const [address, again] = await Promise.all([click(), click()]);
  expect(again).toBe(address);
  const replay = address.split("/").at(-1);
  await site.engine.waitForRun(replay);
  await approver.post(`/runs/${replay}/feedback`, { step: "think", outcome: "correct" });
  const shown = await viewer.read(`/replays/${replay}`);
  expect(wordsOf(shown)).toMatch(/changed in 0 of 1 run.*Old passed.*&lt;b&gt;Disk full.*New passed.*Label correct/);
  expect(shown).not.toContain('name="outcome"');
  expect(await approver.read(`/replays/${replay}`)).toContain('value="correct" aria-pressed="true"');

  const own = wordsOf(await admin.read(`/runs/${replay}`));
  expect(own).toContain("This is a replay. It runs only think");
  expect(own).not.toContain("Rerun…");
  expect((await admin.post(`/runs/${replay}/rerun`, { from_step: "think" })).status).toBe(409);
  expect((await viewer.read("/pipelines/main")).match(/(?<=<li id="run-)[^"]+/g)).toEqual([id]);
  expect(wordsOf(await viewer.read("/runs"))).toContain("The latest 1 run");
  expect(wordsOf(await admin.read("/audit?action=replay"))).toContain("replayed think in run");
  expect(called()).toEqual(["think"]);
});
