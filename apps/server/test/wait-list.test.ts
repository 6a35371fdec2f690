import { expect, test } from "vitest";
import { ASK, AUTH, open, pipeline } from "./support/harness.js";

test("paging through approvals repeats and skips none while they are answered and others arrive", async () => {
  const { get, post, startWaiting } = await open({ config: { auth: AUTH }, pipelines: [pipeline("p", [ASK])] });
  const tokens = [];
  for (let count = 0; count < 5; count++) tokens.push((await startWaiting("p")).token);
  expect((await get("/approvals", "approver")).body).toMatchObject({ approvals: { length: 5 }, next_cursor: null });

  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const { approvals, next_cursor } = (await get(`/approvals?limit=2&cursor=${cursor}`, "approver")).body;
    seen.push(...approvals.map(({ token }) => token));
    await post(`/approvals/${seen.at(-1)}/reject`, {}, "approver");
    if (cursor === "") tokens.push((await startWaiting("p")).token);
    cursor = next_cursor;
  }
  expect(seen).toEqual(tokens);
  expect((await get(`/approvals/${tokens[1]}`, "approver")).body).toMatchObject({ status: "settled", step: "ask" });
  expect(await get("/approvals?cursor=abc", "viewer")).toMatchObject({
    status: 422,
    text: expect.stringContaining("next_cursor"),
  });
});

test("a reply stops at 10 MB, and neither it nor its cursor gives a viewer a token", async () => {
  const { get, engine, startWaiting } = await open({ config: { auth: AUTH }, pipelines: [pipeline("p", [ASK])] });
  const { id, token } = await startWaiting("p");
  const { body, text } = await get(`/runs/${id}/waits`, "viewer");
  expect(body.waits).toMatchObject([{ run_id: id, kind: "approval", terms: { required_approvals: 1 } }]);
  expect([text.includes(token), "token" in body.waits[0]]).toEqual([false, false]);

  const [wait] = await engine.listWaits();
  const message = "x".repeat(4_000_000);
  engine.listWaits = async () => ["a", "b", "c"].map((step) => ({ ...wait, step, message }));
  const first = (await get("/approvals", "viewer")).body;
  const second = (await get(`/approvals?cursor=${first.next_cursor}`, "viewer")).body;
  expect([first, second].map(({ approvals }) => approvals.map(({ step }) => step))).toEqual([["a", "b"], ["c"]]);
  expect(Buffer.from(first.next_cursor, "base64url").toString()).not.toContain(token);
});
