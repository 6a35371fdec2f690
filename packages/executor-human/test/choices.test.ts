import { defineExecutor } from "@stepgate/core";
import { describe, expect, it } from "vitest";
import { startSlack } from "./fakes/slack.js";
import { startTelegram } from "./fakes/telegram.js";
import { act, ask, eventually, human, leaveUnanswered, project, USERS } from "./harness.js";

const CHOICES = {
  options: ["restart", "restart_and_scale"],
  fields: { replicas: { type: "integer", minimum: 1, default: "{{ labels.replicas }}" } },
};
const EVENT = { labels: { replicas: "2" } };
const ACTION = act("do", { prompt_template: "{{ steps.choose.option }} {{ steps.choose.values.replicas + 10 }}" });

const choosing = (config = {}, extra = {}) => ({
  name: "main",
  stage: "production",
  steps: [human("choose", { executor_config: { ...CHOICES, ...config } }), ACTION],
  ...extra,
});
const vote = (user, choice = {}, decision = "approve") => ({ value: { decision, ...choice }, user, via: "api" });

async function setUp(step = {}, config = {}) {
  const made = project([choosing(step)], { auth: { users: USERS }, ...config });
  const engine = await made.open();
  const asked = await ask(engine, EVENT);
  const send = (...given) => engine.signal(asked.token, vote(...given));
  return { ...made, ...asked, engine, send };
}

describe("a choice", () => {
  it("is refused until it is whole and valid, and then reaches later steps with its types", async () => {
    const { send, ended, acted } = await setUp();
    for (const [choice, message] of [
      [{}, "An option is required. Choose one of: restart, restart_and_scale."],
      [{ option: "drop" }, 'There is no option "drop".'],
      [{ option: "restart", values: { replicas: 0 } }, '"replicas" must be at least 1'],
      [{ option: "restart", values: { replica: 3 } }, 'Did you mean "replicas"?'],
      [{ option: "restart", values: [3] }, '"values" must be a mapping'],
    ])
      expect(await send("ana", choice)).toMatchObject({
        outcome: "refused",
        message: expect.stringContaining(message),
      });
    const { message, wait } = await send("ana", { option: "restart_and_scale", values: { replicas: "3" } });
    expect(message).toBe("Approved by ana (restart_and_scale, replicas=3).");
    expect(wait.value).toMatchObject({ decision: "approved", votes: [{ by: "ana", values: { replicas: 3 } }] });
    expect([(await ended()).status, acted]).toEqual(["completed", ["restart_and_scale 13"]]);
  });

  it("never stands in the way of a rejection", async () => {
    const { send, ended, acted } = await setUp();
    expect((await send("ana", { option: 7, values: "x" }, "reject")).outcome).toBe("settled");
    const { status, steps } = await ended();
    expect([status, steps[0].parsed_output.option, acted]).toEqual(["escalated", undefined, []]);
  });

  it("of a later approver defaults to the first one's", async () => {
    const { send, ended, acted } = await setUp({ required_approvals: 2 });
    await send("ana", { option: "restart", values: { replicas: 5 } });
    expect((await send("ana")).message).toContain("ana has already approved");
    await send("ben");
    expect([(await ended()).status, acted]).toEqual(["completed", ["restart 15"]]);
  });

  it("counts only with those that agree, and can be changed", async () => {
    const { send, ended, acted } = await setUp({ required_approvals: 2 });
    await send("ana", { option: "restart" });
    expect((await send("ben", { values: { replicas: 4 } })).message).toContain("Others chose differently");
    expect((await send("cy", { option: "restart_and_scale" })).outcome).toBe("kept");
    expect((await send("ana", { values: { replicas: 4 } })).message).toBe(
      "Approved by ben, ana (restart, replicas=4).",
    );
    expect([(await ended()).status, acted]).toEqual(["completed", ["restart 14"]]);
  });

  it("is made apart in each branch, and in a child", async () => {
    const branch = (name) => human(name, { executor_config: CHOICES });
    const steps = [
      { parallel: { name: "both", steps: [branch("one"), branch("two")] } },
      { name: "sub", executor: "pipeline", executor_config: { pipeline: "main" } },
    ];
    const { open, acted } = project([choosing(), { name: "top", steps }]);
    const engine = await open();
    const { id, ended } = await ask(engine, EVENT, {}, "top");
    for (const [index, { token }] of (await engine.listWaits()).entries())
      await engine.signal(token, vote("ana", { option: CHOICES.options[index] }));
    await eventually(async () => expect(await engine.listWaits({ run_id: id })).toHaveLength(1));
    await engine.signal((await engine.listWaits())[0].token, vote("ana", { option: "restart" }));
    const chosen = (await ended()).steps.filter(({ group }) => group).map(({ parsed_output }) => parsed_output.option);
    expect([chosen, acted]).toEqual([CHOICES.options, ["restart 12"]]);
  });

  it("is open to any executor, whose defaults are no templates", async () => {
    const request = { message: "How?", options: ["a", "b"], fields: { note: { type: "string", default: "{{ x }}" } } };
    const deploy = defineExecutor({
      name: "deploy",
      reentrant: true,
      run: async ({ context }) => ({ confidence: 1, summary: "", fields: await context.askApproval("how", request) }),
    });
    const engine = await project([{ name: "main", steps: [deploy.step("deploy")] }]).open({ extraExecutors: [deploy] });
    const { token, ended } = await ask(engine);
    await engine.signal(token, vote("ana", { option: "b" }));
    expect((await ended()).steps[0].parsed_output).toMatchObject({ option: "b", values: { note: "{{ x }}" } });
  });
});

describe("a default", () => {
  it.each([
    [{ replicas: "0" }, 'The default of "replicas" must be at least 1, but it is "0".'],
    [{}, 'The default of "replicas" cannot be rendered. Template error'],
    [{ replicas: "8675309123" }, 'The default of "replicas" holds a secret'],
  ])("from %j fails the step before anyone is asked", async (labels, reason) => {
    const config = { notifications: { telegram: { bot_token: "${SECRET}" } } };
    const engine = await project([choosing()], config, { SECRET: "8675309123" }).open();
    expect(await engine.run("main", { labels })).toMatchObject({
      status: "failed",
      reason: expect.stringContaining(reason),
    });
  });

  it("and the options are checked at load", async () => {
    const fields = { replicas: { type: "integer", default: "{{ 1 + }}" } };
    const pipelines = [choosing({ fields }), choosing({ options: ["a", "a"] }, { name: "twice" })];
    const { problems } = await project(pipelines).open();
    const places = problems.filter(({ severity }) => severity === "error").map(({ path }) => path.slice(3).join("."));
    expect(places).toEqual(["fields.replicas.default", "options.1"]);
  });
});

it.each([
  [["only"], { type: "integer", default: 2 }, "completed", ["only 12"]],
  [["a", "b"], { type: "integer", default: 2 }, "failed", []],
  [["only"], { type: "integer" }, "failed", []],
])("testing_timeout with the options %j and the field %j ends %s", async (options, replicas, status, done) => {
  const pipeline = choosing({ options, fields: { replicas } }, { stage: "testing" });
  const { open, acted } = project([pipeline], { human_approval: { testing_timeout: "approve" } });
  expect([(await leaveUnanswered(open)).status, acted]).toEqual([status, done]);
});

const CHATS = {
  async telegram() {
    const chat = await startTelegram();
    const press = async (message, label, user) => {
      const query = chat.click(message, label, user);
      await eventually(() => expect(chat.answers.has(query)).toBe(true));
      return chat.answers.get(query);
    };
    return { chat, press, labels: (message) => message.buttons.map(({ text }) => text) };
  },
  async slack() {
    const chat = await startSlack();
    const press = async (message, label, user) => {
      await eventually(() => expect(chat.sockets.size).toBe(1));
      const count = chat.ephemerals.length;
      chat.click(message, label, `U${user}`);
      await eventually(() => expect(chat.ephemerals).toHaveLength(count + 1));
      return chat.ephemerals[count].text;
    };
    return { chat, press, labels: (message) => message.buttons.map(({ text }) => text.text) };
  },
};

describe.each(Object.keys(CHATS))("in %s", (name) => {
  async function inChat(step) {
    const made = await CHATS[name]();
    const human_approval = { ui_base_url: "https://gate.example.com", default: made.chat.route() };
    return { ...made, ...(await setUp(step, { human_approval })), message: made.chat.messages[0] };
  }

  it("each option is a button, however long, and a click takes the defaults that are shown", async () => {
    const options = Array.from({ length: 20 }, (_, index) => `${"é".repeat(58)}${index}`);
    const { message, labels, press, ended, acted } = await inChat({ options });
    expect(labels(message)).toEqual([...options.map((option) => `Approve: ${option}`), "Reject"]);
    expect(message.text).toContain("A click approves replicas=2.");
    await press(message, `Approve: ${options[19]}`, 101);
    expect([(await ended()).status, acted]).toEqual(["completed", [`${options[19]} 12`]]);
  });

  it("a click cannot approve a field that has no default, but can reject", async () => {
    const { message, press, id, ended } = await inChat({ fields: { replicas: { type: "integer" } } });
    expect(await press(message, "Approve: restart", 101)).toContain(`page: https://gate.example.com/ui/runs/${id}`);
    await press(message, "Reject", 101);
    expect((await ended()).status).toBe("escalated");
  });

  it("a click cannot approve an action whose end may be hidden", async () => {
    const request = { message: `echo ${"&".repeat(700)}; reboot`, scope: "action" };
    const deploy = defineExecutor({
      name: "deploy",
      run: async ({ context }) => ({ confidence: 1, summary: (await context.askApproval("go", request)).decision }),
    });
    const { chat, press } = await CHATS[name]();
    const pipelines = [{ name: "main", stage: "production", steps: [deploy.step("deploy")] }];
    const engine = await project(pipelines, { human_approval: { default: chat.route() } }).open({
      extraExecutors: [deploy],
    });
    const { ended } = await ask(engine);
    expect(await press(chat.messages[0], "Approve", 101)).toContain("Approve this on its page");
    await press(chat.messages[0], "Reject", 101);
    expect((await ended()).steps[0].parsed_output.summary).toBe("rejected");
  });

  it("a click never approves values that its card did not show", async () => {
    const { message, press, send, ended, acted } = await inChat({ required_approvals: 2 });
    await send("ana", { option: "restart", values: { replicas: 50 } });
    expect(await press(message, "Approve: restart", 102)).toContain("the values have changed");
    await eventually(() => expect(message.text).toMatch(/A click approves replicas=50\..*ana: restart/s));
    await press(message, "Approve: restart", 102);
    expect([(await ended()).status, acted]).toEqual(["completed", ["restart 60"]]);
  });
});
