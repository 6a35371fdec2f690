import { fileURLToPath } from "node:url";
import { startHttpServer } from "@stepgate/test-support";
import { expect } from "vitest";

// A run whose every side effect is a request to one loopback server, which is what the crash tests judge by.

export const STORIES = {
  approved: {
    answers: { sign_off: "approve", confirm: "approve" },
    status: "completed",
    notification: "completed",
    never: [],
  },
  rejected: {
    answers: { sign_off: "approve", confirm: "reject" },
    status: "aborted",
    notification: "notify",
    never: ["restart"],
  },
  "rejected in the child": {
    answers: { sign_off: "reject" },
    status: "escalated",
    notification: "escalate",
    never: ["drain", "probe/0", "probe/1", "restart"],
  },
};

/** `durable: false` leaves it to a person to resume the run. */
export function engineOptions(serverUrl, databaseUrl, durable) {
  const call = (name, rest) => ({
    name,
    executor: "webhook",
    executor_config: { url: `${serverUrl}/step` },
    prompt_template: '{"step": "{{ step_name }}"}',
    ...rest,
  });
  const ask = (name, rest) => ({
    name,
    executor: "human",
    prompt_template: `Go on with ${name}?`,
    timeout_seconds: 3600,
    ...rest,
  });
  const notify = (key) => [
    key,
    { channel: "webhook", template: `{"key": "${key}"}`, config: { url: `${serverUrl}/notification` } },
  ];
  const main = [
    call("flaky", { retry: { attempts: 5, delay_seconds: 0.001 } }),
    {
      parallel: {
        name: "checks",
        steps: [
          call("logs"),
          call("metrics"),
          { name: "sub", executor: "pipeline", executor_config: { pipeline: "child" } },
        ],
      },
    },
    { fan_out: call("probe", { over: [1, 2] }) },
    ask("confirm", { on_low_confidence: "abort" }),
    call("restart"),
  ];
  return {
    config: {
      database: { url: databaseUrl },
      human_approval: {
        ui_base_url: serverUrl,
        default: { channel: "msteams", msteams: { webhook_url: `${serverUrl}/approval` } },
      },
    },
    packageDirectories: [fileURLToPath(new URL("../..", import.meta.url))],
    pipelines: [
      {
        name: "main",
        stage: "production",
        durable,
        steps: main,
        notifications: Object.fromEntries([...["completed", "notify", "escalate"].map(notify), ["interrupted", []]]),
      },
      { name: "child", stage: "production", durable, steps: [call("inspect"), ask("sign_off"), call("drain")] },
    ],
  };
}

/** Counts side effects by idempotency key, or by token for an approval. `flaky` fails on each key's first try. */
export async function startWorld(delayMs = () => 0) {
  const counts = new Map();
  const server = await startHttpServer(({ url, headers, body }, response) => {
    const key = url === "/approval" ? /approvals\/(\w+)/.exec(body)[1] : headers["idempotency-key"];
    counts.set(key, (counts.get(key) ?? 0) + 1);
    response.statusCode = key.endsWith(":flaky") && counts.get(key) === 1 ? 503 : 200;
    setTimeout(() => response.end("{}"), delayMs());
  });
  return { ...server, counts };
}

/** What the journal says is done, and how often each of those things has happened. None may happen again. */
export async function readFinished(journal, world) {
  const keys = [];
  for (const { id } of await journal.listRuns({ limit: 10_000 })) {
    for (const step of await journal.getSteps(id)) if (step.output) keys.push(`${id}:${step.name}`);
    for (const { sequence, status } of await journal.getNotifications(id))
      if (status === "sent") keys.push(`${id}:notification:${sequence}:send`);
  }
  for (const key of world.counts.keys())
    if (!key.includes(":") && (await journal.getWait(key))?.announced) keys.push(key);
  return new Map(keys.map((key) => [key, world.counts.get(key) ?? 0]));
}

export function expectNoRepeats(finished, world, where) {
  expect(new Map([...finished.keys()].map((key) => [key, world.counts.get(key) ?? 0])), where).toEqual(finished);
}

/** The run ended as its story does, with one child, its notification sent, and nothing done after a "no". */
export async function expectStoryEnded(engine, world, id, story, where) {
  const run = await engine.getRun(id);
  const children = await engine.listRuns({ parent_run_id: id });
  const happened = [...world.counts.keys()]
    .filter((key) => [id, children[0]?.id].includes(key.split(":")[0]))
    .map((key) => key.split(":")[1]);
  const all = [
    "flaky",
    "checks/logs",
    "checks/metrics",
    "inspect",
    "drain",
    "probe/0",
    "probe/1",
    "restart",
    "notification",
  ];
  expect(
    {
      status: run.status,
      children: children.length,
      notifications: run.notifications.map(({ key, status }) => [key, status]),
      happened: happened.sort(),
      open: await engine.listWaits({ run_id: id }),
    },
    where,
  ).toEqual({
    status: story.status,
    children: 1,
    notifications: [[story.notification, "sent"]],
    happened: all.filter((name) => !story.never.includes(name)).sort(),
    open: [],
  });
}

export const decision = (story, wait) => ({ value: { decision: story.answers[wait.step] }, via: "test" });
