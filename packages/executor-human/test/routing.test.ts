import { describe, expect, it } from "vitest";
import { startSlack } from "./fakes/slack.js";
import { startTeams } from "./fakes/teams.js";
import { startTelegram } from "./fakes/telegram.js";
import { approve, ask, eventually, guarded, project, status } from "./harness.js";

const [FIRST, SECOND] = ["-1001000001", "-1001000002"];
const ui_base_url = "https://gate.example.com/stepgate/";
const chatsOf = (telegram) => telegram.messages.map(({ chat }) => chat);

describe("routing", () => {
  it("goes by team, then by default, with one poller for a shared bot", async () => {
    const [telegram, slack] = [await startTelegram(), await startSlack()];
    const teams = { payments: slack.route(), search: telegram.route(SECOND) };
    // The word "payments" is now masked wherever it is stored.
    const config = { human_approval: { default: telegram.route(), teams }, auth: { token: "${WORD}" } };
    const engine = await project([guarded()], config, { WORD: "payments" }).open();
    const runs = [];
    for (const team of ["payments", "search", "constructor", undefined]) runs.push(await ask(engine, {}, { team }));
    expect(chatsOf(telegram)).toEqual([SECOND, FIRST, FIRST]);
    await engine.signal(runs[0].token, approve("ana"));
    await eventually(() => expect(slack.messages[0].text).toContain("Approved by ana."));
    telegram.click(telegram.messages[0], "Approve", 1);
    expect((await runs[1].ended()).status).toBe("completed");
    expect(telegram.conflicts).toBe(0);
  });

  it("falls back to notifications.telegram", async () => {
    const telegram = await startTelegram();
    const engine = await project([guarded()], { notifications: { telegram: telegram.settings(Number(FIRST)) } }).open();
    const { ended } = await ask(engine);
    telegram.click(telegram.messages[0], "Approve", 1);
    expect((await ended()).status).toBe("completed");
  });

  it.each([
    [true, [SECOND]],
    [false, []],
  ])("keeps testing runs out of the team's chat (testing channel: %s)", async (hasOne, chats) => {
    const telegram = await startTelegram();
    const testing = hasOne ? telegram.route(SECOND) : undefined;
    const human_approval = { default: telegram.route(), teams: { ops: telegram.route() }, testing };
    const engine = await project([guarded({}, { stage: "testing" })], { human_approval }).open();
    expect((await ask(engine, {}, { team: "ops" })).wait.status).toBe("open");
    expect(chatsOf(telegram)).toEqual(chats);
  });

  it("lets one team's unset token break only that team's chat", async () => {
    const telegram = await startTelegram();
    const broken = { channel: "telegram", telegram: { ...telegram.settings(), bot_token: "${MISSING}" } };
    const { open, logged } = project([guarded()], {
      human_approval: { default: telegram.route(), teams: { ops: broken } },
    });
    const engine = await open();
    const lost = await ask(engine, {}, { team: "ops" });
    expect(lost.wait).toMatchObject({
      status: "open",
      receipt: { status: "failed", error: expect.stringContaining("MISSING") },
    });
    expect(logged.join()).toMatch(/cannot go to human_approval.teams.ops.telegram.*MISSING/);
    const { ended } = await ask(engine);
    telegram.click(telegram.messages[0], "Approve", 1);
    expect((await ended()).status).toBe("completed");
  });

  it("points at a channel with no settings", async () => {
    const opening = project([guarded()], { human_approval: { default: { channel: "slack" } } }).open();
    const said = await opening.then(
      ({ problems }) => JSON.stringify(problems),
      ({ message }) => message,
    );
    expect(said).toMatch(/The channel is slack, but its settings are missing/);
  });
});

describe("Teams", () => {
  const setUp = async (route, base = { ui_base_url }) =>
    project([guarded({ prompt_template: "<b>Alert</b>\n\n{{ summary }}" })], {
      human_approval: { ...base, default: route },
    }).open();

  it("posts a card that links to the approval's page, with values as text", async () => {
    const teams = await startTeams();
    teams.faults.push(status(429, { "retry-after": "1" }));
    const engine = await setUp(teams.route());
    const { wait, token, ended } = await ask(engine, {
      summary: "[x](https://example.com) *a_b* {{DATE(2020-01-01T00:00:00Z)}}",
    });
    const [card] = teams.cards;
    expect(card.actions).toMatchObject([
      { type: "Action.OpenUrl", url: `https://gate.example.com/stepgate/ui/approvals/${token}` },
    ]);
    expect(card.body[0].inlines).toEqual([{ type: "TextRun", text: "Alert", weight: "Bolder" }]);
    expect(card.body[1].inlines).toEqual([
      { type: "TextRun", text: "[x](https://example.com) *a_b* {\u200b{DATE(2020-01-01T00:00:00Z)}}" },
    ]);
    expect(wait.receipt).toEqual({ route: "human_approval.default.msteams", status: "accepted" });
    await engine.signal(token, approve());
    await ended();
    await engine.close();
    expect(teams.cards).toHaveLength(1);
  });

  it.each(["語", "a\n", '"'])("keeps a card full of %j within the size limit", async (unit) => {
    const teams = await startTeams();
    await ask(await setUp(teams.route()), { summary: unit.repeat(50_000) });
    expect(teams.cards[0].text).toContain("[cut short]");
  });

  it("reports a refusal once, without the address's secret", async () => {
    const teams = await startTeams();
    const { wait } = await ask(await setUp(teams.route("wrong-secret")));
    expect(wait.receipt.error).toBe("Teams answered with HTTP 401. Check webhook_url, and that its workflow is on.");
    expect(teams.requests).toHaveLength(1);
  });

  it("says that it needs ui_base_url", async () => {
    const teams = await startTeams();
    expect((await ask(await setUp(teams.route(), {}))).wait.receipt.error).toContain("human_approval.ui_base_url");
  });
});

describe("health", () => {
  const check = async (config) =>
    (await (await project([], config).open()).getExecutor("human")).checkHealth(new AbortController().signal);

  it("is fine with no chat", async () => {
    expect(await check({})).toMatchObject([{ status: "ok" }]);
  });

  it("checks each chat, and posts nothing", async () => {
    const [telegram, hooked, slack, teams] = await Promise.all([
      startTelegram(),
      startTelegram(),
      startSlack(),
      startTeams(),
    ]);
    hooked.webhook = "https://bot.example.com/hook";
    const routes = {
      a: telegram.route(),
      b: telegram.route("-5"),
      c: hooked.route(),
      d: { channel: "telegram", telegram: { ...telegram.settings(), bot_token: "1:wrong" } },
      e: slack.route(),
      f: { channel: "slack", slack: { ...slack.settings(), app_token: slack.botToken } },
      g: teams.route(),
    };
    const findings = await check({
      human_approval: { ui_base_url, teams: routes },
      notifications: { slack: slack.settings() },
    });
    expect(findings.map(({ status, message }) => `${status} ${message}`)).toEqual(
      [
        /^ok human_approval.teams.a.telegram: The bot @gate_bot/,
        /^error .*chat not found.*Check chat_id/,
        /^error .*has a webhook/,
        /^error .*401.*Check bot_token/,
        /^ok .*Acme/,
        /^error .*xapp-/,
        /^ok .*not contacted/,
        /^ok notifications.slack/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect([...telegram.messages, ...slack.messages, ...teams.requests]).toEqual([]);
  });
});
