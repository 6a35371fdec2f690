import { describe, expect, it } from "vitest";
import { startSlack } from "./fakes/slack.js";
import {
  approve,
  ask,
  eventually,
  guarded,
  hangUp,
  leaveUnanswered,
  logOf,
  project,
  reject,
  status,
  USERS,
} from "./harness.js";

async function setUp(step = {}, channel_id = "C0000001") {
  const slack = await startSlack();
  const route = {
    channel: "slack",
    slack: { ...slack.settings("${CHANNEL}"), bot_token: "${BOT}", app_token: "${APP}" },
  };
  const config = {
    human_approval: { ui_base_url: "https://gate.example.com/", default: route },
    auth: { users: USERS },
  };
  const made = project([guarded(step)], config, { BOT: slack.botToken, APP: slack.appToken, CHANNEL: channel_id });
  const engine = await made.open();
  const connected = (count) => eventually(() => expect([slack.connections, slack.sockets.size]).toEqual([count, 1]));
  await connected(1);
  /** Gives what the person is told. */
  const press = async (...click) => {
    const told = slack.ephemerals.length;
    const { envelope_id } = slack.click(...click);
    await eventually(() =>
      expect([slack.ephemerals.length, slack.acks.includes(envelope_id)]).toEqual([told + 1, true]),
    );
    return slack.ephemerals[told].text;
  };
  const shows = (text, buttons = 0) =>
    eventually(() => {
      expect(slack.messages[0].text).toContain(text);
      expect(slack.messages[0].buttons).toHaveLength(buttons);
    });
  return { ...made, slack, engine, connected, press, shows };
}

describe("messages", () => {
  it("shows values literally, and the author's markup and mentions as such", async () => {
    const { engine, slack, press, shows, acted } = await setUp({ prompt_template: "<!here> *Alert:* {{ summary }}" });
    const summary = "<!channel> *api_7* <10% & <https://example.com|rising>";
    const { id, token, ended } = await ask(engine, { summary });
    const [message] = slack.messages;
    expect(message.blocks[0].elements[0].elements).toEqual([
      { type: "broadcast", range: "here" },
      { type: "text", text: " " },
      { type: "text", text: "Alert:", style: { bold: true } },
      { type: "text", text: ` ${summary}` },
    ]);
    expect(message.fallback).not.toMatch(/[<>]/);
    expect(JSON.stringify(message.blocks[1])).toContain(`https://gate.example.com/ui/runs/${id}`);
    expect((await engine.getWait(token)).receipt).toEqual({
      route: "human_approval.default.slack",
      status: "sent",
      message_id: message.ts,
    });
    expect(await press(message, "Approve", "U101")).toBe("Approved by ana.");
    await ended();
    await shows("Approved by ana.");
    expect(acted).toEqual(["restart"]);
  });

  it.each(["{{ summary }}", "<b>{{ summary }}</b>"])(
    "cuts %s to Slack's limits, with the longest verdict too",
    async (prompt_template) => {
      const { engine, slack, shows } = await setUp({ prompt_template });
      const { token } = await ask(engine, { summary: "&<".repeat(9000) });
      expect(slack.messages[0].text).toMatch(/^&<&<.*\[cut short\]/);
      await engine.signal(token, reject("ana", "&".repeat(4000)));
      await shows("Rejected by ana: &&");
    },
  );

  it("falls back to plain text if the blocks are refused", async () => {
    const { engine, slack } = await setUp({ prompt_template: "*Go?*" });
    slack.faults["chat.postMessage"] = [{ ok: false, error: "invalid_blocks" }];
    await ask(engine);
    expect(slack.messages[0].blocks.map(({ type }) => type)).toEqual(["section", "section", "actions"]);
  });

  it("works when the config has the channel's name", async () => {
    const { engine, slack, press, shows } = await setUp({}, "#ops");
    await ask(engine);
    await press(slack.messages[0], "Reject", "U102");
    await shows("Rejected by ben.");
  });

  it("marks an expired approval", async () => {
    const { engine, open, shows } = await setUp();
    await engine.close();
    await leaveUnanswered(open);
    await shows("Expired");
  });

  it("waits as long as a 429 asks, and reads ok: false in a 200", async () => {
    const { engine, slack } = await setUp();
    slack.faults["chat.postMessage"] = [status(429, { "retry-after": "2" }), { ok: false, error: "not_in_channel" }];
    const { wait, token, ended } = await ask(engine);
    const [first, second, ...more] = slack.callsOf("chat.postMessage");
    expect(second.at - first.at).toBeGreaterThanOrEqual(1990);
    expect(more).toEqual([]);
    expect(wait.receipt).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/not_in_channel.*Invite the app/),
    });
    await engine.signal(token, approve("ana"));
    expect((await ended()).status).toBe("completed");
  });
});

describe("Socket Mode", () => {
  it("acknowledges a repeated envelope, and counts it once", async () => {
    const { engine, slack, press, shows } = await setUp({ executor_config: { required_approvals: 2 } });
    const { id } = await ask(engine);
    const envelope = slack.click(slack.messages[0], "Approve", "U101");
    slack.push({ ...envelope, retry_attempt: 1 });
    await eventually(() => expect([slack.acks.length, slack.ephemerals.length]).toEqual([2, 1]));
    await shows("1 of 2 approvals (ana)", 2);
    expect(await logOf(engine, id, "answer")).toHaveLength(1);
    expect(await press(slack.messages[0], "Approve", "U101")).toContain("already approved");
    await press(slack.messages[0], "Approve", "U103");
    await shows("Approved by ana, cy.");
  });

  it("refuses an outsider and another channel, and acknowledges what is not for it", async () => {
    const { engine, slack, press } = await setUp({ executor_config: { approvers: ["ana"] } });
    const { id, token } = await ask(engine);
    slack.push({ type: "events_api", envelope_id: "other", payload: { event: { type: "message" } } });
    expect(await press(slack.messages[0], "Approve", "U102")).toContain("not one of the approvers");
    expect(await press({ ...slack.messages[0], channel: "C0000002" }, "Approve", "U101")).toContain("another chat");
    expect(slack.acks).toContain("other");
    expect(await logOf(engine, id, "answer")).toMatchObject([{ outcome: "refused", user: "ben", via: "slack" }]);
    expect((await engine.getWait(token)).status).toBe("open");
  });

  it("connects again after a refresh, a cut line and an outage", async () => {
    const { engine, slack, connected, press, logged } = await setUp();
    await ask(engine);
    slack.push({ type: "disconnect", reason: "refresh_requested" });
    await connected(2);
    expect(logged).toEqual([]);
    slack.faults["apps.connections.open"] = [hangUp, status(429, { "retry-after": "1" })];
    slack.drop();
    await connected(3);
    expect(logged).toEqual([expect.stringMatching(/human\/slack-[\da-f]{16} failed.*could not be reached/)]);
    expect(await press(slack.messages[0], "Approve", "U101")).toBe("Approved by ana.");
  });

  it("hangs up on close, and takes the old button after a restart", async () => {
    const { engine, open, slack, connected, press, shows } = await setUp();
    const { id } = await ask(engine);
    await engine.close();
    await eventually(() => expect(slack.sockets.size).toBe(0));
    const next = await open();
    await connected(2);
    await press(slack.messages[0], "Approve", "U101");
    expect((await next.waitForRun(id)).status).toBe("completed");
    await shows("Approved by ana.");
    expect(slack.callsOf("chat.postMessage")).toHaveLength(1);
  });

  it("lets whichever process gets the click settle it", async () => {
    const { engine, open, slack, press, acted } = await setUp();
    const { ended } = await ask(engine);
    await open();
    await eventually(() => expect(slack.sockets.size).toBe(2));
    await press(slack.messages[0], "Approve", "U101");
    await ended();
    expect(acted).toEqual(["restart"]);
  });
});
