import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished } from "vitest";

export const BIN = fileURLToPath(new URL("../bin/stepgate.js", import.meta.url));
export const PATIENCE = { timeout: 40_000, interval: 25 };
/** Only util-linux's `script` has the options that these tests use. */
export const SCRIPT = process.platform === "linux" ? findProgram("script", "apt-get install bsdutils") : undefined;

export interface Launch {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
}

export function launch(program: string, args: string[], { cwd, env, input }: Launch) {
  const { STEPGATE_TOKEN, STEPGATE_URL, STEPGATE_DEBUG, NO_COLOR, ...inherited } = process.env;
  const child = spawn(program, args, { cwd, env: { ...inherited, TERM: "xterm", ...env } });
  const seen = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (seen.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (seen.stderr += text));
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  onTestFinished(() => void child.kill("SIGKILL"));
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.on("close", (code) => resolve({ code, ...seen })),
  );
  const shows = (text: string) => expect.poll(() => seen.stdout + seen.stderr, PATIENCE).toContain(text);
  return { child, seen, done, shows };
}

/** Runs a shell command line on a pseudo-terminal. */
export function onTerminal(line: string, options: Launch) {
  const env = { SHELL: "/bin/sh", ...options.env };
  const session = launch(SCRIPT as string, ["-qefc", line, "/dev/null"], { ...options, env });
  return { ...session, type: (keys: string) => session.child.stdin.write(keys) };
}

/** A folder with these files, in which the probe executor is installed. */
export function project(files: Record<string, string | Uint8Array> = {}) {
  const manifest = JSON.stringify({ dependencies: { "probe-executor": "*", "broken-executor": "*" } });
  const cwd = tempDirectory({ "package.json": manifest, ...files });
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  const probe = fileURLToPath(new URL("fixtures/probe-executor", import.meta.url));
  symlinkSync(probe, join(cwd, "node_modules/probe-executor"));
  const start = (line: string | string[], options: Partial<Launch> = {}) =>
    launch(process.execPath, [BIN, ...(typeof line === "string" ? line.split(" ") : line)], { cwd, ...options });
  const run = (...args: Parameters<typeof start>) => start(...args).done;
  return {
    cwd,
    start,
    run,
    json: async (line: string, options?: Partial<Launch>) => JSON.parse((await run(`${line} --json`, options)).stdout),
    terminal: (line: string, env?: Launch["env"]) =>
      onTerminal(line.replace("stepgate", `exec '${process.execPath}' '${BIN}'`), { cwd, env }),
    calls: () =>
      existsSync(join(cwd, "calls.txt")) ? readFileSync(join(cwd, "calls.txt"), "utf8").trim().split("\n") : [],
  };
}

export function probe(name: string, config: object = {}, keys: object = {}) {
  return { name, executor: "probe", executor_config: config, ...keys };
}

export function child(name: string, pipeline: string) {
  return { name, executor: "pipeline", executor_config: { pipeline } };
}

/** The file of a pipeline, to spread into a project's files. */
export function pipeline(name: string, steps: object[], keys: object = {}) {
  return { [`pipelines/${name}.yaml`]: JSON.stringify({ name, stage: "production", steps, ...keys }) };
}
