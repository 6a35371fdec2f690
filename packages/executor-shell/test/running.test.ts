import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runStep } from "@stepgate/core";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { launcher } from "../src/launcher.js";
import { approve, expectGone, SLEEPER, sleeperIn } from "./helpers.js";

const linux = process.platform === "linux";

describe("output", () => {
  test("exit 0 is confidence 1, and any other is 0", async () => {
    const { run } = approve('#!/bin/sh\necho out; echo err > /dev/stderr; exit "$1"');
    expect(await run({ args: [0] })).toMatchObject({
      confidence: 1,
      next_step_context: "out\n",
      raw_response: { exit_code: 0, stdout: "out\n", stderr: "err\n" },
    });
    expect(await run({ args: [3] })).toMatchObject({
      confidence: 0,
      summary: 'The script "job" exited with code 3. stderr: err',
      raw_response: { exit_code: 3 },
    });
  });

  test("is capped by characters, however much there is", async () => {
    const { run } = approve("#!/bin/sh\nyes 😀 | head -c 100000000; yes e | head -c 100000 >&2");
    const { next_step_context, raw_response } = await run();
    expect(next_step_context).toBe("😀\n".repeat(2000));
    expect(raw_response).toMatchObject({ stdout: next_step_context, stderr: "e\n".repeat(1000) });
  });

  test("may be any bytes", async () => {
    expect((await approve("#!/bin/sh\nprintf 'a\\377\\000b'").run()).next_step_context).toBe("a\uFFFD\0b");
  });

  test("parse_json offers fields from beyond the cap, but never the step's own", async () => {
    const logger = { ...console, warn: vi.fn() };
    const { run } = approve('#!/bin/sh\nprintf %s "$1"');
    const parse = (text) => run({ parse_json: true, args: ["{{ text }}"] }, { logger, variables: { text } });
    const output = await parse(JSON.stringify({ pad: "x".repeat(5000), free: 7, confidence: 0, proceed: false }));
    expect(output).toMatchObject({ confidence: 1, fields: { free: 7, proceed: false } });
    expect([output.proceed, output.fields.confidence]).toEqual([undefined, undefined]);
    for (const text of ["[1]", "plain"]) expect((await parse(text)).fields).toEqual({});
    expect(logger.warn).toHaveBeenCalledTimes(3);
    expect((await parse('{"id": 9007199254740993, "n": 0.12345678901234568}')).fields).toEqual({
      id: "9007199254740993",
      n: 0.12345678901234568,
    });
  });

  test("parse_json names the limit on its input", async () => {
    const { run } = approve("#!/bin/sh\nhead -c 11000000 /dev/zero");
    await expect(run({ parse_json: true })).rejects.toThrow(/limits\.output_bytes/);
  });
});

describe("input", () => {
  test("arguments and variables stay literal", async () => {
    const { run, directory } = approve('#!/bin/sh\nprintf \'%s\\0\' "$V" "$@"');
    const random = fc.sample(fc.string({ unit: "binary" }), { seed: 2, numRuns: 100 }).filter((s) => !s.includes("\0"));
    const words = [
      'a "b" $(touch marker)',
      "'; touch marker #",
      "`x`\n\\",
      "",
      "*",
      "-n",
      "{{ 1 }} ${HOME}",
      ...random,
    ];
    const output = await run(
      { args: words.map((_, index) => `{{ words[${index}] }}`), env: { V: "{{ all }}" } },
      { variables: { words, all: words.join("") } },
    );
    expect(output.next_step_context.split("\0")).toEqual([words.join(""), ...words, ""]);
    expect(existsSync(join(directory, "marker"))).toBe(false);
  });

  test.each([
    ["a\0b", /args\[0\] holds a NUL/],
    ["x".repeat(3_000_000), /longer than the system allows/],
  ])("an argument that cannot be passed is explained (%#)", async (text, message) => {
    await expect(approve("true").run({ args: ["{{ text }}"] }, { variables: { text } })).rejects.toThrow(message);
  });

  test.runIf(linux)("no variable is inherited", async () => {
    const { run } = approve("#!/bin/sh\ncat /proc/$$/environ");
    expect((await run({ env: { ONLY: "this" } })).next_step_context).toBe("ONLY=this\0");
  });

  test("a secret reaches the script, but no process's arguments", async () => {
    const { run, directory } = approve('#!/bin/sh\nps -Aww -o args > list; echo "$TOKEN" | tee token');
    const secret = `secret-${Math.random()}`;
    const output = await run({ env: { TOKEN: "${DEPLOY}" } }, { env: { DEPLOY: secret } });
    expect(readFileSync(join(directory, "token"), "utf8")).toBe(`${secret}\n`);
    expect(readFileSync(join(directory, "list"), "utf8")).toContain("stepgate-script-");
    expect(readFileSync(join(directory, "list"), "utf8")).not.toContain(secret);
    expect(output.next_step_context).toBe("***\n");
  });

  test("stdin is empty", async () => {
    expect((await approve("#!/bin/sh\ncat; echo end").run()).next_step_context).toBe("end\n");
  });
});

describe("scripts as people save them", () => {
  test.each([
    ["no #! line", "echo hi"],
    ["an option", "#! /bin/bash -eu\necho hi"],
    ["env with an option", "#!/usr/bin/env bash -e\necho hi"],
    ["CRLF, where the language allows it", "#!/usr/bin/env node\r\nconsole.log('hi')\r\n"],
  ])("%s", async (_, content) => {
    expect((await approve(content).run({ mem_bytes: 2 ** 32 })).next_step_context).toBe("hi\n");
  });

  test.runIf(linux)("a compiled program", async () => {
    expect((await approve(readFileSync("/bin/sh")).run({ args: ["-c", "echo hi"] })).next_step_context).toBe("hi\n");
  });

  test.each([
    ["#!/bin/bash\r\necho hi\r\n", /CRLF/],
    ["\uFEFF#!/bin/sh\necho hi\n", /byte order mark/],
    [Buffer.from("\uFEFFecho hi\n", "utf16le"), /UTF-16/],
  ])("what a shell cannot read is explained (%#)", async (content, message) => {
    await expect(approve(content).run()).rejects.toThrow(message);
  });

  test("a missing program points at PATH", async () => {
    expect((await approve("no-such-program").run()).summary).toMatch(/inherit no PATH/);
  });
});

describe("limits", () => {
  const SHOW = "ulimit -t; ulimit -v; ulimit -f";

  test.runIf(linux)("default to 30 s, 256 MB and 10 MB", async () => {
    expect((await approve(SHOW).run()).next_step_context).toBe("30\n262144\n20480\n");
  });

  test.runIf(linux)("are the same with no prlimit", () => {
    const input = launcher(
      {},
      { cpu_seconds: 30, mem_bytes: 2 ** 28, file_bytes: 10 * 2 ** 20 },
      { prlimit: "/no/prlimit" },
    );
    const shown = execFileSync("/bin/sh", ["-s", "--", "/bin/sh", "-c", SHOW], { input, encoding: "utf8" });
    expect(shown).toBe("30\n262144\n20480\n");
  });

  test.each([
    ["cpu_seconds", "while :; do :; done", { cpu_seconds: 1, timeout_seconds: 55 }],
    ["file_bytes", "head -c 5000 /dev/zero > big", { file_bytes: 1024 }],
    ...(linux
      ? [
          ["mem_bytes", "#!/bin/bash\nx=xxxxxxxx; while :; do x=$x$x; done", { mem_bytes: 32 * 2 ** 20 }],
          ["mem_bytes. Node needs", "#!/usr/bin/env node\nconsole.log(1)", {}],
        ]
      : []),
  ])("say to raise %s", async (name, content, config) => {
    expect(await approve(content).run(config)).toMatchObject({
      confidence: 0,
      summary: expect.stringContaining(`raise ${name}`),
    });
  });
});

describe("the process group is killed", () => {
  test("on timeout", async () => {
    const { run, directory } = approve(SLEEPER);
    await expect(run({ args: ["pid"], timeout_seconds: 3 })).rejects.toMatchObject({
      code: "timeout",
      kind: "retryable",
      rawResponse: { exit_code: 137 },
    });
    await expectGone(await sleeperIn(join(directory, "pid")));
  });

  test("on cancel", async () => {
    const { run, directory } = approve(SLEEPER);
    const cancel = new AbortController();
    const running = run({ args: ["pid"] }, { signal: cancel.signal });
    const sleeper = await sleeperIn(join(directory, "pid"));
    cancel.abort();
    await expect(running).rejects.toMatchObject({ code: "cancelled" });
    await expectGone(sleeper);
  });

  test("on exit", async () => {
    const { run, directory } = approve(SLEEPER.replace("wait\n", ""));
    expect((await run({ args: ["pid"] })).confidence).toBe(1);
    await expectGone(await sleeperIn(join(directory, "pid")));
  });

  test("when the engine is killed with -9", async () => {
    const { settings, directory } = approve(SLEEPER);
    const program = `import { runStep } from "@stepgate/core";
      import Shell from "@stepgate/executor-shell";
      const shell = new Shell(${JSON.stringify(settings)}, { configDirectory: ${JSON.stringify(directory)} });
      await runStep(shell, { executor_config: { script: "job", args: ["pid"] } });`;
    const engine = spawn(process.execPath, ["--input-type=module", "-e", program], {
      cwd: join(import.meta.dirname, ".."),
      stdio: "inherit",
    });
    onTestFinished(() => void engine.kill("SIGKILL"));
    const sleeper = await sleeperIn(join(directory, "pid"));
    engine.kill("SIGKILL");
    await expectGone(sleeper);
  });
});

afterEach(() => vi.useRealTimers());

test.each([
  [300, undefined, "exited with code 0"],
  [undefined, undefined, "timed out after 30 s"],
  [300, 40, "timed out after 40 s"],
])("a minute's script, with %s s on the step and %s s in its config: %s", async (timeout_seconds, own, outcome) => {
  const { executor, directory } = approve("#!/bin/sh\n: > started\nuntil [ -e go ]; do sleep 0.02; done\n");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const step = { executor_config: { script: "job", timeout_seconds: own }, timeout_seconds };
  const ending = runStep(executor, step).then(
    ({ summary }) => summary,
    ({ message }) => message,
  );
  // The step's limit, if it has one, and the script's.
  while (!existsSync(join(directory, "started")) || vi.getTimerCount() < (timeout_seconds ? 2 : 1)) await sleep(10);
  vi.advanceTimersByTime(60_000);
  writeFileSync(join(directory, "go"), "");
  expect(await ending).toContain(outcome);
});
