import { expect, test } from "vitest";
import { ALERT, RESTART, startSite, wordsOf } from "./support/site.js";

const entriesIn = (markup: string) => markup.split('<li class="entry act"').slice(1);

test("what is done on the pages is in the log under the user's name, in plain words", async () => {
  const site = await startSite({ pipelines: [], files: { "restart-service.yaml": RESTART } });
  const [admin, approver] = [await site.signIn("operator"), await site.signIn("on-call")];
  const { id } = await site.engine.start("restart-service", ALERT, { guest: "root", via: "cli" });
  await site.engine.waitForRun(id, { until: "waiting" });
  await admin.post(`/runs/${id}/cancel`, { reason: "Wrong service" });
  await approver.post(`/runs/${id}/feedback`, { step: "diagnose", outcome: "partial", notes: "Half of it" });
  await approver.post(`/runs/${id}/feedback`, { step: "diagnose", remove: "yes" });
  const rerun = (await admin.post(`/runs/${id}/rerun`, { from_step: "approve" })).headers.get("location");
  await site.engine.waitForRun(rerun?.split("/").at(-1) ?? "", { until: "waiting" });
  const [wait] = await site.engine.listWaits();
  await approver.post(`/approvals/${wait?.token}/reject`, { comment: "Not now" });
  await admin.post("/pause", { reason: "Freeze" });
  await admin.post("/unpause");
  await site.engine.saveFile(site.fileAt("restart-service.yaml"), RESTART.replace("1800", "900"), {
    user: "operator",
    via: "api",
  });

  const markup = await admin.read("/audit");
  const words = wordsOf(markup);
  for (const sentence of [
    /root \(not signed in\) started run …\w{6} of restart-service [^A-Z]+UTC via cli/,
    /operator cancelled run …\w{6} of restart-service Cancelled by operator: Wrong service [^A-Z]+UTC via web/,
    /on-call marked diagnose in run …\w{6} of restart-service as partial Half of it [^A-Z]+UTC via web/,
    /on-call removed their mark from diagnose/,
    /operator reran run …\w{6} of restart-service from approve , as a new run [^A-Z]+UTC via web/,
    /on-call rejected approve in run …\w{6} of restart-service Not now/,
    /operator paused all pipelines until someone lifts it Freeze [^A-Z]+UTC via web/,
    /operator unpaused all pipelines [^A-Z]+UTC via web/,
    /operator updated \S*restart-service.yaml 1 line added, 1 removed/,
  ])
    expect(words).toMatch(sentence);
  expect(markup).toMatch(/"bad">- +timeout_seconds: 1800\n.*"good">\+ +timeout_seconds: 900/);

  const count = async (query: string) => entriesIn(await admin.read(`/audit?${query}`)).length;
  const queries = [`run_id=${id}`, `run_id=${id}&actor=on-call`, "action=pause&since=1h", "until=2020-01-01"];
  expect(await Promise.all(queries.map(count))).toEqual([5, 2, 1, 0]);
  const bad = await admin.get("/audit?actor=ana&since=soon");
  expect([bad.status, await bad.text()]).toEqual([400, expect.stringMatching(/value="ana".*Since cannot be/s)]);
  expect(await admin.read(`/runs/${id}`)).toMatch(new RegExp(`/ui/audit".*/ui/audit\\?run_id=${id}`, "s"));
  expect(await approver.read(`/runs/${id}`)).not.toContain("/ui/audit");
});

test("its pages repeat and skip nothing while entries arrive", async () => {
  const site = await startSite();
  const admin = await site.signIn("operator");
  const record = (number: number) => site.engine.recordAudit("drill", { user: `user-${number}` });
  for (let number = 0; number < 110; number++) await record(number);
  const seen: number[] = [];
  for (let path: string | undefined = "/audit?action=drill"; path; await record(999)) {
    const markup: string = await admin.read(path);
    seen.push(...[...markup.matchAll(/>user-(\d+)</g)].map(([, number]) => Number(number)));
    path = /rel="next" href="\/ops\/ui([^"]+)"/.exec(markup)?.[1]?.replaceAll("&amp;", "&");
  }
  expect(seen).toEqual(Array.from({ length: 110 }, (_, index) => 109 - index));
});

test("a callback's body or a reminder is never worded as an approval", async () => {
  const site = await startSite();
  const detail = { step: "wait", outcome: "settled", value: { decision: "approve" } };
  for (const via of ["callback", "event", "timer"]) await site.engine.recordAudit("answer", { via }, detail);
  const words = wordsOf(await (await site.signIn("operator")).read("/audit"));
  expect(words).toMatch(/recorded a reminder .* Someone answered wait .* Someone answered wait/);
  expect(words).not.toMatch(/\bapproved/);
});

test("whatever an entry holds is shown as text", async () => {
  const site = await startSite();
  const markup = `"'></pre><x-mark onclick="x">`;
  const keys =
    "rerun_of parent_run_id from_step new_run_id step outcome message value reason until notes file change diff error";
  const actions = "start answer cancel rerun feedback pause write write_failed constructor".split(" ");
  for (const value of [markup, { isEscaped: true, toString: markup }]) {
    const detail = Object.fromEntries(keys.split(" ").map((key) => [key, value]));
    for (const action of [...actions, markup])
      await site.engine.recordAudit(action, { user: markup, via: markup }, detail);
  }
  const admin = await site.signIn("operator");
  const page = await admin.read(`/audit?actor=${encodeURIComponent(markup)}`);
  expect(entriesIn(page)).toHaveLength(20);
  expect(page).not.toContain("<x-mark");
});
