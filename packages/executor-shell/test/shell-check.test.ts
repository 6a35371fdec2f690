import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runStep } from "@stepgate/core";
import { isAlive, tempDirectory } from "@stepgate/test-support";
import { afterEach, expect, test, vi } from "vitest";
import { ShellExecutor } from "../src/index.js";

afterEach(() => vi.unstubAllEnvs());

function setUp(sections = {}) {
  const directory = tempDirectory();
  const config = { "security.allow_shell_checks": true, ...sections };
  const type = ShellExecutor.fromConfig(config, { configDirectory: directory }).checks.shell;
  // A step of its own is the way to get a real context with no engine.
  const run = async (command, options = {}) => {
    let result: unknown;
    const execute = async ({ executor_config }, context) => {
      result = await type.run({ name: "check", config: executor_config, timeout_seconds: 30 }, context);
      return { confidence: 1, summary: "" };
    };
    await runStep(
      { name: "host", configSchema: type.configSchema, execute },
      { executor_config: { run: command } },
      options,
    );
    return result;
  };
  return { directory, type, run };
}

test("observes trimmed stdout, in the config's folder and with an empty stdin", async () => {
  const { run, directory } = setUp();
  expect(await run("cat; pwd; echo")).toMatchObject({ passed: true, observed: { result: directory, exit_code: 0 } });
});

test("a non-zero exit is conclusive", async () => {
  expect(await setUp().run("echo 5; echo broken >&2; exit 3")).toMatchObject({
    passed: false,
    conclusive: true,
    detail: "The command exited with code 3. stdout: 5 stderr: broken",
  });
});

test.each(["{{ v }}", "'{{ v }}'", '"{{ v }}"'])("a value stays literal in %s", async (word) => {
  const v = `a'b"c; echo $(echo no) \`echo no\` $HOME *\\n\nz`;
  expect((await setUp().run(`printf %s ${word}`, { variables: { v } })).observed.result).toBe(v);
});

test("is refused when loading and when running, unless it is allowed", async () => {
  const { type, run, directory } = setUp({ "security.allow_shell_checks": false });
  expect(type.operatorOnly).toBe(true);
  expect(type.describe({ config: { run: "true" } }).problems).toEqual([
    { severity: "error", path: ["run"], message: expect.stringContaining("security.allow_shell_checks") },
  ]);
  await expect(run("touch ran")).rejects.toThrow("security.allow_shell_checks");
  expect(existsSync(join(directory, "ran"))).toBe(false);
});

test("inherits the environment, without any variable that holds a token", async () => {
  const variables = {
    A: "admin-token-1",
    B: "Bearer admin-token-1",
    C: "team-suffix",
    D: "short",
    STEPGATE_TOKEN: "mine",
    E: "kept",
    F: "client-secret",
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const unset = {
    get token() {
      throw new Error("unset");
    },
  };
  const auth = {
    token: "admin-token-1",
    teams: [{ token: "db-team-suffix" }],
    users: [{ token: "short" }, unset],
    oidc: { client_secret: "client-secret" },
  };
  expect((await setUp({ auth }).run('echo "$A$B$C$D$F$STEPGATE_TOKEN${E}"')).observed.result).toBe("kept");
});

test("allowed_env narrows what it inherits", async () => {
  vi.stubEnv("LISTED", "yes");
  vi.stubEnv("OTHER", "no");
  const { observed } = await setUp({ "security.allowed_env": ["LISTED"] }).run('echo "$LISTED$OTHER $PATH"');
  expect(observed.result).toBe(`yes ${process.env.PATH}`);
});

test("masks inherited values in the record, even where it is cut, but not for expect", async () => {
  vi.stubEnv("API_KEY", "sk-0123456789abcdef");
  vi.stubEnv("REGION", "eu-central-1");
  const { detail, observed } = await setUp({ "security.public_env": ["REGION"] }).run(
    'printf "%0195d$API_KEY" 0; echo "$REGION $API_KEY" >&2',
  );
  expect(detail).toMatch(/0\*\*\* stderr: eu-central-1 \*\*\*$/);
  expect(observed.result).toMatch(/sk-0123456789abcdef$/);
});

test("an abort kills the command's children", async () => {
  const { run, directory } = setUp();
  const controller = new AbortController();
  const running = run("sleep 100 & echo $! > new; mv new pid; wait", { signal: controller.signal });
  await expect.poll(() => existsSync(join(directory, "pid")), { timeout: 30_000 }).toBe(true);
  const pid = Number(readFileSync(join(directory, "pid"), "utf8"));
  expect(isAlive(pid)).toBe(true);
  controller.abort();
  await expect(running).rejects.toThrow("cancelled");
  await expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false);
});

test("output beyond the limit is not judged", async () => {
  await expect(setUp().run("head -c 11000000 /dev/zero")).rejects.toThrow("limits.output_bytes");
});
