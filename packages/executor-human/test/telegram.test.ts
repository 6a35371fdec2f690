import { readFileSync, writeFileSync } from "node:fs";
import { checkConformance } from "@stepgate/core/testing";
import { describe, expect, it } from "vitest";
import { HumanExecutor } from "../src/index.js";
import { refusal, startTelegram } from "./fakes/telegram.js";
import {
  act,
  approve,
  ask,
  clockAhead,
  eventually,
  guarded,
  hangUp,
  human,
  logOf,
  project,
  reject,
  status,
  USERS,
} from "./harness.js";

async function setUp(pipelines = [guarded()]) {
  const telegram = await startTelegram();
  const route = { channel: "telegram", telegram: { ...telegram.settings("${CHAT}"), bot_token: "${BOT}" } };
  const config = { human_approval: { default: route }, auth: { users: USERS } };
  const made = project(pipelines, config, { BOT: telegram.token, CHAT: "-1001000001" });
  /** Gives what the person is told. */
  const press = async (...click) => {
    const query = telegram.click(...click);
    await eventually(() => expect(telegram.answers.has(query)).toBe(true));
    return telegram.answers.get(query);
  };
  const shows = (text, buttons = 0, index = 0) =>
    eventually(() => {
      expect(telegram.messages[index].text).toContain(text);
      expect(telegram.messages[index].buttons).toHaveLength(buttons);
    });
  return { ...made, telegram, press, shows, engine: await made.open() };
}

it("passes the conformance kit with a chat", async () => {
  const telegram = await startTelegram();
  const step = { prompt_template: "Restart <b>db-1</b>?" };
  await checkConformance({
    create: () => new HumanExecutor({ human_approval: { default: telegram.route(), testing: telegram.route() } }),
    step,
    slowStep: step,
    failingStep: step,
    answers: [approve("ana")],
  });
  expect(telegram.messages[0].text).toContain("Approved by ana.");
});

it("takes a click by the users of the last reload", async () => {
  const { engine, telegram, press } = await setUp([guarded({ executor_config: { approvers: ["ana", "eve"] } })]);
  const { ended } = await ask(engine);
  const file = engine.settings.config_file;
  const users = [{ name: "eve", role: "approver", ids: { telegram: 105, slak: "U105" } }];
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), auth: { users } }));
  expect((await engine.reload())[0].message).toContain('Did you mean "slack"');
  expect(await press(telegram.messages[0], "Approve", 101)).toContain("Only a known user");
  expect(await press(telegram.messages[0], "Approve", 105)).toContain("Approved by eve");
  expect((await ended()).status).toBe("completed");
});

describe("messages", () => {
  it("delivers values as they are, with the author's markup, and stores no token or chat id", async () => {
    const { engine, telegram, press, shows, acted } = await setUp([
      guarded({ prompt_template: "<b>Alert:</b> {{ summary }}" }),
    ]);
    const { id, token, ended } = await ask(engine, { summary: "api_7 <10% & rising" });
    const [message] = telegram.messages;
    expect(message.html).toMatch(/^<b>Alert:<\/b> api_7 &lt;10% &amp; rising\n/);
    expect(message.text).toContain(id);
    expect((await engine.getWait(token)).receipt).toEqual({
      route: "human_approval.default.telegram",
      status: "sent",
      message_id: "1",
    });

    expect(await press(message, "Approve", 101)).toBe("Approved by ana.");
    await ended();
    await shows("Approved by ana.");
    expect(message.html).toMatch(/^<b>Alert:<\/b> api_7/);
    expect(acted).toEqual(["restart"]);
    expect((await engine.getWait(token)).data.votes).toMatchObject([{ by: "ana", via: "telegram" }]);
  });

  it("masks a secret that reaches the message through data", async () => {
    const { engine, telegram } = await setUp([guarded({ prompt_template: "<i>{{ summary }}</i>" })]);
    await ask(engine, { summary: `token ${telegram.token}` });
    expect(telegram.messages[0].text).toMatch(/^token \*\*\*/);
  });

  it("cuts a long message, and still has room for the longest verdict", async () => {
    const { engine, telegram, shows } = await setUp([guarded({ prompt_template: "<code>{{ summary }}</code>" })]);
    const summary = "<😀&".repeat(9000);
    const { wait, token } = await ask(engine, { summary });
    expect(wait.message).toBe(summary);
    expect(telegram.messages[0].text).toContain("[cut short]");
    expect(telegram.callsOf("sendMessage")).toHaveLength(1);
    await engine.signal(token, reject("ana", "no ".repeat(1300)));
    await shows("Rejected by ana: no no");
  });

  it("falls back to plain text if the markup is refused", async () => {
    const { engine, telegram } = await setUp([guarded({ prompt_template: "<b>a < b</b>" })]);
    telegram.faults.sendMessage = [refusal(400, "Bad Request: can't parse entities: unexpected")];
    await ask(engine);
    expect(telegram.messages).toMatchObject([{ html: expect.stringMatching(/^a < b\n/), buttons: [{}, {}] }]);
  });

  it("has short button data three pipelines deep, with long names", async () => {
    const long = "a-very-long-step-name-".repeat(4);
    const call = (name, pipeline) =>
      guarded({}, { name, steps: [{ name: long, executor: "pipeline", executor_config: { pipeline } }] });
    const inner = guarded({}, { name: "three", steps: [human(long), act("restart")] });
    const { engine, telegram, press, acted } = await setUp([
      call("main", "one"),
      call("one", "two"),
      call("two", "three"),
      inner,
    ]);
    const { ended } = await ask(engine);
    for (const { callback_data } of telegram.messages[0].buttons)
      expect(Buffer.byteLength(callback_data)).toBeLessThanOrEqual(64);
    await press(telegram.messages[0], "Approve", 101);
    expect((await ended()).status).toBe("completed");
    expect(acted).toEqual(["restart"]);
  });

  it("follows a group that has become a supergroup", async () => {
    const { engine, telegram, press, shows } = await setUp();
    telegram.faults.sendMessage = [
      refusal(400, "Bad Request: group chat was upgraded", { migrate_to_chat_id: -1001000002 }),
    ];
    await ask(engine);
    expect(telegram.messages[0].chat).toBe("-1001000002");
    await press(telegram.messages[0], "Reject", 101);
    await shows("Rejected by ana.");
  });

  it("marks a message that expires while no engine runs", async () => {
    const { engine, open, shows } = await setUp();
    const { id } = await ask(engine);
    await engine.close();
    expect((await (await open({ clock: clockAhead(400) })).waitForRun(id)).status).toBe("failed");
    await shows("Expired");
  });

  it("withdraws a cancelled approval, and a late click changes nothing", async () => {
    const { engine, telegram, press, shows, acted, logged } = await setUp();
    const { id } = await ask(engine);
    const stale = { ...telegram.messages[0] };
    await engine.cancel(id);
    await shows("Withdrawn");
    expect(await press(stale, "Approve", 101)).toBe("This was withdrawn.");
    await engine.close();
    // The second edit changed nothing, which counts as success.
    expect(telegram.callsOf("editMessageText")).toHaveLength(2);
    expect(logged).toEqual([]);
    expect(acted).toEqual([]);
  });
});

describe("clicks", () => {
  it("shows a partial quorum, and counts one person once across routes", async () => {
    const { engine, telegram, press, shows } = await setUp([guarded({ executor_config: { required_approvals: 2 } })]);
    const { token, ended } = await ask(engine);
    expect(await press(telegram.messages[0], "Approve", 101)).toContain("1 of 2");
    await shows("1 of 2 approvals (ana)", 2);
    expect((await engine.signal(token, approve("ana"))).outcome).toBe("refused");
    await press(telegram.messages[0], "Approve", 102);
    await shows("Approved by ana, ben.");
    expect((await ended()).status).toBe("completed");
  });

  it("refuses and records an outsider, a stranger and a viewer", async () => {
    const { engine, telegram, press } = await setUp([guarded({ executor_config: { approvers: ["ana"] } })]);
    const { id, token } = await ask(engine);
    const [message] = telegram.messages;
    expect(await press(message, "Approve", 102)).toContain("ben is not one of the approvers");
    expect(await press(message, "Reject", 999)).toContain("add your telegram id");
    expect(await press(message, "Approve", 104)).toContain("vic is a viewer");
    expect(await logOf(engine, id, "answer")).toMatchObject([
      { outcome: "refused", user: "ben", via: "telegram" },
      { outcome: "refused", guest: "Sam (telegram 999)" },
      { outcome: "refused", user: "vic" },
    ]);
    expect((await engine.getWait(token)).status).toBe("open");
  });

  it("takes a guest's click when the step names nobody, but none from another chat", async () => {
    const { engine, telegram, press } = await setUp();
    await ask(engine);
    const [message] = telegram.messages;
    expect(await press({ ...message, chat: "-1001000002" }, "Approve", 101)).toContain("another chat");
    expect(await press(message, "", 101, "something else")).toContain("not a Stepgate approval");
    expect(await press(message, "", 101, `approve:${"0".repeat(32)}`)).toContain("not known here");
    expect(await press(message, "Approve", 999)).toBe("Approved by Sam (telegram 999).");
  });

  it("keeps the decision when the answer to the click comes too late", async () => {
    const { engine, telegram, shows } = await setUp();
    const { ended } = await ask(engine);
    telegram.faults.answerCallbackQuery = [refusal(400, "Bad Request: query is too old")];
    telegram.click(telegram.messages[0], "Approve", 101);
    expect((await ended()).status).toBe("completed");
    await shows("Approved by ana.");
  });

  it("takes a click made while no engine ran, and never sends the message again", async () => {
    const { engine, open, telegram, shows, acted } = await setUp();
    const { id } = await ask(engine);
    await engine.close();
    telegram.click(telegram.messages[0], "Approve", 101);
    expect((await (await open()).waitForRun(id)).status).toBe("completed");
    await shows("Approved by ana.");
    expect(telegram.callsOf("sendMessage")).toHaveLength(1);
    expect(acted).toEqual(["restart"]);
  });
});

describe("polling", () => {
  it("has one poller between two engines, and the other takes over", async () => {
    const { engine, open, telegram, press } = await setUp();
    await eventually(() => expect(telegram.poll).toBeDefined());
    const second = await open();
    const { ended } = await ask(second);
    expect(telegram.callsOf("getUpdates")).toHaveLength(1);
    await engine.close();
    await press(telegram.messages[0], "Approve", 101);
    expect((await ended()).status).toBe("completed");
    expect(telegram.conflicts).toBe(0);
  });

  it("backs off from both kinds of 409, says why, and leaves the webhook", async () => {
    const { engine, telegram, press, logged } = await setUp();
    await ask(engine);
    await eventually(() => expect(telegram.poll).toBeDefined());
    telegram.webhook = "https://bot.example.com/hook";
    telegram.displacePoll();
    await eventually(() => expect(logged.join()).toMatch(/Another program polls this bot.*never deletes a webhook/));
    telegram.webhook = "";
    expect(await press(telegram.messages[0], "Approve", 101)).toBe("Approved by ana.");
    expect(telegram.callsOf("deleteWebhook")).toEqual([]);
    expect(logged.join()).toMatch(/human\/telegram-[\da-f]{16} /);
  });

  it("confirms a click, waits out a 429, and copes with ids that start again lower", async () => {
    const { engine, telegram, press } = await setUp();
    await ask(engine);
    await ask(engine);
    await eventually(() => expect(telegram.poll).toBeDefined());
    telegram.faults.getUpdates = [refusal(429, "Too Many Requests: retry after 1", { retry_after: 1 })];
    await press(telegram.messages[0], "Approve", 101);
    await eventually(() => expect(telegram.poll?.offset).toBe(5001));
    const [, limited, next] = telegram.callsOf("getUpdates");
    expect(next.at - limited.at).toBeGreaterThanOrEqual(990);
    telegram.endPoll();
    telegram.nextUpdateId = 7;
    expect(await press(telegram.messages[1], "Reject", 102)).toBe("Rejected by ben.");
  });
});

describe("outages", () => {
  it("waits as long as a 429 asks", async () => {
    const { engine, telegram } = await setUp();
    telegram.faults.sendMessage = [refusal(429, "Too Many Requests: retry after 2", { retry_after: 2 })];
    await ask(engine);
    const [first, second] = telegram.callsOf("sendMessage");
    expect(second.at - first.at).toBeGreaterThanOrEqual(1990);
    expect(telegram.messages).toHaveLength(1);
  });

  it("stops waiting out a 429 once the approval is decided elsewhere", async () => {
    const { engine, telegram } = await setUp();
    telegram.faults.sendMessage = [refusal(429, "Too Many Requests: retry after 100", { retry_after: 100 })];
    const { id } = await engine.start("main");
    await eventually(() => expect(telegram.callsOf("sendMessage")).toHaveLength(1));
    await engine.signal((await engine.listWaits())[0].token, approve("ana"));
    expect((await engine.waitForRun(id)).status).toBe("completed");
    expect(telegram.messages).toEqual([]);
  });

  it("gives up after three tries, shows the failure, and stays open elsewhere", async () => {
    const { engine, telegram } = await setUp();
    telegram.faults.sendMessage = [status(502), hangUp, status(503)];
    const { id, wait, token, ended } = await ask(engine);
    expect(wait.receipt).toMatchObject({ status: "failed", error: "Telegram answered with HTTP 503." });
    expect(await logOf(engine, id, "log")).toEqual([
      { level: "error", message: expect.stringMatching(/not sent.*503.*approvals list/) },
    ]);
    await engine.signal(token, approve("ana"));
    expect((await ended()).status).toBe("completed");
    expect(telegram.callsOf("sendMessage")).toHaveLength(3);
  });

  it("sends after a restart what the last engine could not record", async () => {
    const { engine, open, telegram, press } = await setUp();
    telegram.faults.sendMessage = [() => {}];
    const { id } = await engine.start("main");
    await eventually(() => expect(telegram.callsOf("sendMessage")).toHaveLength(1));
    const [{ token }] = await engine.listWaits();
    await engine.close({ graceSeconds: 0 });
    const next = await open();
    await eventually(() => expect(telegram.messages).toHaveLength(1));
    expect(telegram.messages[0].buttons[0].callback_data).toContain(token);
    await press(telegram.messages[0], "Approve", 101);
    expect((await next.waitForRun(id)).status).toBe("completed");
  });

  it("withdraws a message that was still on its way when the run was cancelled", async () => {
    const { engine, telegram, shows } = await setUp();
    let deliver = () => {};
    telegram.delay = new Promise((resolve) => (deliver = resolve));
    const { id } = await engine.start("main");
    await eventually(() => expect(telegram.callsOf("sendMessage")).toHaveLength(1));
    await engine.cancel(id);
    deliver();
    await shows("Withdrawn");
  });

  it("tries an update again, and lets a deleted message go", async () => {
    const { engine, telegram, shows, logged } = await setUp();
    const [first, second] = [await ask(engine), await ask(engine)];
    telegram.faults.editMessageText = [status(502)];
    await engine.signal(first.token, approve("ana"));
    await shows("Approved by ana.");
    telegram.messages.pop();
    await engine.signal(second.token, approve("ana"));
    await eventually(() => expect(logged.join()).toMatch(/was not updated.*message to edit not found/));
  });
});
