import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findProgram } from "@stepgate/test-support";
import { describe, expect, onTestFinished, test } from "vitest";

const PGREP = findProgram("pgrep", "apt-get install procps");

const PROGRAM = `import { createInterface } from "node:readline";
  import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
  import { environmentKinds as kinds } from "@stepgate/environment-virtual";
  const workspace = await Workspace.open(new EnvironmentCatalog({ kinds }), { environment: "stepgate" });
  for await (const line of createInterface(process.stdin))
    console.log(JSON.stringify((await workspace.call(...JSON.parse(line))).data));`;

const stateOf = (pid) => spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();

/** A program with a sandbox, and the one shell process that it has started. */
async function startHost(env = {}) {
  const host = spawn(process.execPath, ["--input-type=module", "-e", PROGRAM], {
    cwd: join(import.meta.dirname, ".."),
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void host.kill("SIGKILL"));
  const replies = createInterface(host.stdout)[Symbol.asyncIterator]();
  const call = async (tool, input) => {
    host.stdin.write(`${JSON.stringify([tool, input])}\n`);
    return JSON.parse((await replies.next()).value);
  };
  const bash = (command, wait_seconds = 55) => call("bash", { command, wait_seconds });
  await bash("echo kept > f");
  const shell = Number(spawnSync(PGREP, ["-P", String(host.pid)], { encoding: "utf8" }).stdout);
  expect(shell).toBeGreaterThan(1);
  return { host, call, bash, shell };
}

describe.skipIf(!PGREP)("the sandbox's processes", () => {
  test("a shell that is killed while idle is replaced", async () => {
    const { bash, shell } = await startHost();
    process.kill(shell, "SIGKILL");
    await expect.poll(() => stateOf(shell), { timeout: 30_000 }).toBe("");
    expect((await bash("cat f")).output).toBe("kept\n");
  });

  test("a shell that is killed in mid-command ends that command only", async () => {
    const { call, bash, shell } = await startHost();
    const { command_id } = await bash("sleep 500", 1);
    process.kill(shell, "SIGKILL");
    await expect
      .poll(() => call("read_command_output", { command_id, cursor: 0 }), { timeout: 30_000 })
      .toMatchObject({ exit_code: 137, output: "bash: killed by SIGKILL\n" });
    expect((await bash("cat f")).output).toBe("kept\n");
  });

  test("a busy shell does not outlive a program that is killed", async () => {
    const { host, bash, shell } = await startHost();
    expect((await bash("sleep 500", 1)).status).toBe("running");
    host.kill("SIGKILL");
    await expect.poll(() => stateOf(shell), { timeout: 30_000 }).toMatch(/^(Z.*)?$/);
  });

  test("the program's own heap option does not lift the memory limit", async () => {
    const { bash } = await startHost({ NODE_OPTIONS: "--max-old-space-size=4096" });
    const hog =
      'BEGIN { s = sprintf("%9000d", 1); for (j = 0; j < 9; j++) s = s s; while (i < 150) a[i++] = toupper(s i) }';
    expect(await bash(`awk '${hog}'`)).toMatchObject({ exit_code: 137, output: expect.stringContaining("256 MB") });
  });
});
