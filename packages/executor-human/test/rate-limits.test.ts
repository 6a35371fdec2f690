import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { startSlack } from "./fakes/slack.js";
import { startTeams } from "./fakes/teams.js";
import { startTelegram } from "./fakes/telegram.js";
import { act, approve, ask, eventually, guarded, human, project, status } from "./harness.js";

const limited = { limited: true };
const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));
const startMany = (engine, count) => Promise.all(numbers(count).map((summary) => engine.start("main", { summary })));
const atLength = (check) => vi.waitFor(check, { timeout: 50_000, interval: 50 });
/** The number that each message begins with. */
const arrived = (messages) => messages.map(({ text }) => /^\d+/.exec(text)[0]).sort((a, b) => a - b);

const other = { name: "other", stage: "production", steps: [act("other")] };
const asking = guarded({ prompt_template: "{{ summary }}" });
const escalating = (channel) => ({
  name: "main",
  stage: "production",
  steps: [act("fail", { prompt_template: "{{ a.b.c }}" })],
  notifications: { escalate: { channel, template: "{{ summary }}" } },
});

describe("a Slack that takes one message a second", () => {
  it("gets 20 escalations at once, and other runs go on meanwhile", async () => {
    const slack = await startSlack(limited);
    const config = { notifications: { slack: slack.settings() }, concurrency: { max_runs: 8 } };
    const engine = await project([escalating("slack"), other], config).open();
    const runs = await startMany(engine, 20);
    await engine.run("other");
    expect(slack.messages.length).toBeLessThan(10);

    const ended = await Promise.all(runs.map(({ id }) => engine.waitForRun(id)));
    expect(arrived(slack.messages)).toEqual(numbers(20));
    expect(ended.flatMap(({ notifications }) => notifications)).toMatchObject(
      Array(20).fill({ status: "sent", attempts: 1 }),
    );
    expect(slack.calls).toHaveLength(20);
  });

  it("gets 20 approvals at once, and other runs go on meanwhile", async () => {
    const slack = await startSlack(limited);
    const config = { human_approval: { default: slack.route() }, concurrency: { max_runs: 8 } };
    const engine = await project([asking, other], config).open();
    const runs = await startMany(engine, 20);
    await engine.run("other");
    const early = slack.messages.length;

    await Promise.all(runs.map(({ id }) => engine.waitForRun(id, { until: "waiting" })));
    expect(arrived(slack.messages)).toEqual(numbers(20));
    expect(early).toBeLessThan(10);
    expect(slack.callsOf("chat.postMessage")).toHaveLength(20);
  });

  it("gets all that two engines send to it", async () => {
    const slack = await startSlack(limited);
    const config = { notifications: { slack: slack.settings() }, human_approval: { default: slack.route() } };
    const [first, second] = [
      await project([escalating("slack")], config).open(),
      await project([asking], config).open(),
    ];
    await Promise.all([startMany(first, 6), startMany(second, 6)]);
    await atLength(() => expect(arrived(slack.messages)).toEqual(numbers(6).flatMap((number) => [number, number])));
  });

  it("gets the rest after a shutdown, and not the one whose reply was still on its way", async () => {
    const slack = await startSlack(limited);
    const { open } = project([asking], { human_approval: { default: slack.route() } });
    const first = await open();
    const closed = new Promise((resolve) => {
      slack.beforeReply = (method) => {
        if (method !== "chat.postMessage" || slack.messages.length !== 2) return undefined;
        resolve(first.close({ graceSeconds: 0 }));
        return sleep(300);
      };
    });
    await startMany(first, 4);
    await closed;
    const second = await open();
    await eventually(async () => expect((await second.listWaits()).filter(({ receipt }) => receipt)).toHaveLength(4));
    expect(arrived(slack.messages)).toEqual(numbers(4));
  });

  const six = numbers(6);
  it.each([
    ["approvals", { steps: [{ fan_out: { ...human("ask", { prompt_template: "{{ item }}" }), over: six } }] }],
    [
      "notifications",
      {
        steps: [human("ask", { when: "false" })],
        notifications: { completed: six.map((template) => ({ channel: "slack", template })) },
      },
    ],
  ])("gets each of a run's %s once, across kill -9", async (_, rest) => {
    const slack = await startSlack(limited);
    const pipeline = { name: "main", stage: "production", ...rest };
    const config = { notifications: { slack: slack.settings() }, human_approval: { default: slack.route() } };
    const { open, directory } = project([pipeline], { ...config, database: { url: "sqlite:///runs.db" } });
    const database = { url: `sqlite:///${join(directory, "runs.db")}` };
    const script = fileURLToPath(new URL("fixtures/run-once.js", import.meta.url));
    const child = spawn(process.execPath, [script, JSON.stringify({ ...config, database }), JSON.stringify(pipeline)]);
    onTestFinished(() => void child.kill("SIGKILL"));
    // It dies at its third request, which Slack does not take.
    slack.faults["chat.postMessage"] = [undefined, undefined, () => child.kill("SIGKILL")];
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);

    const engine = await open();
    await engine.waitForRun((await engine.listRuns())[0].id, { until: "waiting" });
    expect(arrived(slack.messages)).toEqual(six);
  });
});

it("paces Telegram's approvals, their updates and its notifications as one chat", async () => {
  const telegram = await startTelegram(limited);
  const notifications = { completed: { channel: "telegram", template: "{{ summary }} is done" } };
  const engine = await project([{ ...asking, notifications }], {
    notifications: { telegram: telegram.settings() },
  }).open();
  const runs = await startMany(engine, 5);
  await Promise.all(runs.map(({ id }) => engine.waitForRun(id, { until: "waiting" })));
  await Promise.all((await engine.listWaits()).map(({ token }) => engine.signal(token, approve())));
  const count = (text) => telegram.messages.filter((message) => message.text.includes(text)).length;
  await atLength(() => expect([count("Approved"), count("is done")]).toEqual([5, 5]));
  expect([telegram.callsOf("sendMessage").length, telegram.callsOf("editMessageText").length]).toEqual([10, 5]);
});

it("paces Teams, whose 429 names no time and is still not a try", async () => {
  const teams = await startTeams(limited);
  teams.faults.push(...Array(3).fill(status(429)));
  const config = { human_approval: { ui_base_url: "https://gate.example.com", default: teams.route() } };
  const engine = await project([asking], config).open();
  const runs = await startMany(engine, 20);
  await Promise.all(runs.map(({ id }) => engine.waitForRun(id, { until: "waiting" })));
  expect(arrived(teams.cards)).toEqual(numbers(20));
  expect(teams.requests).toHaveLength(23);
});

describe("an approval that waits for its turn", () => {
  async function setUp(pipeline, seconds, config = {}) {
    const slack = await startSlack(limited);
    slack.faults["chat.postMessage"] = [status(429, { "retry-after": seconds })];
    const made = project([pipeline, other], { human_approval: { default: slack.route() }, ...config });
    const engine = await made.open();
    const undelivered = [];
    engine.subscribe(({ type, kind }) => type === "undelivered" && undelivered.push(kind));
    return { ...made, engine, slack, undelivered };
  }

  it("holds no slot, is not sent once it is decided, and queues for a slot before its next step", async () => {
    const { engine, slack, acted, holds, undelivered } = await setUp(asking, "100", { concurrency: { max_runs: 1 } });
    let release;
    holds.set("other", new Promise((resolve) => (release = resolve)));
    const { id } = await engine.start("main");
    await engine.start("other");
    await eventually(() => expect(acted).toEqual(["other"]));
    const [{ token }] = await engine.listWaits();
    await engine.signal(token, approve());
    await eventually(async () => expect((await engine.getRun(id)).status).toBe("waiting"));
    expect(acted).toEqual(["other"]);

    release();
    expect((await engine.waitForRun(id)).status).toBe("completed");
    expect([(await engine.getWait(token)).receipt.status, slack.messages, undelivered]).toEqual(["skipped", [], []]);
  });

  it("counts as not delivered if it expires first", async () => {
    const { engine, undelivered, logged } = await setUp(guarded({ timeout_seconds: 3 }), "100");
    expect((await engine.run("main")).status).toBe("failed");
    expect(undelivered).toEqual(["wait"]);
    expect(logged.join()).toMatch(/was not sent.*expired while it waited/);
  });

  it("is given up if the chat asks for over an hour", async () => {
    const { engine, undelivered } = await setUp(asking, "4000");
    const { wait } = await ask(engine);
    expect(wait.receipt).toMatchObject({ status: "failed", error: "Slack answered with HTTP 429." });
    expect(undelivered).toEqual(["wait"]);
  });
});
