import { fileURLToPath } from "node:url";
import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { HumanExecutor } from "@stepgate/executor-human";
import { NotifyExecutor } from "@stepgate/executor-notify";
import { startHttpServer } from "@stepgate/test-support";
import { describe, expect, onTestFinished, test } from "vitest";
import { BACKENDS } from "./backends.js";

const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 20 });

class Failing extends BaseExecutor {
  name = "failing";
  configSchema = new HumanExecutor().configSchema;
  async execute() {
    throw new Error("boom");
  }
}

/** Only a process with `NotifyExecutor` has the webhook channel. */
async function open(url, pipelines, hasChannel = true) {
  const logged = [];
  const log = (message) => logged.push(message);
  const engine = await createEngine({
    config: { database: { url } },
    executors: [new Failing(), new HumanExecutor(), ...(hasChannel ? [new NotifyExecutor()] : [])],
    pipelines,
    packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
    logger: { debug() {}, info: log, warn: log, error: log },
  });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  return { engine, logged };
}

const ASK = { name: "ask", executor: "human" };
const FAIL = { name: "fix", executor: "failing" };
const main = (steps, rest = {}) => ({ name: "main", stage: "production", steps, ...rest });
const USES = {
  notification: (url, before = []) =>
    main([...before, FAIL], {
      notifications: { escalate: { channel: "webhook", template: "{{ summary }}", config: { url } } },
    }),
  "failure webhook": (url, before = []) =>
    main([...before, { ...FAIL, on_failure: { webhook: { url, payload: { text: "{{ summary }}" } } } }]),
};
const LEFT = expect.stringMatching(/needs the notification channel "webhook".*left for a process that has it/);

describe.each(BACKENDS)("$name", ({ createDatabase }) => {
  /** Gives a run that waits for an approval, and no engine has it. */
  async function leaveWaiting(pipeline) {
    const { url } = await createDatabase();
    const { engine } = await open(url, [pipeline]);
    const { id } = await engine.start("main", { summary: "down" });
    await engine.waitForRun(id, { until: "waiting" });
    const [{ token }] = await engine.listWaits();
    await engine.close();
    const lacking = await open(url, [], false);
    await lacking.engine.signal(token, { value: { decision: "approve" }, via: "test" });
    return { url, id, lacking };
  }

  describe.each(Object.entries(USES))("a %s", (_, pipelineFor) => {
    test("arrives for each of many runs, at a webhook that takes one a second", async () => {
      const taken = [];
      const sink = await startHttpServer(({ body }, response) => {
        if (Date.now() - taken.at(-1)?.at < 1000) return response.writeHead(429).end();
        taken.push({ body, at: Date.now() });
        response.end();
      });
      const { engine } = await open((await createDatabase()).url, [pipelineFor(sink.url)]);
      const runs = await Promise.all([..."abcdef"].map((summary) => engine.run("main", { summary })));
      expect(runs.flatMap(({ notifications }) => notifications)).toMatchObject(Array(6).fill({ status: "sent" }));
      expect([taken.length, new Set(taken.map(({ body }) => body)).size]).toEqual([6, 6]);
    });

    test("makes a process that lacks its channel leave the run alone", async () => {
      const sink = await startHttpServer();
      const { url, id, lacking } = await leaveWaiting(pipelineFor(sink.url, [ASK]));
      await eventually(() => lacking.logged).not.toEqual([]);
      expect(lacking.logged).toEqual([LEFT]);
      await expect(lacking.engine.resume(id)).rejects.toThrow(/channel "webhook".*Install it/);
      const { engine } = await open(url, []);
      expect((await engine.waitForRun(id)).notifications).toMatchObject([{ status: "sent" }]);
      expect(sink.requests).toHaveLength(1);
    });

    test("that an ended run still owes is left to a process that has its channel", async () => {
      const sink = await startHttpServer((_, response) => sink.requests.length > 1 && response.end());
      const { url } = await createDatabase();
      const first = await open(url, [pipelineFor(sink.url)]);
      const { id } = await first.engine.start("main", { summary: "down" });
      await eventually(() => sink.requests.length).toBe(1);
      await first.engine.close({ graceSeconds: 0 });

      const lacking = await open(url, [], false);
      await eventually(() => lacking.logged).not.toEqual([]);
      expect(lacking.logged).toEqual([LEFT]);
      const { engine } = await open(url, []);
      expect(await engine.waitForRun(id)).toMatchObject({ status: "failed", notifications: [{ status: "sent" }] });
    });
  });

  test("a process that lacks the channel can cancel the run, which passes its turn on", async () => {
    const sink = await startHttpServer();
    const { url, id, lacking } = await leaveWaiting({ ...USES.notification(sink.url, [ASK]), concurrency_key: "k" });
    await eventually(() => lacking.logged).toEqual([LEFT]);
    await lacking.engine.cancel(id);
    expect((await lacking.engine.waitForRun(id)).status).toBe("cancelled");
    const { engine } = await open(url, [main([FAIL], { concurrency_key: "k" })], false);
    expect((await engine.run("main")).status).toBe("failed");
  });

  test("a run in testing needs no channel, since it sends nothing", async () => {
    const { id, lacking } = await leaveWaiting({ ...USES.notification("http://127.0.0.1", [ASK]), stage: "testing" });
    expect((await lacking.engine.waitForRun(id)).notifications).toMatchObject([{ status: "muted" }]);
  });
});
