import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { startHttpServer } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "../backends.js";
import { dyingJournal, strideOn } from "./dying-journal.js";
import { expectNoRepeats, readFinished } from "./scenario.js";

/** What happens once the run asks, and the steps that must then have acted. */
const STORIES = {
  "is held by a pause, and then heals": {
    status: "completed",
    pauses: true,
    acted: ["restart", "verify", "unlock", "report"],
  },
  "never heals": { status: "escalated", acted: ["restart", "verify", "roll_back", "unlock", "report"] },
  "is over its limit": { status: "escalated", isUsedUp: true, acted: ["unlock", "report"] },
  "is cancelled": { status: "cancelled", acted: ["unlock", "report", "notification"] },
};

function engineOptions(url, story) {
  const call = (name, rest) => ({ name, executor: "webhook", executor_config: { url, parse_json: true }, ...rest });
  const poll = { until: 'steps.verify.state == "up"', every_seconds: 0.001, for_seconds: story.pauses ? 600 : 0.001 };
  const restart = call("restart", { guards: ["restarts"] });
  const pipeline = (name, rest) => ({ name, stage: "production", durable: true, ...rest });
  const rate_limit = { key: "{{ labels.service }}", max: 1, window_seconds: 3600 };
  return {
    config: { guards: { restarts: { rate_limit } } },
    packageDirectories: [fileURLToPath(new URL("../..", import.meta.url))],
    pipelines: [
      pipeline("main", {
        concurrency_key: "{{ labels.service }}",
        steps: [{ name: "fix", executor: "pipeline", executor_config: { pipeline: "fix" } }],
        finally: [call("report")],
        notifications: { cancelled: { channel: "webhook", template: "{}", config: { url } } },
      }),
      pipeline("fix", {
        steps: [
          { name: "settle", executor: "wait", executor_config: { seconds: 0.001 } },
          { name: "go", executor: "wait", executor_config: { event: { match: { go: "{{ labels.service }}" } } } },
          restart,
          call("verify", { poll }),
        ],
        finally: [
          call("roll_back", { when: 'run_status != "completed" and steps.restart is started' }),
          call("unlock"),
        ],
      }),
      pipeline("other", { steps: [restart] }),
    ],
  };
}

/** Does whatever is due next, so that it can be begun again after a crash. `world` remembers what it was told. */
async function seeThrough(engine, id, story, world, service) {
  for (;;) {
    if ((await engine.waitForRun(id, { until: "waiting" })).completed_at !== null) return;
    if ((await engine.listWaits({ run_id: id })).some(({ kind }) => kind === "event")) {
      if (story.pauses) world.isPaused = Boolean(await engine.pause({ reason: "Incident" }));
      await (story.status === "cancelled" ? engine.cancel(id) : engine.submit({ labels: { go: service } }));
    } else {
      world.isPaused = false;
      await engine.unpause();
    }
  }
}

describe.each(BACKENDS)(
  "on $name, with the engine stopped at each journal write in turn",
  ({ name: backendName, createDatabase }) => {
    const stride = strideOn(backendName, 7);
    test.each(Object.keys(STORIES))("a remediation that %s cleans up once", { timeout: 400_000 }, async (name) => {
      const [story, database] = [STORIES[name], await createDatabase()];
      const world = { counts: new Map(), order: [], duringPause: [], isPaused: false };
      const { url } = await startHttpServer(({ headers: { "idempotency-key": key } }, response) => {
        world.counts.set(key, (world.counts.get(key) ?? 0) + 1);
        world.order.push(key.split(":")[1]);
        if (world.isPaused) world.duringPause.push(key);
        response.end(JSON.stringify({ state: story.pauses && key.endsWith("try-2") ? "up" : "down" }));
      });
      const options = engineOptions(url, story);
      const open = async () => createEngine({ ...options, backend: { ...(await database.open()), pollMs: 10 } });
      // The stories begin alike, so each samples other points.
      let [writes, engine] = [Object.keys(STORIES).indexOf(name) % stride, await open()];
      for (let hasSurvived = false; !hasSurvived; writes += stride) {
        const where = `after ${writes} writes`;
        const labels = { service: `service-${writes}` };
        if (story.isUsedUp) await engine.run("other", { labels });
        await engine.close();
        world.order = [];
        const backend = await database.open();
        const { journal, died } = dyingJournal(backend.journal, writes);
        let [doomed, id] = [];
        const living = (async () => {
          doomed = await createEngine({ ...options, backend: { ...backend, journal, pollMs: 10 } });
          ({ id } = await doomed.start("main", { labels }));
          await seeThrough(doomed, id, story, world, labels.service);
        })();
        hasSurvived = await Promise.race([living.then(() => true), died.then(() => false)]);

        const finished = await readFinished(backend.journal, world);
        await backend.dispatcher.close();
        await backend.journal.close();
        void doomed?.close({ graceSeconds: 0 }).catch(() => {});
        engine = await open();
        if (!id) continue;
        await seeThrough(engine, id, story, world, labels.service);
        expectNoRepeats(finished, world, where);
        const { status, cleanup } = await engine.getRun(id);
        // A notification goes out whenever the cleanup first waits.
        const acted = [...new Set(world.order)].sort(
          (a, b) => Number(a === "notification") - Number(b === "notification"),
        );
        expect({ status, cleanup, acted, duringPause: world.duringPause }, where).toEqual({
          status: story.status,
          cleanup: "completed",
          acted: story.acted,
          duringPause: [],
        });
        if (story.acted.includes("restart"))
          expect((await engine.run("other", { labels })).status, where).toBe("escalated");
      }
      await engine.close();
      console.info(`${name}: ${Math.floor(writes / stride)} crash points`);
      expect(writes).toBeGreaterThan(20);
    });
  },
);
