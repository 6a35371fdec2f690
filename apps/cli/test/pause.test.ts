import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeDatabase } from "../src/database/describe-database.js";
import { PATIENCE, pipeline, probe, project } from "./harness.js";

const FILES = {
  ...pipeline("p", [probe("act")]),
  "config.yaml": "auth: {users: [{name: ana, role: admin, token: ana-secret}]}",
};

it("holds a run until each pause over it is lifted, and says how it goes on", async () => {
  const { run, json, calls } = project(FILES);
  const one = await json("pause p --reason Migration --for 1h30m", { env: { STEPGATE_TOKEN: "ana-secret" } });
  expect([one.paused_by, Date.parse(one.until) - Date.parse(one.paused_at)]).toEqual(["ana", 5_400_000]);
  const held = await run("run p --no-wait");
  expect([held.code, held.stderr]).toEqual([
    4,
    expect.stringMatching(/Held\. "p" is paused until .*by ana.*Migration/),
  ]);
  expect((await json("pause --reason Incident")).paused_by).toBe(userInfo().username);

  const mentions = await Promise.all(["pauses", "runs list", "doctor"].map((line) => run(line)));
  for (const { stdout, stderr } of mentions) expect(stdout + stderr).toMatch(/Migration.*Incident/s);

  const first = (await run("unpause")).stdout;
  expect(first).toMatch(/^Lifted the pause of all pipelines\.\nStill in force: "p".*\n.*stepgate unpause p\n$/);
  const { resume_commands } = await json("unpause p");
  expect([resume_commands.length, calls()]).toEqual([1, []]);
  expect((await run(resume_commands[0].replace("stepgate ", ""))).code).toBe(0);
  expect((await run("unpause p")).stdout).toContain('There was no pause of "p"');
});

it("refuses a length with no unit, and an unknown pipeline", async () => {
  const { run } = project(FILES);
  const [bare, unknown] = await Promise.all([run("pause --reason Why --for 2"), run("pause nope --reason Why")]);
  expect([bare.code, bare.stderr]).toEqual([2, expect.stringContaining("with its unit")]);
  expect([unknown.code, unknown.stderr]).toEqual([2, expect.stringContaining('There is no pipeline "nope"')]);
});

it("makes no database in a folder that has no project, and says that there is none", async () => {
  const { run, cwd } = project();
  const lines = ["pause --reason Why", "approvals list --json", "runs resume some-id"];
  const results = await Promise.all(lines.map((line) => run(line)));
  expect(results.map(({ code, stdout }) => `${code} ${stdout.trim()}`)).toEqual(["2 ", "0 []", "2 "]);
  for (const { stderr } of results) expect(stderr).toMatch(/no config\.yaml and no database in .*--config.*--url/);
  expect(existsSync(join(cwd, ".stepgate"))).toBe(false);
});

it.each([
  ["postgresql://ops:secret@db:5432/runs?password=secret", "postgresql://ops@db:5432/runs"],
  ["postgresql://ops:se@cret@db/runs", "postgresql://USER@HOST/NAME"],
  ["sqlite:///absent.db", "/project/absent.db (new)"],
])("names the database %s as %s", async (url, name) => {
  expect(await describeDatabase({ database: { url }, config_directory: "/project", config_file: "c" })).toBe(name);
});

it.each(["serve --port 0", "worker"])(
  "%s --paused begins no stored run until it is unpaused, and outlives an early SIGHUP",
  async (line) => {
    const ask = { name: "ask", executor: "human" };
    const { start, run, json, calls } = project(pipeline("p", [ask, probe("act")]));
    await run("run p --no-wait");
    await run(`approvals approve ${(await json("approvals list"))[0].token}`);
    const env = { NODE_OPTIONS: `--import ${new URL("fixtures/early-hangup.mjs", import.meta.url)}` };
    const service = start(`${line} --paused`, { env });
    await service.shows('Step "act" waits, because all pipelines were paused');
    await service.shows("Reloaded.");
    expect(calls()).toEqual([]);
    const [lifted, entries] = await Promise.all([run("unpause"), json("audit --action pause")]);
    expect(lifted.stderr).toMatch(/^Database: .*\.stepgate.runs\.db/);
    expect(entries).toMatchObject([{ actor: `guest:${userInfo().username}`, via: "cli" }]);
    await expect.poll(calls, PATIENCE).toEqual(["act"]);
  },
);
