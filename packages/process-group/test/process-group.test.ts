import { execFileSync } from "node:child_process";
import { text } from "node:stream/consumers";
import { findProgram, isAlive, tempDirectory } from "@stepgate/test-support";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { shellQuote, startProcessGroup } from "../src/index.js";

async function run(command, input = "") {
  const group = await startProcessGroup(["/bin/sh", "-c", command], { env: { PATH: process.env.PATH } });
  group.stdin.end(input);
  const [stdout, stderr, code] = await Promise.all([text(group.stdout), text(group.stderr), group.exited]);
  return { stdout, stderr, code };
}

test("passes input, both outputs and the exit code, also through /dev/stdout and /dev/stderr", async () => {
  expect(await run("cat > /dev/stdout; echo oops > /dev/stderr; exit 3", "in")).toEqual({
    stdout: "in",
    stderr: "oops\n",
    code: 3,
  });
});

test("a signal shows as 128 plus its number, with no words from the supervisor", async () => {
  expect(await run("kill -TERM $$")).toEqual({ stdout: "", stderr: "", code: 143 });
});

test("a program that signals its own group keeps its exit code", async () => {
  expect((await run("trap '' TERM; kill 0; exit 7")).code).toBe(7);
});

test("children die with the program", async () => {
  const { stdout } = await run("sleep 100 & echo $!");
  await expect.poll(() => isAlive(Number(stdout)), { timeout: 20_000 }).toBe(false);
});

test("output that is read late is whole", async () => {
  const group = await startProcessGroup(["/bin/sh", "-c", "head -c 50000 /dev/zero"], { env: {} });
  await group.exited;
  expect(await text(group.stdout)).toHaveLength(50_000);
});

const setsid = process.platform === "linux" && findProgram("setsid", "apt-get install util-linux");
test.skipIf(!setsid)("a child that leaves the group does not hold up the output", async () => {
  const fifo = `${tempDirectory()}/pid`;
  const { stdout } = await run(`mkfifo ${fifo}; setsid sh -c 'echo $$ > ${fifo}; exec sleep 100' & cat ${fifo}`);
  onTestFinished(() => void process.kill(Number(stdout), "SIGKILL"));
  expect(isAlive(Number(stdout))).toBe(true);
});

test("a missing folder is an error", async () => {
  await expect(startProcessGroup(["true"], { env: {}, cwd: "/no/such/folder" })).rejects.toThrow(/ENOENT/);
});

test("any text survives quoting", () => {
  const words = fc
    .sample(fc.oneof(fc.string(), fc.string({ unit: "binary" })), { seed: 1, numRuns: 500 })
    .filter((word) => !word.includes("\0"));
  const printed = execFileSync("/bin/sh", { input: `printf '%s\\0' ${words.map(shellQuote).join(" ")}` });
  expect(printed.toString().split("\0").slice(0, -1)).toEqual(words);
});
