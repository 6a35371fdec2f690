import { readFileSync } from "node:fs";
import { join } from "node:path";
import { defineExecutor } from "@stepgate/core";
import { writeFiles } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { act, approve, ask, eventually, guarded, leaveUnanswered, project, reject } from "./harness.js";

const USERS = [
  { name: "ana", role: "approver", ids: { pager: "p1" } },
  { name: "ben", role: "approver", ids: { pager: 2 } },
  { name: "cy", role: "approver", ids: { pager: "p3", slack: "p1" } },
  { name: "vic", role: "viewer", ids: { pager: "p4" } },
];
const CONFIG = { auth: { users: USERS }, human_approval: { default: { channel: "pager", pager: { room: "ops" } } } };

/** A project in which a stranger's package lists the channel `pager`. */
function withPager(pipelines, config = CONFIG, members = {}) {
  const world = project(pipelines, config);
  const pager = { posted: [], updated: [], listener: undefined };
  const key = `pager-${crypto.randomUUID()}`;
  globalThis[key] = {
    configSchema: z.object({ room: z.string() }),
    create: ({ room }) => ({
      address: room,
      post: async (card) => ({ messageId: String(pager.posted.push(card)) }),
      update: async (_, card) => void pager.updated.push(card),
      listen(listener) {
        pager.listener = listener;
        return new Promise((resolve) => listener.signal.addEventListener("abort", () => resolve()));
      },
      ...members,
    }),
  };
  const manifest = JSON.parse(readFileSync(join(world.directory, "package.json"), "utf8"));
  writeFiles(world.directory, {
    "package.json": JSON.stringify({ ...manifest, dependencies: { beeper: "*" } }),
    "node_modules/beeper/package.json": JSON.stringify({
      name: "beeper",
      type: "module",
      exports: "./index.js",
      stepgate: { contract: 1, approvalChannels: ["pager"] },
    }),
    "node_modules/beeper/index.js": `export const approvalChannels = { pager: globalThis["${key}"] };`,
  });
  async function click(senderId, label = "Approve", rest = {}) {
    await eventually(() => expect(pager.listener?.signal.aborted).toBe(false));
    const { token, buttons } = pager.posted.at(-1);
    const button = buttons.find((candidate) => candidate.label.includes(label))?.id;
    return (await pager.listener.onClick({ token, button, senderId, addresses: ["ops"], ...rest })).reply;
  }
  return { ...world, pager, click };
}

describe("a package's approval channel", () => {
  const twoOfThree = [guarded({ executor_config: { approvers: ["ana", "ben", "cy"], required_approvals: 2 } })];

  test("collects two of three across a restart, and shows the outcome", async () => {
    const { open, click, pager, acted } = withPager(twoOfThree);
    const first = await open();
    const { id } = await ask(first);
    await click("p1");
    await first.close();
    const second = await open();
    await click("p1");
    expect([(await second.getRun(id)).status, acted]).toEqual(["waiting", []]);
    await click("2");
    const run = await second.waitForRun(id);
    expect([run.status, acted, pager.posted.length]).toEqual(["completed", ["restart"], 1]);
    expect(run.steps[0].raw_response.votes).toMatchObject([{ by: "ana", via: "pager" }, { by: "ben" }]);
    await eventually(() => expect(pager.updated.at(-1)).toMatchObject({ status: "settled", buttons: [] }));
  });

  test.each([
    ["a viewer", "p4", {}],
    ["no sender", undefined, {}],
    ["another room", "p1", { addresses: ["lobby"] }],
    ["no room", "p1", { addresses: undefined }],
    ["a button that is not on the card", "p1", { button: "yes" }],
  ])("a click with %s decides nothing", async (_, sender, rest) => {
    const { open, click } = withPager([guarded()]);
    const engine = await open();
    const { token } = await ask(engine);
    await click(sender, "Approve", rest);
    expect(await engine.getWait(token)).toMatchObject({ status: "open", data: { votes: [] } });
  });

  test("that cannot post leaves the approval open to the other routes", async () => {
    const post = (card) => Promise.reject(new Error(`The desk refused ${JSON.stringify(card)}`));
    const { open, acted, logged } = withPager([guarded()], CONFIG, { post });
    const engine = await open();
    const { wait, ended } = await ask(engine);
    expect(wait.receipt.status).toBe("failed");
    expect(logged.join()).toContain('The desk refused {"token":"***"');
    await engine.signal(wait.token, approve("ana"));
    expect([(await ended()).status, acted]).toEqual(["completed", ["restart"]]);
  });

  test.each([
    [{ human_approval: { default: { channel: "pagr" } } }, /channel.*pager/],
    [{ human_approval: { default: { channel: "pager", pager: { room: {} } } } }, /pager\.room/],
    [{ ...CONFIG, auth: { users: [{ name: "vic", role: "viewer", ids: { pagr: "p4" } }] } }, /pagr.*pager/],
  ])("a mistake in %j is reported", async (config, message) => {
    const { open } = withPager([guarded()], config);
    const said = await open().then(({ problems }) => JSON.stringify(problems), String);
    expect(said).toMatch(message);
  });
});

test.each(["quorum", "min_approvals", "allowed_users", "reviewers"])("a step with %s does not load", async (key) => {
  const { problems } = await project([guarded({ executor_config: { [key]: 2 } })]).open();
  expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining("required_approvals") }]);
});

describe("any executor's askApproval", () => {
  function asking(step = {}, request = {}) {
    const heard = [];
    const deploy = defineExecutor({
      name: "deploy",
      reentrant: true,
      async run({ context }) {
        const verdict = await context.askApproval("go", { message: "Deploy {{ 1 + 1 }} *now*?", ...request });
        // It takes no notice of the verdict.
        return { confidence: 1, summary: verdict.decision, fields: verdict };
      },
      answerWait: () => ({ action: "settle", value: "its own rule" }),
      onWaitClosed: async ({ status }) => void heard.push(status),
    });
    const steps = [{ ...deploy.step("deploy"), ...step }, act("restart")];
    const world = withPager([{ name: "main", stage: "production", steps }]);
    return { ...world, heard, open: (options) => world.open({ extraExecutors: [deploy], ...options }) };
  }

  test("gets the operator's channel, approvers and quorum, with its message as it is", async () => {
    const { open, click, pager, heard } = asking({}, { approvers: ["ana", "ben"], requiredApprovals: 2 });
    const { wait, ended } = await ask(await open());
    expect(wait).toMatchObject({ kind: "approval", asked_by: "deploy" });
    expect(pager.posted[0].text).toContain("Deploy {{ 1 + 1 }} *now*?");
    for (const sender of ["p3", "p1", "2"]) await click(sender);
    const { status, steps } = await ended();
    expect([status, steps[0].parsed_output.votes.map(({ by }) => by)]).toEqual(["completed", ["ana", "ben"]]);
    await eventually(() => expect(heard).toEqual(["settled"]));
  });

  test("a rejection is final, whatever the executor returns", async () => {
    const { open, acted, pager } = asking({ retry: { attempts: 3 }, on_failure: "continue" });
    const engine = await open();
    const { token, ended } = await ask(engine);
    await engine.signal(token, reject("ana"));
    expect([(await ended()).status, acted, pager.posted.length]).toEqual(["escalated", [], 1]);
  });

  test("one approval does not answer a second question with the same key", async () => {
    const dropped = [];
    const drop = defineExecutor({
      name: "drop",
      reentrant: true,
      async run({ context }) {
        for (const table of ["users", "orders"]) {
          await context.askApproval("drop", { message: `Drop ${table}?` });
          dropped.push(table);
        }
        return { confidence: 1, summary: "" };
      },
    });
    const engine = await project([{ name: "main", steps: [drop.step("drop")] }]).open({ extraExecutors: [drop] });
    const { token, ended } = await ask(engine);
    await engine.signal(token, { value: { decision: "approve" }, guest: "ana", via: "web" });
    const { status, steps } = await ended();
    expect([status === "completed", JSON.stringify(steps), dropped]).toEqual([
      false,
      expect.stringContaining("called twice"),
      ["users"],
    ]);
  });

  test("no answer fails the step", async () => {
    const { open, acted } = asking();
    expect([(await leaveUnanswered(open)).status, acted]).toEqual(["failed", []]);
  });

  test("an approver who is not a user is a warning, and lets nobody else decide", async () => {
    const engine = await asking({}, { approvers: ["anna"] }).open();
    const { id, token } = await ask(engine);
    expect(JSON.stringify(await engine.getRunLog(id))).toContain("is not in auth.users");
    expect((await engine.signal(token, approve("ana"))).outcome).toBe("refused");
  });

  test.each([
    [{ approvers: [] }, "approvers"],
    [{ requiredApprovals: 0 }, "requiredApprovals"],
    [{ required_approvals: 2 }, "required_approvals"],
  ])("%j asks nobody, and says why", async (request, part) => {
    const { open, pager } = asking({}, request);
    const { status, reason } = await (await open()).run("main");
    expect([status, reason, pager.posted]).toEqual(["failed", expect.stringContaining(part), []]);
  });
});
