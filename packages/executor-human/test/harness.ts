import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { PipelineExecutor } from "@stepgate/executor-pipeline";
import { tempDirectory } from "@stepgate/test-support";
import { onTestFinished, vi } from "vitest";
import { z } from "zod";
import { HumanExecutor } from "../src/index.js";

const { stepgate: manifest } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

export const USERS = [
  { name: "ana", role: "approver", telegram_id: 101, slack_id: "U101" },
  { name: "ben", role: "admin", telegram_id: 102, slack_id: "U102" },
  { name: "cy", role: "approver", telegram_id: 103, slack_id: "U103" },
  { name: "vic", role: "viewer", telegram_id: 104, slack_id: "U104" },
];

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
export const approve = (user?, comment?) => ({ value: { decision: "approve", comment }, user, via: "web" });
export const reject = (user?, comment?) => ({ value: { decision: "reject", comment }, user, via: "web" });
export const human = (name, extra = {}) => ({ name, executor: "human", prompt_template: `${name}?`, ...extra });
export const act = (name, extra = {}) => ({ name, executor: "act", prompt_template: name, ...extra });

/** An approval, and then the action that it guards. */
export const guarded = (step = {}, extra = {}) => ({
  name: "main",
  stage: "production",
  steps: [human("ask", { on_low_confidence: "abort", ...step }), act("restart")],
  ...extra,
});

/** A project on a SQLite file, whose engines find the executor's source as they would find its package. */
export function project(pipelines, config = {}, env = {}) {
  const acted: string[] = [];
  const logged: string[] = [];
  const holds = new Map<string, Promise<unknown>>();
  class Act extends BaseExecutor {
    name = "act";
    configSchema = z.object({});
    async execute(step, context) {
      const text = context.render(step.prompt_template);
      acted.push(text);
      await holds.get(text);
      return { confidence: 1, summary: text };
    }
  }
  const key = `human-test-${crypto.randomUUID()}`;
  globalThis[key] = { human: HumanExecutor, act: Act, pipeline: PipelineExecutor };
  const directory = tempDirectory({
    "package.json": JSON.stringify({
      type: "module",
      stepgate: { ...manifest, executors: Object.keys(globalThis[key]) },
    }),
    "index.js": `export default globalThis["${key}"];`,
    "config.yaml": JSON.stringify(config, null, 2),
  });
  const log = (message) => logged.push(message);

  async function open(options = {}) {
    const engine = await createEngine({
      config: join(directory, "config.yaml"),
      pipelines,
      env,
      logger: { debug() {}, info: log, warn: log, error: log },
      ...options,
    });
    onTestFinished(() => engine.close({ graceSeconds: 0 }));
    return engine;
  }
  return { open, acted, logged, holds, directory };
}

/** Starts a run, and gives it back once it only waits. */
export async function ask(engine, event = {}, options = {}, name = "main") {
  const { id } = await engine.start(name, event, options);
  await engine.waitForRun(id, { until: "waiting" });
  const wait = (await engine.listWaits()).find(({ run_id }) => run_id === id);
  return { id, wait, token: wait?.token, ended: () => engine.waitForRun(id) };
}

export async function logOf(engine, id, type) {
  return (await engine.getRunLog(id)).filter((entry) => entry.type === type).map(({ data }) => data);
}

// Faults for a fake to answer with.
export const status =
  (code, headers = {}) =>
  (response) =>
    response.writeHead(code, headers).end("<html>Error</html>");
export const hangUp = (response) => response.destroy();

/** An engine clock that runs ahead of the real one. */
export function clockAhead(seconds) {
  const now = () => Date.now() + seconds * 1000;
  const at = (time, wake) => {
    const timer = setTimeout(wake, time - now());
    return () => clearTimeout(timer);
  };
  return { now, at };
}

/** Gives the run as it ends in a later engine, for which every deadline has passed. */
export async function leaveUnanswered(open, name = "main") {
  const first = await open();
  const { id } = await ask(first, {}, {}, name);
  await first.close();
  return (await open({ clock: clockAhead(700) })).waitForRun(id);
}

/** An engine clock that stands still until it is moved. */
export function manualClock() {
  let time = Date.now();
  const timers = new Set<{ at: number; wake: () => void }>();
  const fire = () => {
    for (const timer of [...timers]) if (timer.at <= time && timers.delete(timer)) timer.wake();
  };
  return {
    now: () => time,
    at(at, wake) {
      const timer = { at, wake };
      timers.add(timer);
      setImmediate(fire);
      return () => void timers.delete(timer);
    },
    advance(seconds) {
      time += seconds * 1000;
      fire();
    },
  };
}

/** A channel with any number of rooms, one listener and no rate limit. */
export function rooms() {
  const cards = [];
  const hooks = { beforePost: async (_card) => {} };
  let listener: { onClick(click: object): Promise<{ reply: string }> } | undefined;
  const type = {
    configSchema: z.object({ room: z.string() }),
    create: ({ room }) => ({
      address: room,
      listenerName: "rooms",
      exclusive: false,
      async post(card) {
        await hooks.beforePost(card);
        return { messageId: String(cards.push({ ...card, room }) - 1) };
      },
      update: async ({ messageId }, card) => void Object.assign(cards[messageId], card),
      async listen(given) {
        listener = given;
        await new Promise((resolve) => given.signal.addEventListener("abort", resolve));
      },
    }),
  };
  const route = (room) => ({ channel: "rooms", rooms: { room } });
  const settings = {
    approvalChannels: { rooms: type },
    human_approval: { default: route("ops"), testing: route("lab"), teams: { platform: route("platform") } },
    auth: { users: USERS },
  };
  const click = async (card, label, senderId, room = card.room) => {
    await eventually(() => listener ?? Promise.reject(new Error("Nobody listens.")));
    const button = card.buttons.find((button) => button.label === label).id;
    return (await listener.onClick({ token: card.token, button, senderId, addresses: [room] })).reply;
  };
  const users = USERS.map(({ name, role }) => ({ name, role, ids: { rooms: name } }));
  return { cards, hooks, click, users, executor: () => new HumanExecutor(settings) };
}
