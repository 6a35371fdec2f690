import { writeFiles } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { child, PATIENCE, pipeline, probe, project } from "./harness.js";

const ASK = { name: "ask", executor: "human" };
const TELL = { notifications: { cancelled: { channel: "log", template: "It was cancelled" } } };

/** A run in a process of its own, which has come to this step. */
async function inStep(step: string, files: Record<string, string>) {
  const folder = project(files);
  const running = folder.start("run p --json");
  await running.shows(`running     ${step}`);
  await expect.poll(folder.calls, PATIENCE).toContain(step);
  return { ...folder, running, id: /run (\S+)/.exec(running.seen.stderr)?.[1] };
}

it("shows a timer, a poll and a cleanup, and reports one that failed", async () => {
  const settle = { name: "settle", executor: "wait", executor_config: { seconds: 1 } };
  const poll = { until: "steps.verify.summary == 'up'", every_seconds: 0.1, for_seconds: 1 };
  const { run } = project(
    pipeline("p", [settle, probe("verify", {}, { poll, on_failure: "continue" }), probe("last")], {
      finally: [probe("unlock", { fail: true }, { prompt_template: "No such lock" }), probe("report")],
    }),
  );
  const { code, stdout, stderr } = await run("run p");
  expect(stderr).toMatch(/settle sleeps until.*verify, try 1\. Not yet: .*Cleaning up\..*ends as completed.*unlock/s);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/completed.*\n {2}last is done\nThe cleanup failed/)]);
  const [shown, listed] = await Promise.all([run(`runs show ${/run (\S+)/.exec(stderr)?.[1]}`), run("runs list")]);
  expect(shown.stdout).toMatch(/^p completed.*\nThe cleanup failed.*\n {2}Step "unlock" failed: No such lock\n[A-Z]/);
  expect(listed.stdout).toContain("completed, cleanup failed");
});

it("cleans up after Ctrl-C, and a second one abandons that", async () => {
  const cleanup = [probe("unlock"), probe("undo", { until: "go" }), probe("report")];
  const { running, calls, json, id } = await inStep(
    "slow",
    pipeline("p", [probe("slow", { until: "go" })], { finally: cleanup }),
  );
  running.child.kill("SIGINT");
  await expect.poll(calls, PATIENCE).toContain("undo");
  await expect.poll(() => running.child.kill("SIGINT"), { ...PATIENCE, interval: 200 }).toBe(false);
  expect(calls()).toEqual(["slow", "slow aborted", "unlock", "undo", "undo aborted"]);
  expect(await json(`runs show ${id}`)).toMatchObject({ status: "cancelled", cleanup: "skipped" });
});

it("with no server, runs cancel carries out the cleanups of a run and its child, the child's first", async () => {
  const { json, run, calls } = project({
    ...pipeline("p", [child("call", "q")], { finally: [probe("outer")], ...TELL }),
    ...pipeline("q", [ASK], { finally: [probe("inner")] }),
  });
  const { id } = await json("run p --no-wait");
  const { code, stdout } = await run(`runs cancel ${id} --json`);
  expect([code, calls()]).toEqual([0, ["inner", "outer"]]);
  expect(JSON.parse(stdout)).toMatchObject({
    status: "cancelled",
    cleanup: "completed",
    notifications: [{ key: "cancelled", status: "sent" }],
  });
});

it("with no server, runs cancel sends the notifications of a run that has no finally", async () => {
  const { json } = project(pipeline("p", [ASK], TELL));
  const { id } = await json("run p --no-wait");
  expect((await json(`runs cancel ${id}`)).notifications).toMatchObject([{ key: "cancelled", status: "sent" }]);
});

it("the cancel of a child does not set its parent going", async () => {
  const { json, run, calls } = project({
    ...pipeline("p", [{ ...child("call", "q"), on_failure: "continue" }, probe("next")]),
    ...pipeline("q", [ASK], { finally: [probe("inner")] }),
  });
  const { id } = await json("run p --no-wait");
  const [below] = await json(`runs list --parent ${id}`);
  const { code, stderr } = await run(`runs cancel ${below.id}`);
  expect([code, stderr, calls()]).toEqual([4, expect.stringContaining(`stepgate runs resume ${id}`), []]);
});

it("runs cancel repeats no step that a crash cut off, in the run or in its cleanup", async () => {
  const { running, start, run, json, calls, cwd, id } = await inStep(
    "slow",
    pipeline("p", [probe("slow", { until: "go" })], { finally: [probe("undo", { until: "go" }), probe("report")] }),
  );
  running.child.kill("SIGKILL");
  await running.done;
  const cancelling = start(`runs cancel ${id}`);
  await expect.poll(calls, PATIENCE).toContain("undo");
  cancelling.child.kill("SIGKILL");
  await cancelling.done;
  writeFiles(cwd, { go: "" });
  const again = await run(`runs cancel ${id}`);
  expect([again.code, again.stderr]).toEqual([4, expect.stringContaining("in the middle of a step")]);
  expect(await json(`runs cancel ${id} --force`)).toMatchObject({ status: "cancelled", cleanup: "skipped" });
  expect(calls()).toEqual(["slow", "undo"]);
});
