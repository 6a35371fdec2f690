import { execFileSync } from "node:child_process";
import { findProgram } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { PATIENCE, project } from "./harness.js";

const PRLIMIT = process.platform === "linux" ? findProgram("prlimit", "apt-get install util-linux") : undefined;

test.skipIf(!PRLIMIT).each(["serve --port 0", "worker --metrics-port 0"])(
  "stepgate %s is unhealthy while its database cannot be written, and SIGTERM still ends it",
  async (line) => {
    const { child, seen, shows, done } = project().start(`${line} --json`);
    await shows('"url"');
    const limitFiles = (bytes) => execFileSync(PRLIMIT, [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
    const health = async () => {
      const reply = await fetch(`${JSON.parse(seen.stdout).url}/health`);
      return [reply.status, await reply.json()];
    };
    const [healthy, unhealthy] = [
      [200, { status: "ok" }],
      [503, { detail: "Runs cannot be stored or delivered. The log has the cause." }],
    ];
    limitFiles(0);
    expect(await health()).toEqual(unhealthy);
    await shows("The health check failed: ");
    limitFiles("unlimited");
    await expect.poll(health, PATIENCE).toEqual(healthy);

    limitFiles(0);
    child.kill("SIGTERM");
    expect((await done).code).toBe(0);
  },
);
