import { userInfo } from "node:os";
import { expect, it } from "vitest";
import { pipeline, project } from "./harness.js";

it("records each local act under the token's user, or else the system's", async () => {
  const { run, start, json } = project({
    ...pipeline("p", [{ name: "ask", executor: "human" }]),
    "config.yaml":
      "auth: {users: [{name: ana, role: admin, token: ana-secret}], teams: [{name: payments, token: team-secret}]}",
  });
  const [ana, guest] = [{ env: { STEPGATE_TOKEN: "ana-secret" } }, `guest:${userInfo().username}`];
  const running = start("run p --json --team paymnets", ana);
  await running.shows("approvals reject");
  expect(running.seen.stderr).toContain('auth.teams has no team "paymnets"');
  running.child.kill("SIGINT");
  const { id } = JSON.parse((await running.done).stdout);
  const rerun = await run(`runs rerun ${id} --from ask --no-wait --json`, { env: { STEPGATE_TOKEN: "a-server's" } });
  expect(rerun.stderr).toContain("you are recorded as the guest");
  await Promise.all([run(`runs cancel ${JSON.parse(rerun.stdout).id}`), run("pause --reason Why", ana)]);
  await run("unpause");

  const [entries, page, none, unused] = await Promise.all([
    json("audit"),
    run(`audit --run ${id} --actor ana --limit 1`),
    run(`audit --action approve --run ${id.slice(0, 8)}`),
    run("audit --action sign_in_refused"),
  ]);
  expect([unused.code, unused.stderr]).toEqual([0, expect.not.stringContaining("records no action")]);
  expect(none.stderr).toMatch(/--action answer.*Give the whole id/s);
  expect(entries.map(({ action, actor, via }) => `${action} ${actor} ${via}`).sort()).toEqual(
    [
      ...["start", "cancel", "pause"].map((action) => `${action} ana cli`),
      ...["rerun", "start", "cancel", "unpause"].map((action) => `${action} ${guest} cli`),
    ].sort(),
  );
  expect(page.stdout).toMatch(/ana +cancel +cli +p +\S+ +reason="Cancelled with Ctrl-C\."/);
  const [, next] = /add: (--cursor \S+)/.exec(page.stderr);
  expect(await json(`audit --run ${id} --actor ana ${next}`)).toMatchObject([{ action: "start" }]);
});
