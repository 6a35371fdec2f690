import { writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { PATIENCE, pipeline, probe, project } from "./harness.js";
import { remote } from "./remote-server.js";

const REPLAY = { replay: { safe_agents: ["probe:sre"] } };
const main = (think: object) =>
  pipeline("main", [probe("gather"), probe("think", { agent: "sre", ...think }), probe("act", { agent: "fixer" })], {
    finally: [probe("tidy")],
  });
const RUN = ["gather", "think", "act", "tidy"];

it("replays one listed step, here and on a server", async () => {
  const auth = { users: [{ name: "ana", role: "admin", token: "admin-secret" }] };
  const { home, run, api } = await remote({ "config.yaml": JSON.stringify({ auth, ...REPLAY }), ...main({}) });
  await api("POST", "/pipelines/main/start", { event: { summary: "Disk full" } });
  await expect.poll(async () => (await api("GET", "/runs")).runs[0].status, PATIENCE).toBe("completed");
  const [here, there, ...refused] = await Promise.all([
    home.run("replay main --step think"),
    run("admin", "replay main --step think --json"),
    home.run("replay main --step act"),
    run("admin", "replay main --step act"),
  ]);
  expect(here).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /MODEL.*old +passed +1.00.*new +passed.*changed in 0 of 1 run.*STOPPED +FAILED +SKIPPED/s,
    ),
  });
  expect([there.code, JSON.parse(there.stdout)]).toMatchObject([0, { started_by: "ana", totals: { compared: 1 } }]);
  for (const one of refused)
    expect(one).toMatchObject({ code: 1, stderr: expect.stringContaining('["probe:sre", "probe:fixer"]') });
  expect(home.calls()).toEqual([...RUN, "think", "think"]);
});

it("keeps the finished results at Ctrl-C, and cancels the rest", async () => {
  const home = project({ "config.yaml": JSON.stringify(REPLAY), ...main({}) });
  await Promise.all(
    ["first", "second"].map((summary) => home.run("run main --input -", { input: JSON.stringify({ summary }) })),
  );
  const held = probe("think", { agent: "sre", until: "never" }, { when: "summary == 'first'" });
  writeFileSync(`${home.cwd}/pipelines/main.yaml`, pipeline("main", [probe("gather"), held])["pipelines/main.yaml"]);
  const replay = home.start("replay main --step think --json");
  await replay.shows("--show");
  await expect.poll(() => home.calls().length, PATIENCE).toBe(9);
  replay.child.kill("SIGINT");
  const { code, stdout } = await replay.done;
  const report = JSON.parse(stdout);
  expect([code, report.samples.map((sample) => sample.new.status).sort()]).toEqual([1, ["cancelled", "skipped"]]);
  expect((await home.json("replay main --show")).samples).toEqual(report.samples);
  expect(home.calls().slice(8)).toEqual(["think", "think aborted"]);
});
