import { createHash } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startHttpServer } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { pipeline, project } from "./harness.js";

const SCRIPT = "#!/bin/sh\necho hello\n";
const WATCHED = { env: { NODE_OPTIONS: `--import=${new URL("fixtures/watch-handles.mjs", import.meta.url)}` } };

async function busyProject() {
  const { url, requests } = await startHttpServer((request, response) => response.end(`saw ${request.headers.key}`));
  const allowed = [{ name: "hello", path: "hello", sha256: createHash("sha256").update(SCRIPT).digest("hex") }];
  const checks = [
    { type: "shell", name: "local", run: "echo 3", expect: "result | int == 3" },
    { type: "webhook", name: "remote", url },
  ];
  const steps = [
    { name: "script", executor: "shell", executor_config: { script: "hello" }, deterministic_checks: checks },
    { name: "call", executor: "webhook", executor_config: { url, headers: { Key: "${KEY:-none}" } } },
    { name: "approve", executor: "human", when: "summary is defined", timeout_seconds: 3 * 24 * 3600 },
  ];
  const folder = project({
    "config.yaml": JSON.stringify({ security: { allow_shell_checks: true, shell_steps: { enabled: true, allowed } } }),
    "scripts/hello": SCRIPT,
    ...pipeline("p", steps, { notifications: { escalate: { channel: "webhook", template: "x", config: { url } } } }),
    "pipelines/p.test.yaml": `pipeline: p
cases:
  - name: nobody answers
    event: {summary: Disk full}
    steps: {script: {confidence: 1}, call: {confidence: 1}, approve: {no_answer: true}}
    checks: {script: {local: {result: "3"}, remote: true}}
    expect: {status: failed, notifications: [{channel: webhook}]}
`,
  });
  return { ...folder, requests };
}

it("opens no socket, starts no process and writes no file, where a real run does all three", async () => {
  const { run, cwd, requests } = await busyProject();
  const listing = () => [readdirSync(cwd), readdirSync(join(cwd, "pipelines"))];
  const before = listing();
  expect(await run("test", WATCHED)).toEqual({
    code: 0,
    stdout: "pipelines/p.test.yaml\n  pass  nobody answers\n\n1 passed\n",
    stderr: "opened: []\n",
  });
  expect([listing(), requests]).toEqual([before, []]);

  const real = await run("run p", WATCHED);
  expect([real.code, real.stderr.includes("TCPWRAP"), real.stderr.includes("PROCESSWRAP")]).toEqual([0, true, true]);
  expect(listing()).not.toEqual(before);
});

it("shows a difference and exits 1, or an error and exits 2", async () => {
  const testFile = (step) =>
    `pipeline: p\ncases:\n  - name: low\n    steps: {${step}: {confidence: 0.5}}\n    expect: {status: completed}\n`;
  const { run, json } = project({
    ...pipeline("p", [{ name: "ask", executor: "human" }]),
    "a.test.yaml": testFile("ask"),
    "b.test.yaml": testFile("aks"),
  });
  const failed = await run("test a.test.yaml");
  expect(failed.code).toBe(1);
  expect(failed.stdout).toContain(
    "  FAIL  low\n    a.test.yaml:5:14: status is not as expected.\n      - completed\n      + escalated\n",
  );
  expect(await run("test")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('b.test.yaml:4:13: error: "aks" is not a step'),
  });
  expect(await json("test a.test.yaml")).toMatchObject({ passed: 0, failed: 1, files: [{ cases: [{ name: "low" }] }] });
  expect(await run("test pipelines")).toMatchObject({ code: 2, stderr: expect.stringContaining("no test file") });
});

it("--from-run writes a case that passes with no secret in it, and replaces no file", async () => {
  const { run, json, cwd } = await busyProject();
  const options = { env: { KEY: "s3cret-value-123" } };
  const { id } = await json("run p", options);
  const printed = await run(`test --from-run ${id}`, options);
  expect([printed.code, printed.stderr, printed.stdout.includes("s3cret")]).toEqual([0, "", false]);
  expect(printed.stdout).toContain("saw ***");
  writeFileSync(join(cwd, "printed.test.yaml"), printed.stdout);

  expect(await run(`test --from-run ${id} --output written.test.yaml`)).toMatchObject({ code: 0, stdout: "" });
  expect(await run("test")).toMatchObject({ code: 0, stdout: expect.stringContaining("3 passed") });
  expect(await run(`test --from-run ${id} --output written.test.yaml`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("exists already"),
  });
});
