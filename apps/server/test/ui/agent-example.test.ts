import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findSshd, startSshd, tempDirectory } from "@stepgate/test-support";
import { KEY, startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { expect, onTestFinished, test } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";

const EXAMPLE = fileURLToPath(new URL("../../../../examples/agent-approval", import.meta.url));
const BIN = fileURLToPath(new URL("../../../cli/bin/stepgate.js", import.meta.url));
const PATIENCE = { timeout: 60_000, interval: 50 };
const ALERT_TOKEN = "alerts-0123456789abcdef0123";
const ANA_TOKEN = "ana-0123456789abcdef0123";

const bash = (command) => ["bash", { command }];

test.skipIf(!chromiumProgram || !findSshd())(
  "the example's agent reads freely, asks before a restart, and goes on after kill -9 and a click",
  async () => {
    const host = tempDirectory({
      "checkout.log": "the pool is exhausted\n",
      "calls.log": "",
      "bin/systemctl": '#!/bin/sh\necho "$*" >> calls.log\n',
    });
    chmodSync(join(host, "bin/systemctl"), 0o755);
    const calls = () => readFileSync(join(host, "calls.log"), "utf8").split("\n").filter(Boolean);
    const sshd = await startSshd({ config: [`SetEnv HOME=${host} PATH=${host}/bin:/usr/bin:/bin`] });
    onTestFinished(() => sshd.stop());
    const logged = (pattern) => sshd.log().match(pattern)?.length ?? 0;
    const model = await startModelServer([
      { calls: [bash("tail -n 20 checkout.log"), ["grep", { pattern: "pool" }], bash("systemctl status checkout")] },
      { text: "A restart will free the pool.", calls: [bash("systemctl restart checkout")] },
      verdict(),
    ]);

    const cwd = tempDirectory();
    cpSync(EXAMPLE, cwd, { recursive: true, filter: (path) => !path.endsWith(".stepgate") });
    writeFileSync(join(cwd, "environments/web-1.yaml"), sshd.environmentFile("web-1", host));
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      ANA_TOKEN,
      ALERT_TOKEN,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_URL: `${model.url}/v1`,
    };
    const stepgate = (...args) => {
      const child = spawn(process.execPath, [BIN, ...args], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
      onTestFinished(() => void child.kill("SIGKILL"));
      return child;
    };
    const serve = async () => {
      const child = stepgate("serve", "--port", "0");
      const [origin] = /http:\/\/[\d.:]+/.exec(String(await once(child.stdout, "data")));
      const headers = { authorization: `Bearer ${ANA_TOKEN}` };
      return { child, origin, get: async (path) => (await fetch(origin + path, { headers })).json() };
    };

    const first = await serve();
    const event = { ...JSON.parse(readFileSync(join(cwd, "event.json"), "utf8")), pipeline: "fix-service" };
    const headers = { authorization: `Bearer ${ALERT_TOKEN}`, "content-type": "application/json" };
    const posted = await fetch(`${first.origin}/webhook?source=generic`, {
      method: "POST",
      headers,
      body: JSON.stringify(event),
    });
    expect(posted.status, await posted.text()).toBe(202);
    await expect.poll(async () => (await first.get("/approvals")).approvals.length, PATIENCE).toBe(1);
    expect(model.seen[1].results[0]).toContain("the pool is exhausted");
    expect(calls()).toEqual(["status checkout"]);
    await expect
      .poll(() => logged(/Closing connection|Connection closed by|Disconnected from user/g), PATIENCE)
      .toBe(1);
    expect(logged(/Accepted publickey/g)).toBe(1);
    expect(String(spawnSync("pgrep", ["-P", String(first.child.pid)]).stdout)).toBe("");

    first.child.kill("SIGKILL");
    await once(first.child, "exit");
    const { origin, get } = await serve();
    const page = await openPage({ ui: `${origin}/ui`, origin });
    await page.goto(`${origin}/ui/approvals`);
    await page.getByLabel("Your token").fill(ANA_TOKEN);
    await press(page, "Sign in");
    await page.getByRole("link", { name: /asks to use bash/ }).click();
    for (const words of ["Environment: web-1", "systemctl restart checkout", "A restart will free the pool."])
      await shows(page.locator("main"), words);
    expect(calls()).toEqual(["status checkout"]);
    await press(page, "Approve");

    await expect.poll(async () => (await get("/runs")).runs[0].status, PATIENCE).toBe("completed");
    expect(calls()).toEqual(["status checkout", "restart checkout"]);
    expect(model.seen).toHaveLength(3);
  },
);
