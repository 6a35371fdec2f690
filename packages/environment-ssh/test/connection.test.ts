import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { checkEnvironment } from "@stepgate/environments/testing";
import { findSshd, isAlive, tempDirectory } from "@stepgate/test-support";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, server, tryLogin } from "./helpers.js";

const SLEEP = "sleep 100 & echo $! > new; mv new pid; wait";

async function childOn({ home }) {
  await expect.poll(() => existsSync(join(home, "pid")), { timeout: 30_000 }).toBe(true);
  return Number(readFileSync(join(home, "pid"), "utf8"));
}
const expectGone = (pid) => expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false);

describe.skipIf(!findSshd())("against OpenSSH", () => {
  test("passes the conformance suite, 50 calls at once included, over one connection", async () => {
    const sshd = await server();
    await checkEnvironment(await (await connect(sshd)).catalog.open("box"), tempDirectory());
    expect(sshd.connections()).toBe(1);
  });

  test("a dropped connection fails the running command and kills it, and the next call reconnects", async () => {
    const sshd = await server();
    const { workspace, bash } = await connect(sshd);
    const list = async () => (await workspace.call("glob", { pattern: "p*" })).text;
    await list();
    const running = bash(SLEEP);
    const pid = await childOn(sshd);
    sshd.dropConnections();
    expect(await running).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/connection to box .* was lost/),
    });
    expect(await list()).toBe("pid");
    // These calls start before the drop has been noticed.
    for (let drop = 0; drop < 5; drop++) {
      sshd.dropConnections();
      expect(await Promise.all([list(), bash("printf again")])).toMatchObject(["pid", { output: "again" }]);
    }
    await expectGone(pid);
  });

  test("a timeout leaves no remote process", async () => {
    const sshd = await server();
    const { bash } = await connect(sshd);
    await bash("true");
    expect((await bash(SLEEP, { timeout_seconds: 3 })).status).toBe("timed_out");
    await expectGone(await childOn(sshd));
  });

  test("with every session taken, a command can still be stopped and another started", async () => {
    const sshd = await server({ config: ["MaxSessions 1"] });
    const { workspace, bash } = await connect(sshd);
    const { command_id } = await bash(SLEEP, { wait_seconds: 0 });
    const pid = await childOn(sshd);
    expect((await workspace.call("stop_command", { command_id })).data.status).toBe("stopped");
    await expectGone(pid);
    await Promise.all([1, 2].map(() => bash("sleep 100", { wait_seconds: 0.2 })));
    expect((await bash("printf next")).output).toBe("next");
  });

  test("a raw stream has none of a start-up file's output, and its variables are in no process's arguments", async () => {
    const sshd = await server();
    writeFileSync(join(sshd.home, ".bashrc"), "echo Welcome");
    const { workspace } = await connect(sshd);
    const secret = `secret-${Math.random()}`;
    const program = await workspace.spawn(["sh", "-c", 'echo "$KEY"; ps -Aww -o args > list'], {
      env: { KEY: secret },
    });
    expect(await text(program.stdout)).toBe(`${secret}\n`);
    expect(readFileSync(join(sshd.home, "list"), "utf8")).not.toContain(secret);
  });

  test.runIf(process.platform === "linux")(
    "a daemon that keeps the output open does not hold up the result",
    async () => {
      const sshd = await server();
      const { bash } = await connect(sshd);
      const result = await bash(
        "setsid sh -c 'echo $$ > new; mv new pid; exec sleep 100' & until [ -e pid ]; do sleep 0.05; done; echo up",
      );
      const pid = await childOn(sshd);
      onTestFinished(() => void process.kill(pid));
      expect(result).toMatchObject({ status: "exited", output: "up\n" });
    },
  );

  test("output that is read late is whole", async () => {
    const { workspace } = await connect(await server());
    const program = await workspace.spawn(["head", "-c", "500000", "/dev/zero"]);
    await once(program.stdout, "readable");
    await program.exited;
    expect(await text(program.stdout)).toHaveLength(500_000);
  });

  test("says what a server lacks", async () => {
    const sshd = await server({ config: ["Subsystem other /bin/true", "ForceCommand echo This account is locked"] });
    expect(await tryLogin(sshd)).toMatch(/did not start the command.*This account is locked/s);
    expect((await (await connect(sshd)).workspace.call("glob", { pattern: "*" })).text).toMatch(/SFTP did not start/);
  });

  test("an idle connection lets the process exit", async () => {
    const environmentsDirectory = tempDirectory({ "box.yaml": (await server()).environmentFile("box") });
    const program = `import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
      import { environmentKinds as kinds } from "@stepgate/environment-ssh";
      const catalog = new EnvironmentCatalog({ kinds, environmentsDirectory: process.argv[1] });
      const workspace = await Workspace.open(catalog, { environment: "box" });
      await workspace.call("bash", { command: "touch made", wait_seconds: 50 });
      console.log((await workspace.call("glob", { pattern: "m*" })).text);`;
    const args = ["--input-type=module", "-e", program, environmentsDirectory];
    const options = { cwd: join(import.meta.dirname, ".."), timeout: 50_000 };
    expect((await promisify(execFile)(process.execPath, args, options)).stdout).toBe("made\n");
  });
});
