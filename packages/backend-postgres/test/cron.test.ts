import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { INITDB, postgres } from "@stepgate/test-support/harness/postgres";
import { DelayedError, Queue, Worker } from "bullmq";
import { describe, expect, onTestFinished, test } from "vitest";
import { Connections } from "../src/connections.js";
import { queueBackend, queueConnection } from "../src/queue-backend.js";

const PATIENCE = { timeout: 40_000, interval: 25 };

// Why schedules are timers in each process. BullMQ gives a slot to one replica of its own choosing, and that replica
// cannot tell whether another has the schedule, or was running at the slot. These assert the wrong results, so they
// fail if BullMQ ever gives better ones.
describe.skipIf(!INITDB)("with BullMQ's job schedulers", () => {
  const PERIOD = 500;
  const nextSlot = (after) => (Math.floor(after / PERIOD) + 1) * PERIOD;

  async function openCron() {
    const connections = await Connections.open(await (await postgres()).createDatabase());
    const options = { connection: queueConnection(connections, 1), settings: { repeatStrategy: nextSlot } };
    const queue = new Queue("cron", options, queueBackend(connections));
    onTestFinished(() => queue.close());
    await queue.waitUntilReady();
    return {
      schedule: async () => (await queue.upsertJobScheduler("report", { pattern: "any" })).opts.prevMillis,
      replica(take) {
        const run = (job, token) => take(job.opts.prevMillis, job, token);
        const worker = new Worker("cron", run, options, queueBackend(connections));
        onTestFinished(() => worker.close());
        return worker;
      },
    };
  }

  test("a replica with other files uses up a slot, even if it hands the job back until the next slot", async () => {
    const { schedule, replica } = await openCron();
    const started = [];
    const holder = replica(async (slot) => void started.push(slot));
    // As one that is slower to reconnect. Without this it loses only some slots, by chance.
    await holder.pause();
    const slot = await schedule();
    const other = replica(async (slot, job, token) => {
      if (Date.now() + 100 >= nextSlot(slot)) return;
      await job.moveToDelayed(Date.now() + 100, token);
      throw new DelayedError();
    });
    await new Promise((resolve) => other.once("completed", resolve));
    await other.close();
    await holder.resume();
    await expect.poll(() => started, PATIENCE).not.toEqual([]);
    expect(started).not.toContain(slot);
  });

  test("a slot that passed while no replica was running is made up for", async () => {
    const { schedule, replica } = await openCron();
    const slot = await schedule();
    await sleep(slot + 50 - Date.now());
    expect(await new Promise((resolve) => replica(async (slot) => resolve(slot)))).toBe(slot);
  });

  test("a replica that registers its schedules as it starts deletes a slot that another has yet to take", async () => {
    const { schedule, replica } = await openCron();
    const started = [];
    const running = replica(async (slot) => void started.push(slot));
    await running.pause();
    const slot = await schedule();
    await sleep(slot + 50 - Date.now());
    await schedule();
    await running.resume();
    await expect.poll(() => started, PATIENCE).not.toEqual([]);
    expect(started).not.toContain(slot);
  });
});

class NoOp extends BaseExecutor {
  name = "no-op";
  configSchema = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } };
  execute = async () => ({ confidence: 1, summary: "done" });
}

test.skipIf(!INITDB)(
  "a slot in an outage starts one run, beside a replica with other files and a new one",
  async () => {
    const server = await postgres();
    const url = await server.createDatabase();
    async function replica(pipelines) {
      const engine = await createEngine({
        config: { database: { url }, pipeline_config_dir: join(tempDirectory(), "pipelines") },
        packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
        executors: [new NoOp()],
        pipelines,
      });
      onTestFinished(() => engine.close());
      await engine.startSchedules();
      return engine;
    }
    const hourlyFrom = (name, slot) => ({
      name,
      schedule: { cron: `${slot.getUTCSeconds()} ${slot.getUTCMinutes()} * * * *` },
      steps: [{ name: "a", executor: "no-op" }],
    });

    const [other, holder] = [await replica([]), await replica([])];
    const slot = new Date(Math.ceil(Date.now() / 1000) * 1000 + 2000);
    const report = hourlyFrom("report", slot);
    // Only this replica gets the file, as after a SIGHUP.
    writeFiles(holder.settings.pipeline_config_dir, { "report.yaml": JSON.stringify(report) });
    await holder.reload();
    await server.crash();
    await sleep(slot - Date.now() + 50);
    await server.start();
    await replica([report, hourlyFrom("missed", slot)]);

    await expect.poll(() => other.listRuns({ status: "completed" }), PATIENCE).not.toEqual([]);
    expect(await other.listRuns()).toMatchObject([
      { pipeline_name: "report", normalised_context: { metadata: { scheduled_at: slot.toISOString() } } },
    ]);
  },
);
