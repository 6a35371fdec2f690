import { rmSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { asks, callsChild, manualClock, pipeline, setUp } from "./support.js";

const file = (name, steps, rest) => ({
  [`pipelines/${name}.yaml`]: JSON.stringify(pipeline(steps, { name, ...rest })),
});
const CALL = callsChild("call", "child");
const CHILD = file("child", ["look"]);
const GUARDED = file("child", ["look", asks("approve")]);

/** Runs `main`, whose last step is `danger`, to its end. */
async function ran(steps, files, options) {
  const directory = tempDirectory({ ...file("main", [...steps, "danger"]), ...files });
  const { engine, calls } = await setUp([], { directory, ...options });
  const run = await engine.run("main");
  expect(run.status).toBe("completed");
  return {
    engine,
    run,
    directory,
    dangers: () => calls.filter((name) => name === "danger").length,
    async edit(changes) {
      writeFiles(directory, changes);
      await engine.reload();
    },
    rerun: async (id = run.id, from = "danger") => engine.waitForRun((await engine.rerun(id, from)).id),
  };
}

const refusal = (text) => ({ code: "conflict", message: expect.stringContaining(text) });
const undescribed = { ...CALL, executor_config: { pipeline: "child", described: false } };

test.each([
  ["a step", CALL, "call"],
  ["an executor that does not describe it", undescribed, "call"],
  ["a branch", { parallel: { name: "group", steps: ["other", CALL] } }, "group"],
  ["a fan-out", { fan_out: { ...CALL, over: [1, 2] } }, "call"],
  ["a verifier", { name: "call", verifier: { executor: "calling", executor_config: CALL.executor_config } }, "call"],
  ["another child", callsChild("outer", "middle"), "outer"],
])("a rerun is refused once a child that was started by %s gains an approval", async (_, step, name) => {
  const { edit, rerun, dangers } = await ran(["first", step], { ...CHILD, ...file("middle", [undescribed]) });
  expect((await rerun()).status).toBe("completed");
  await edit(GUARDED);
  await expect(rerun()).rejects.toMatchObject(
    refusal(`"child", which has changed since, at its step "approve". Rerun from "${name}".`),
  );
  expect(dangers()).toBe(2);
});

test("the rerun that the refusal suggests asks for the new approval", async () => {
  const { engine, run, edit, dangers } = await ran(["first", CALL], CHILD);
  await edit(GUARDED);
  await engine.waitForRun((await engine.rerun(run.id, "call")).id, { until: "waiting" });
  expect([await engine.listWaits(), dangers()]).toMatchObject([[{ step: "approve" }], 1]);
});

const library = (threshold) => ({
  "steps/look.yaml": `name: look\nexecutor: scripted\nconfidence_threshold: ${threshold}`,
});
const reading = (vars, rest) => file("child", [{ name: "look", prompt_template: "{{ target }}" }], { vars, ...rest });

test.each([
  [
    "a library step that it uses is edited",
    { ...file("child", [{ use: "look" }]), ...library(0.5) },
    library(1),
    '"look"',
  ],
  ["it loses a step", file("child", ["look", "more"]), CHILD, '"more"'],
  [
    "its approval is no longer skipped",
    file("child", ["look", asks("approve", { when: "false" })]),
    GUARDED,
    '"approve"',
  ],
  ["a variable that it reads is edited", reading({ target: "cache" }), reading({ target: "db" }), '"target"'],
  ["it is promoted", file("child", ["look"], { stage: "testing" }), CHILD, "in testing then"],
])("a child's result no longer holds when %s", async (_, before, after, cause) => {
  const { edit, rerun } = await ran([CALL], before);
  await edit(after);
  await expect(rerun()).rejects.toMatchObject(refusal(cause));
});

test("nor when it is removed", async () => {
  const { edit, rerun, directory } = await ran([CALL], CHILD);
  rmSync(join(directory, "pipelines/child.yaml"));
  await edit({});
  await expect(rerun()).rejects.toMatchObject(refusal('"child", which is no longer loaded'));
});

test.each([
  ["was missing", {}, "was not loaded then"],
  ["had errors", { "pipelines/child.yaml": "name: child" }, "had errors"],
])("a child that %s, and that the run went past, is not passed once it is there", async (_, files, cause) => {
  const { edit, rerun } = await ran([{ ...undescribed, on_failure: "continue" }], files);
  await edit(GUARDED);
  await expect(rerun()).rejects.toMatchObject(refusal(cause));
});

test("a rerun of a rerun looks at the children of the run that did the step", async () => {
  const clock = manualClock();
  const { engine, edit, rerun } = await ran([CALL, "between"], CHILD, { clock });
  clock.advance(3600);
  const third = await rerun((await rerun(undefined, "between")).id);
  await edit(GUARDED);
  await expect(rerun(third.id)).rejects.toMatchObject(refusal('at its step "approve"'));
  expect(await engine.prune(new Date(clock.now() - 1000))).toBe(1);
  await expect(rerun(third.id)).rejects.toMatchObject(refusal("has been deleted"));
});

test.each([
  ["what no step of the child reads", [CALL], reading({ target: "db", unread: 1 }, { description: "New" })],
  ["a child whose call was skipped, and still would be", [{ ...CALL, when: "false" }], GUARDED],
  ["a pipeline that it did not call", [CALL], file("other", [asks("approve")])],
])("a rerun goes ahead after a change to %s", async (_, steps, changes) => {
  const { edit, rerun, dangers } = await ran(steps, reading({ target: "db" }));
  await edit(changes);
  expect([(await rerun()).status, dangers()]).toEqual(["completed", 2]);
});

test("a pipeline that was run from elsewhere is rerun as it was stored, with its child", async () => {
  const { engine, directory } = await setUp([pipeline([CALL, "danger"]), pipeline(["look"], { name: "child" })]);
  const { id } = await engine.run("main");
  const later = await setUp([], { directory });
  expect((await later.engine.rerun(id, "danger")).rerun_of).toBe(id);
});
