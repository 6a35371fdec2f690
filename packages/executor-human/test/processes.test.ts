import { execFile } from "node:child_process";
import { connect } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startHttpServer } from "@stepgate/test-support";
import { expect, it, onTestFinished } from "vitest";
import { startSlack } from "./fakes/slack.js";
import { startTelegram } from "./fakes/telegram.js";
import { eventually, guarded, human, project } from "./harness.js";

const SCRIPT = fileURLToPath(new URL("fixtures/run-once.js", import.meta.url));
const IN_MEMORY = { database: { url: "sqlite::memory:" } };

/** Resolves only if the process ends by itself. */
function runInProcess(config, pipeline, env = {}) {
  const running = promisify(execFile)(process.execPath, [SCRIPT, JSON.stringify(config), JSON.stringify(pipeline)], {
    env,
  });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  const result = running.then(({ stdout, stderr }) => ({ ...JSON.parse(stdout), stderr }));
  return Object.assign(result, { child: running.child });
}

const onlyAsks = (step = {}) => guarded({}, { steps: [human("ask", step)] });

it("loads no chat library when there is no chat", async () => {
  const result = await runInProcess(IN_MEMORY, onlyAsks({ timeout_seconds: 0.1 }));
  expect(result).toEqual({ status: "failed", loaded: [], stderr: "" });
});

it("loads only grammy for Telegram, updates the message, and lets the process end", async () => {
  const telegram = await startTelegram();
  const running = runInProcess({ ...IN_MEMORY, human_approval: { default: telegram.route() } }, onlyAsks());
  await eventually(() => expect(telegram.messages).toHaveLength(1));
  telegram.click(telegram.messages[0], "Approve", 1);
  expect(await running).toEqual({ status: "completed", loaded: ["grammy", "undici"], stderr: "" });
  expect(telegram.messages[0].text).toContain("Approved by");
  expect(telegram.answers.size).toBe(1);
});

it("loads only Slack's clients for Slack, and sends requests and socket through a proxy written as host:port", async () => {
  const [slack, proxy] = [await startSlack(), await startHttpServer()];
  const port = Number(new URL(slack.settings().api_url).port);
  let tunnelled = "";
  proxy.server.on("connect", (_, client) => {
    const upstream = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("data", (data) => (tunnelled += data))
      .pipe(upstream)
      .pipe(client);
    for (const socket of [client, upstream]) socket.on("error", () => [client, upstream].map((end) => end.destroy()));
  });
  const config = { ...IN_MEMORY, human_approval: { default: slack.route() } };
  const running = runInProcess(config, onlyAsks(), { http_proxy: new URL(proxy.url).host });
  await eventually(() => expect([slack.messages.length, slack.sockets.size]).toEqual([1, 1]));
  slack.click(slack.messages[0], "Approve", "U1");
  expect(await running).toEqual({ status: "completed", loaded: ["@slack", "undici"], stderr: "" });
  expect(slack.messages[0].text).toContain("Approved by");
  expect(tunnelled).toContain("POST /api/chat.postMessage");
  expect(tunnelled).toContain("GET /link/");
});

it("stays aborted after kill -9 during the notification of a rejection", async () => {
  const telegram = await startTelegram();
  const config = { notifications: { telegram: telegram.settings() } };
  const pipeline = guarded(
    {},
    {
      durable: true,
      steps: [human("ask", { on_low_confidence: "abort" }), human("next")],
      notifications: { notify: { channel: "telegram", template: "Stopped: {{ step_summary }}" } },
    },
  );
  const { open, directory } = project([pipeline], { ...config, database: { url: "sqlite:///runs.db" } });
  const running = runInProcess({ ...config, database: { url: `sqlite:///${join(directory, "runs.db")}` } }, pipeline);
  await eventually(() => expect(telegram.messages).toHaveLength(1));
  telegram.faults.sendMessage = [() => running.child.kill("SIGKILL")];
  telegram.click(telegram.messages[0], "Reject", 1);
  await expect(running).rejects.toMatchObject({ signal: "SIGKILL" });

  const engine = await open();
  const [{ id }] = await engine.listRuns();
  await eventually(() => expect(telegram.messages[1].text).toBe("Stopped: Rejected by Sam (telegram 1)."));
  expect(await engine.waitForRun(id)).toMatchObject({ status: "aborted", steps: [{ name: "ask" }] });
  expect(telegram.messages).toHaveLength(2);
});
