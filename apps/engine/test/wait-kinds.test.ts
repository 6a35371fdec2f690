import { defineExecutor } from "@stepgate/core";
import { describe, expect, test } from "vitest";
import { answer, asks, eventually, openWait, pipeline, setUp } from "./support.js";

const config = { server: { public_url: "https://ops.example/stepgate/" } };
const JOB = pipeline([{ name: "job", executor: "job" }]);

function job(request, members = {}) {
  const heard = [];
  const executor = defineExecutor({
    name: "job",
    reentrant: true,
    async run({ context }) {
      context.onPark(() => heard.push("parked"));
      const outcome = await context.waitFor("done", {
        announce: ({ callback_url }) => void heard.push(callback_url),
        ...request,
      });
      return { confidence: 1, summary: String(outcome.value) };
    },
    onWaitClosed: async ({ status }) => void heard.push(status),
    ...members,
  });
  return { heard, executors: [executor] };
}

describe("a wait with a callback", () => {
  test("gives its address to announce, and to nobody else", async () => {
    const { heard, executors } = job({ callback: true });
    const { engine } = await setUp(JOB, { config, executors });
    const { id } = await engine.start("main");
    await engine.waitForRun(id, { until: "waiting" });
    const wait = await openWait(engine, "job");
    expect(heard).toEqual([`https://ops.example/stepgate/callbacks/${wait.token}`, "parked"]);
    expect(wait).toMatchObject({ kind: "callback", callback: true });
    expect(wait).not.toHaveProperty("callback_url");
    await answer(engine, "job", "built");
    expect((await engine.waitForRun(id)).steps[0].parsed_output.summary).toBe("built");
    await eventually(() => heard.slice(2)).toEqual(["settled"]);
  });

  test.each([
    ["with no public URL", {}, {}, "server.public_url"],
    ["of the kind approval", { kind: "approval" }, config, "approval"],
  ])("%s fails before the job starts", async (_, request, config, message) => {
    const { heard, executors } = job({ callback: true, ...request });
    const run = await (await setUp(JOB, { config, executors })).engine.run("main");
    expect([run.status, run.reason, heard]).toEqual(["failed", expect.stringContaining(message), []]);
  });

  test("has its token taken out of the error of a job that did not start", async () => {
    const announce = ({ callback_url }) => Promise.reject(new Error(`Cannot post ${callback_url}`));
    const { engine } = await setUp(JOB, { config, ...job({ callback: true, announce }) });
    expect((await engine.run("main")).reason).toContain("Cannot post https://ops.example/stepgate/callbacks/***");
  });

  test("tells its executor of a cancel, in an engine that never ran the step", async () => {
    const first = await setUp(JOB, { config, executors: job({ callback: true }).executors });
    const { id } = await first.engine.start("main");
    await first.engine.waitForRun(id, { until: "waiting" });
    await first.engine.close();
    const { heard, executors } = job({ callback: true });
    await (await setUp(JOB, { config, executors, directory: first.directory })).engine.cancel(id);
    await eventually(() => heard).toEqual(["cancelled"]);
  });
});

test("only an approval, or a wait with no kind, is listed and counted as one", async () => {
  const steps = [asks("old"), { name: "job", executor: "job" }, { name: "ask", executor: "ask" }];
  const executors = [job({ kind: "job" }), job({ kind: "approval" }, { name: "ask" })].flatMap((one) => one.executors);
  const { engine } = await setUp(pipeline([{ parallel: { name: "all", steps } }]), { executors });
  await engine.waitForRun((await engine.start("main")).id, { until: "waiting" });
  const approvals = await engine.listWaits({ approvals: true });
  expect(approvals.map(({ step }) => step).sort()).toEqual(["all/ask", "all/old"]);
  expect([(await engine.listWaits()).length, (await engine.workload()).open_approvals]).toEqual([3, 2]);
});

test("a release that throws or hangs does not disturb the run", async () => {
  const run = async ({ context }) => {
    context.onPark(() => Promise.reject(new Error("The pool is gone.")));
    context.onPark(() => new Promise(() => {}));
    await context.waitFor("done");
    return { confidence: 1, summary: "" };
  };
  const { engine, logs } = await setUp(JOB, job({}, { run }));
  const { id } = await engine.start("main");
  await engine.waitForRun(id, { until: "waiting" });
  await answer(engine, "job", 1);
  expect((await engine.waitForRun(id)).status).toBe("completed");
  expect(logs.join()).toContain("The pool is gone.");
});

test("askApproval says what to install when no executor provides approvals", async () => {
  const run = async ({ context }) => {
    await context.askApproval("go", { message: "Go?" });
    return { confidence: 1, summary: "" };
  };
  const ended = await (await setUp(JOB, job({}, { run }))).engine.run("main");
  expect([ended.status, ended.reason]).toEqual(["failed", expect.stringMatching(/approvals.*[Ii]nstall/)]);
});
