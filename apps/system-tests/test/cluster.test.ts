import { fileURLToPath } from "node:url";
import { openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { createEngine } from "@stepgate/engine";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { stepgate } from "@stepgate/test-support/harness/command";
import { PGBOUNCER, startPgBouncer } from "@stepgate/test-support/harness/pgbouncer";
import { INITDB, postgres, sql } from "@stepgate/test-support/harness/postgres";
import { expect, onTestFinished, test } from "vitest";

const RUNS = 1000;
const SLOTS = 10;
const eventually = (read) => expect.poll(read, { timeout: 150_000, interval: 100 });
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Each worker's copy of a pipeline is the same. Its calls say who made them, because each worker has its own `WORKER`. */
function pipelines(url) {
  const call = (name) => ({
    name,
    executor: "webhook",
    executor_config: { url: `${url}/\${WORKER}/${name}` },
    prompt_template: "{}",
  });
  const pipeline = (name, steps, rest) => [
    `pipelines/${name}.yaml`,
    JSON.stringify({ name, stage: "production", durable: true, steps, ...rest }),
  ];
  return Object.fromEntries([
    pipeline("work", [call("first"), call("second")]),
    pipeline("fragile", [call("hold"), call("after")], { durable: false }),
    pipeline("ask", [{ name: "confirm", executor: "human", prompt_template: "Go on?" }, call("approved")]),
    pipeline("parent", [
      {
        fan_out: {
          name: "each",
          over: [...Array(3 * SLOTS).keys()],
          max_items: 3 * SLOTS,
          max_concurrency: 3 * SLOTS,
          executor: "pipeline",
          executor_config: { pipeline: "fragile" },
        },
      },
    ]),
    pipeline("tick", [call("tick")], { schedule: { cron: "*/2 * * * * *" } }),
  ]);
}

/** Three worker processes, a sink for their calls, and two more replicas that only take requests. */
async function startCluster({ schedules = false, pooled = false } = {}) {
  const server = await postgres();
  const direct = await server.createDatabase();
  const url = pooled ? await startPgBouncer(server, direct, "session") : direct;
  const [calls, held] = [[], new Set()];
  const rule = { holds: ({ step }) => step === "hold" };
  const sink = await startHttpServer(({ url: path, headers }, response) => {
    const [, worker, step] = path.split("/");
    const call = {
      worker,
      step,
      run: headers["idempotency-key"]?.split(":")[0],
      at: Date.now(),
      answer: () => response.end(JSON.stringify({ worker })),
    };
    calls.push(call);
    if (!rule.holds(call)) return call.answer();
    held.add(call);
    response.on("close", () => held.delete(call));
  });
  const files = pipelines(sink.url);
  if (!schedules) delete files["pipelines/tick.yaml"];
  const config = {
    database: { url },
    concurrency: { max_runs: SLOTS },
    logging: { level: "warn" },
    human_approval: {
      ui_base_url: sink.url,
      default: { channel: "msteams", msteams: { webhook_url: `${sink.url}/any/approval` } },
    },
  };
  const directory = tempDirectory({ ...files, "config.yaml": JSON.stringify(config) });
  const workers = Object.fromEntries(
    ["a", "b", "c"].map((name) => [name, stepgate({ cwd: directory, env: { WORKER: name } }, "worker")]),
  );
  for (const { ready, output } of Object.values(workers))
    await ready.then(() => expect(output.stdout, output.stderr).toBe("Stepgate is taking runs.\n"));

  const replicas = await times(2, async () => {
    const backend = await openBackend({ url, sharesWork: true, logger: SILENT_LOGGER });
    // With no slots, all that it accepts goes to the workers.
    backend.dispatcher.work = () => {};
    const packageDirectories = [fileURLToPath(new URL("..", import.meta.url))];
    const engine = await createEngine({
      config: `${directory}/config.yaml`,
      env: { WORKER: "replica" },
      packageDirectories,
      backend,
    });
    onTestFinished(() => engine.close());
    return engine;
  });
  const heldBy = (name) => [...held].filter(({ worker }) => worker === name);
  return { server, url, workers, replicas, calls, held, heldBy, rule };
}

test.skipIf(!INITDB)(
  "1,000 runs outlast kill -9, a frozen worker and a crash of PostgreSQL",
  { timeout: 500_000 },
  async () => {
    const { server, url, workers, replicas, calls, held, heldBy, rule } = await startCluster();
    const accept = (count) => times(count, async (index) => (await replicas[index % 2].start("work")).id);
    const statusOf = async (id) => (await replicas[0].getRun(id)).status;
    const redone = (cutOff) =>
      cutOff.map(({ run, worker }) =>
        calls.find((call) => call.run === run && call.step === "second" && call.worker !== worker),
      );

    // Two workers are caught with every slot in the middle of a step.
    rule.holds = ({ worker, step }) => step === "second" && worker !== "c";
    const ids = await accept(RUNS / 2);
    await eventually(() => held.size).toBe(2 * SLOTS);
    const [ofKilled, ofFrozen] = [heldBy("a"), heldBy("b")];
    const activeJobs = "SELECT FROM stepgate_queue.job WHERE state = 'active' AND name = ANY ($1)";
    const caught = [...ofKilled, ...ofFrozen].map(({ run }) => run);
    expect(await sql(url, activeJobs, [caught])).toHaveLength(2 * SLOTS);
    const jobs = await sql(url, "SELECT substr(owner, 5) AS id FROM pipeline_runs WHERE id = ANY ($1)", [caught]);
    workers.a.child.kill("SIGKILL");
    workers.b.child.kill("SIGSTOP");
    const killedAt = Date.now();
    rule.holds = () => false;
    await eventually(() => redone([...ofKilled, ...ofFrozen]).every(Boolean)).toBe(true);
    console.info(`Takeover after kill -9: ${(Math.max(...redone(ofKilled).map(({ at }) => at)) - killedAt) / 1000} s`);
    // It was BullMQ's stalled check that found each of them.
    const stalled = await sql(url, "SELECT data->>'jobId' AS id FROM stepgate_queue.event WHERE event = 'stalled'");
    expect(stalled).toEqual(expect.arrayContaining(jobs));
    for (const { run } of ofFrozen) await eventually(() => statusOf(run)).toBe("completed");

    // The frozen worker wakes to find its replies waiting. Once it takes new runs, it has dealt with them.
    const stored = () =>
      sql(
        url,
        "SELECT * FROM pipeline_runs run JOIN pipeline_steps ON run_id = id WHERE id = ANY ($1) ORDER BY id, name",
        [ofFrozen.map(({ run }) => run)],
      );
    const before = await stored();
    for (const { answer } of ofFrozen) answer();
    workers.b.child.kill("SIGCONT");
    rule.holds = ({ step }) => step === "second";
    ids.push(...(await accept(RUNS / 4)));
    await eventually(() => heldBy("b").filter((call) => !ofFrozen.includes(call)).length).toBe(SLOTS);
    expect(await stored()).toEqual(before);

    // The server goes down with commits on their way, and more runs are offered while it is away.
    rule.holds = () => false;
    for (const { answer } of held) answer();
    const [seen, accepting] = [calls.length, accept(RUNS / 8)];
    await expect.poll(() => calls.length, { timeout: 150_000, interval: 1 }).toBeGreaterThan(seen + 20);
    await server.crash();
    const offered = accept(RUNS / 8);
    await server.start();
    ids.push(...(await accepting), ...(await offered));

    await eventually(() => replicas[0].workload()).toEqual({
      queued: 0,
      running: 0,
      waiting: 0,
      interrupted: 0,
      open_waits: {},
      open_approvals: 0,
    });
    expect((await replicas[1].listRuns({ status: "completed", limit: 2 * RUNS })).map(({ id }) => id).sort()).toEqual(
      ids.sort(),
    );
    const cutOff = [...ofKilled, ...ofFrozen].map(({ run }) => `${run} second`);
    expect(calls.map(({ run, step }) => `${run} ${step}`).sort()).toEqual(
      [...ids.flatMap((id) => [`${id} first`, `${id} second`]), ...cutOff].sort(),
    );
    expect(ids).toHaveLength(RUNS);
    for (const { child } of [workers.b, workers.c]) child.kill("SIGTERM");
    expect([(await workers.b.ended).code, (await workers.c.ended).code]).toEqual([0, 0]);
  },
);

test.skipIf(!INITDB || !PGBOUNCER)(
  "through PgBouncer, replicas share duplicates, approvals, cancels, children and schedules",
  { timeout: 500_000 },
  async () => {
    const { replicas, calls, held, heldBy } = await startCluster({ schedules: true, pooled: true });
    const [one, other] = replicas;
    const stepsOf = (id) => calls.filter(({ run }) => run === id).map(({ step }) => step);

    const duplicates = await times(30, (index) => replicas[index % 2].start("work", { idempotency_key: "same" }));
    expect([
      new Set(duplicates.map(({ id }) => id)).size,
      duplicates.filter(({ duplicate }) => !duplicate).length,
    ]).toEqual([1, 1]);
    await other.waitForRun(duplicates[0].id);
    expect(stepsOf(duplicates[0].id)).toEqual(["first", "second"]);

    const asking = await one.start("ask");
    await one.waitForRun(asking.id, { until: "waiting" });
    const [{ token }] = await other.listWaits({ run_id: asking.id });
    await other.signal(token, { value: { decision: "approve" }, via: "test" });
    expect([(await one.waitForRun(asking.id)).status, stepsOf(asking.id)]).toEqual(["completed", ["approved"]]);

    // No one worker has the slots for all the children. The cancel hangs up their calls.
    const parent = await one.start("parent");
    await eventually(() => ["a", "b", "c"].map((name) => heldBy(name).length)).toEqual([SLOTS, SLOTS, SLOTS]);
    await other.cancel(parent.id);
    await eventually(() => held.size).toBe(0);
    const children = await one.listRuns({ parent_run_id: parent.id });
    expect(children.map(({ status }) => status)).toEqual(Array(3 * SLOTS).fill("cancelled"));

    await eventually(
      async () => (await one.listRuns({ pipeline: "tick", status: "completed" })).length,
    ).toBeGreaterThan(2);
    const ticks = await Promise.all((await one.listRuns({ pipeline: "tick" })).map(({ id }) => one.getRun(id)));
    expect(new Set(ticks.map((run) => run.normalised_context.metadata.scheduled_at)).size).toBe(ticks.length);
    expect(calls.filter(({ step }) => step === "after")).toEqual([]);
  },
);
