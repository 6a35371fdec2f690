import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Environment, RunningCommand } from "../contract.js";
import { AWKWARD_NAME, type Check, run } from "./check.js";

const PATIENCE_MS = 30_000;

export const COMMAND_CHECKS: Readonly<Record<string, Check>> = {
  async "a command gives its output, errors and exit code"(environment, cwd) {
    const command =
      "[[ a == a ]] && echo 'é😀\n  out'; echo err > /dev/stderr; echo no > /dev/null; cat /dev/null; exit 3";
    assert.deepEqual(await run(environment, { command, cwd }), { code: 3, stdout: "é😀\n  out\n", stderr: "err\n" });
  },

  async "a command gets its input and variables, and shares the files"(environment, cwd) {
    await run(
      environment,
      { command: 'cat > file; printf %s "$GIVEN" >> file', cwd, env: { GIVEN: AWKWARD_NAME } },
      "é ",
    );
    assert.equal(String(await environment.readFile(`${cwd}/file`)), `é ${AWKWARD_NAME}`);
  },

  async "nothing carries over from one command to the next"(environment, cwd) {
    await run(environment, { command: "export LEFT=over; cd /", cwd });
    assert.equal((await run(environment, { command: 'echo "$LEFT"; ls', cwd })).stdout, "\n");
  },

  async "long output arrives whole"(environment, cwd) {
    await environment.writeFile(`${cwd}/long`, Buffer.alloc(3_000_000, "line\n"));
    assert.equal((await run(environment, { command: "cat long", cwd })).stdout.length, 3_000_000);
  },

  async "a missing directory or an aborted signal stops a start"(environment, cwd) {
    await assert.rejects(environment.start({ command: "true", cwd: `${cwd}/missing` }));
    await assert.rejects(environment.start({ command: "true", cwd, signal: AbortSignal.abort() }));
  },

  async "a killed command ends with code 137, and its files stay"(environment, cwd) {
    const command = await environment.start({ command: "echo > began; sleep 100", cwd });
    command.stdin.end();
    command.stdout.resume();
    command.stderr.resume();
    await until(async () => (await environment.stat(`${cwd}/began`)) !== undefined, "the command to begin");
    command.kill();
    assert.equal(await command.exited, 137);
    command.kill();
    assert.equal((await run(environment, { command: "ls", cwd })).stdout, "began\n");
  },

  async "50 calls at once succeed"(environment, cwd) {
    const names = Array.from({ length: 50 }, (_, index) => `n${index}`);
    const echo = async (name: string): Promise<string> => {
      await environment.writeFile(`${cwd}/shared/${name}`, Buffer.from(name));
      return (await run(environment, { command: `cat shared/${name}`, cwd })).stdout;
    };
    assert.deepEqual(await Promise.all(names.map(echo)), names);
  },
};

/** For environments that are not sandboxes. */
export const PROCESS_CHECKS: Readonly<Record<string, Check>> = {
  async "input and output stream while the command runs"(environment, cwd) {
    const command = await environment.start({ command: "cat", cwd });
    const seen = watch(command);
    command.stdin.write("ping\n");
    await seen(/^ping\n$/);
    command.stdin.end();
    assert.equal(await command.exited, 0);
  },

  async "what a command started dies when it exits"(environment, cwd) {
    const { stdout } = await run(environment, { command: "sleep 100 & echo $!", cwd });
    await untilGone(environment, cwd, stdout.trim());
  },

  async "what a command started dies when it is killed"(environment, cwd) {
    const command = await environment.start({ command: "sleep 100 & echo $!; wait", cwd });
    const pid = await watch(command)(/(\d+)\n/);
    command.kill();
    await command.exited;
    await untilGone(environment, cwd, pid);
  },

  async "a terminal takes typing and Ctrl-C"(environment, cwd) {
    const script =
      "trap 'exit 5' INT; [ -t 0 ] && read -p 'name? ' name; echo \"hello $name\"; while :; do sleep 0.1; done";
    const command = await environment.start({ command: script, cwd, terminal: true });
    const seen = watch(command);
    await seen(/name\? /);
    command.stdin.write("you\n");
    await seen(/hello you/);
    command.stdin.write("\x03");
    assert.equal(await command.exited, 5);
  },

  async "a terminal's last output is not lost"(environment, cwd) {
    const command = await environment.start({ command: "seq 5000", cwd, terminal: true });
    await watch(command)(/^1\r\n.*\n5000\r\n$/s);
    assert.equal(await command.exited, 0);
  },

  async "a terminal's jobs die when it is killed"(environment, cwd) {
    const script = "set -m; (trap '' HUP; exec sleep 100) & echo \"job $!.\"; wait";
    const command = await environment.start({ command: script, cwd, terminal: true });
    const pid = await watch(command)(/job (\d+)\./);
    command.kill();
    assert.equal(await command.exited, 137);
    // Finding jobs in other process groups needs /proc.
    if (await environment.stat("/proc/self")) await untilGone(environment, cwd, pid);
    else await run(environment, { command: `kill -9 ${pid}`, cwd });
  },
};

/** Gives a way to wait for output, which resolves with the pattern's first group. */
function watch({ stdout, stderr }: RunningCommand): (pattern: RegExp) => Promise<string> {
  let output = "";
  stderr.resume();
  stdout.on("data", (chunk: Buffer) => {
    output += chunk;
  });
  return async (pattern) => {
    await until(async () => pattern.test(output), `output that matches ${pattern}`);
    return pattern.exec(output)?.[1] ?? "";
  };
}

function untilGone(environment: Environment, cwd: string, pid: string): Promise<void> {
  assert.match(pid, /^\d+$/);
  const command = `kill -0 ${pid} && ! grep -q ') Z ' /proc/${pid}/stat`;
  return until(async () => (await run(environment, { command, cwd })).code !== 0, "the child process to die");
}

async function until(holds: () => Promise<boolean>, what: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `waited in vain for ${what}`);
    await setTimeout(20);
  }
}
