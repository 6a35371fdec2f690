import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { isAlive, startHttpServer, tempDirectory } from "@stepgate/test-support";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { BACKENDS } from "../backends.js";
import { strideOn } from "./dying-journal.js";
import { engineOptions, expectNoRepeats, expectStoryEnded, readFinished, STORIES, startWorld } from "./scenario.js";

const eventually = (read) => expect.poll(read, { timeout: 120_000, interval: 50 });

async function spawnEngine(options, starts, accepted = new Map()) {
  const script = fileURLToPath(new URL("../fixtures/long-lived-engine.mjs", import.meta.url));
  const child = spawn(process.execPath, [script, JSON.stringify({ options, starts })], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout).on(
    "line",
    (line) => line !== "ready" && accepted.set(line.slice(0, 36), line.slice(37)),
  );
  await once(lines, "line");
  return () => child.kill("SIGKILL") && once(child, "close");
}

const eventFor = (name) => ({ summary: name, data: { answers: STORIES[name].answers } });

describe.each(BACKENDS)("on $name, after kill -9", ({ name: backendName, createDatabase }) => {
  // On PostgreSQL each kill waits for a takeover.
  const KILLS = 20 / strideOn(backendName, 2);
  async function reader(options) {
    const engine = await createEngine({ ...options, runs: "own" });
    onTestFinished(() => engine.close());
    return engine;
  }

  test(`at ${KILLS} seeded moments, no accepted run is lost or stuck, and nothing finished is repeated`, {
    timeout: 400_000,
  }, async () => {
    const delays = fc.sample(fc.integer({ min: 0, max: 40 }), { seed: 4, numRuns: 1000 });
    const [world, database] = [await startWorld(() => delays[world.requests.length % 1000]), await createDatabase()];
    const options = engineOptions(world.url, database.url, true);
    const { journal, dispatcher } = await database.open();
    onTestFinished(() => dispatcher.close().then(() => journal.close()));
    const [accepted, snapshots] = [new Map(), []];

    // Each kill comes a seeded time after a seeded number of side effects, so that it hits work on a machine of any speed.
    for (const [effects, delayMs] of fc.sample(
      fc.tuple(fc.constantFrom(...Array(9).keys()), fc.integer({ min: 0, max: 30 })),
      { seed: 9, numRuns: KILLS },
    )) {
      const target = world.requests.length + effects * 3;
      const kill = await spawnEngine(options, Object.keys(STORIES).map(eventFor), accepted);
      await expect.poll(() => world.requests.length, { timeout: 120_000, interval: 1 }).toBeGreaterThanOrEqual(target);
      await sleep(delayMs);
      await kill();
      snapshots.push(await readFinished(journal, world));
    }

    await spawnEngine(options, []);
    const engine = await reader(options);
    for (const [id, name] of accepted) {
      await engine.waitForRun(id);
      // The reader does not wait for a notification whose sender was killed and has no successor yet.
      await eventually(async () => (await engine.getRun(id)).notifications).not.toMatchObject([{ status: "pending" }]);
      await expectStoryEnded(engine, world, id, STORIES[name], `${id}, ${name}`);
    }
    await eventually(() => engine.workload()).toEqual({
      queued: 0,
      running: 0,
      waiting: 0,
      interrupted: 0,
      open_waits: {},
      open_approvals: 0,
    });
    for (const [index, finished] of snapshots.entries()) expectNoRepeats(finished, world, `kill ${index}`);
    expect(accepted.size).toBeGreaterThan(KILLS);
    // Steps that were cut off did run again, so the kills hit work in progress.
    expect([...world.counts].some(([key, count]) => count > 1 && !key.endsWith(":flaky"))).toBe(true);
  });

  test("during the notification of a rejection, the run stays aborted and the notification is sent on recovery", async () => {
    let stall = true;
    const server = await startHttpServer(
      ({ url }, response) => (stall && url === "/notification") || response.end("{}"),
    );
    const options = engineOptions(server.url, (await createDatabase()).url, true);
    const accepted = new Map();
    const kill = await spawnEngine(options, [eventFor("rejected")], accepted);
    await eventually(() => server.requests.at(-1)?.url).toBe("/notification");
    await kill();
    stall = false;
    const before = server.requests.length;
    await spawnEngine(options, []);
    const engine = await reader(options);
    const [id] = accepted.keys();
    await eventually(async () => (await engine.getRun(id)).notifications[0].status).toBe("sent");
    expect([(await engine.getRun(id)).status, server.requests.slice(before).map(({ url }) => url)]).toEqual([
      "aborted",
      ["/notification"],
    ]);
  });

  test("a script and its children die with the engine, and the run is interrupted", async () => {
    const script = '#!/bin/sh\nsleep 600 &\necho $! > "$1.tmp" && mv "$1.tmp" "$1"\nwait\n';
    const directory = tempDirectory({ "hold.sh": script });
    const pidFile = join(directory, "pid");
    const allowed = [{ name: "hold", path: "hold.sh", sha256: createHash("sha256").update(script).digest("hex") }];
    const base = engineOptions("http://127.0.0.1:9", (await createDatabase()).url, false);
    const options = {
      ...base,
      config: {
        database: base.config.database,
        security: { shell_steps: { enabled: true, scripts_dir: directory, allowed } },
      },
      pipelines: [
        {
          name: "main",
          steps: [
            {
              name: "hold",
              executor: "shell",
              executor_config: { script: "hold", args: [pidFile], timeout_seconds: 600 },
            },
          ],
        },
      ],
    };
    const accepted = new Map();
    const kill = await spawnEngine(options, [{ summary: "hold" }], accepted);
    await eventually(() => existsSync(pidFile)).toBe(true);
    await kill();
    await eventually(() => isAlive(Number(readFileSync(pidFile, "utf8")))).toBe(false);
    await spawnEngine(options, []);
    expect((await (await reader(options)).waitForRun([...accepted.keys()][0])).status).toBe("interrupted");
  });
});
