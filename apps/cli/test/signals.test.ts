import { writeFiles } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { PATIENCE, pipeline, probe, project } from "./harness.js";

const slow = pipeline("p", [probe("first"), probe("slow", { until: "go" }), probe("last")]);

async function inSlowStep(config: string) {
  const folder = project({ ...slow, "config.yaml": config });
  const running = folder.start("run p --json");
  await expect.poll(folder.calls, PATIENCE).toContain("slow");
  await running.shows("running     slow");
  return { ...folder, running, id: /run (\S+)/.exec(running.seen.stderr)?.[1] };
}

it("cancels the run on Ctrl-C", async () => {
  const { running, calls } = await inSlowStep("");
  running.child.kill("SIGINT");
  const { code, stdout } = await running.done;
  expect([code, JSON.parse(stdout).status, calls()]).toEqual([1, "cancelled", ["first", "slow", "slow aborted"]]);
});

it("exits on a second Ctrl-C, though an executor will not close", async () => {
  const { running, cwd, json, id } = await inSlowStep("executors: {probe: {slow_close: true}}");
  const pressAgain = () => running.child.kill("SIGINT") && running.child.exitCode;
  await expect.poll(pressAgain, { ...PATIENCE, interval: 200 }).toBe(false);
  const { code, stdout } = await running.done;
  writeFiles(cwd, { "config.yaml": "" });
  expect([code, stdout, (await json(`runs show ${id}`)).status]).toEqual([1, "", "cancelled"]);
});

it("lets a step finish on SIGTERM, and resumes without repeating it", async () => {
  const { running, cwd, run, calls, id } = await inSlowStep("server: {shutdown_grace_seconds: 50}");
  running.child.kill("SIGTERM");
  await running.shows("Shutting down");
  writeFiles(cwd, { go: "" });
  const { code, stdout, stderr } = await running.done;
  expect([code, JSON.parse(stdout).status]).toEqual([4, "waiting"]);
  expect(stderr).toContain(`stepgate runs resume ${id}`);
  expect((await run(`runs resume ${id}`)).code).toBe(0);
  expect(calls()).toEqual(["first", "slow", "last"]);
});

it("resumes after kill -9, running only the step that was cut off again", async () => {
  const { running, cwd, json, calls, id } = await inSlowStep("");
  running.child.kill("SIGKILL");
  await running.done;
  writeFiles(cwd, { go: "" });
  expect((await json(`runs resume ${id}`)).status).toBe("completed");
  expect(calls()).toEqual(["first", "slow", "slow", "last"]);
});

it("hears of a cancel from another process", async () => {
  const { running, run, id } = await inSlowStep("");
  expect((await run(`runs cancel ${id} --reason Enough`)).code).toBe(0);
  const { code, stdout } = await running.done;
  expect([code, JSON.parse(stdout).reason]).toEqual([1, "Enough"]);
});
