import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runStep } from "@stepgate/core";
import { checkConfig } from "@stepgate/core/host";
import { describe, expect, test } from "vitest";
import { ShellExecutor } from "../src/index.js";
import { approve, asStep, sha256 } from "./helpers.js";

const HELLO = "#!/bin/sh\necho hello\n";

describe("who may run what", () => {
  test.each([
    ["off by default", new ShellExecutor(), /turned off.*operator.*enabled/],
    ["unlisted", new ShellExecutor({ enabled: true }), /"job" is not on the allowlist.*operator/],
  ])("%s is a load error and a fatal one", async (_, executor, message) => {
    expect(executor.describe(asStep({ script: "job" })).problems).toEqual([
      { severity: "error", path: ["script"], message: expect.stringMatching(message) },
    ]);
    await expect(runStep(executor, { executor_config: { script: "job" } })).rejects.toMatchObject({
      kind: "fatal",
      message: expect.stringMatching(message),
    });
  });

  test.each(["run", "command"])("%s explains the model", async (key) => {
    await expect(approve(HELLO).run({ [key]: "ls" })).rejects.toThrow(/cannot hold a command.*shell_steps\.allowed/);
  });

  test.each(["LD_PRELOAD", "DYLD_X", "BASH_ENV", "ENV", "PATH", "NODE_OPTIONS", "PYTHONPATH", "npm_config_x"])(
    "a pipeline may not set %s",
    async (name) => {
      await expect(approve(HELLO).run({ env: { [name]: "x" } })).rejects.toThrow(`may not set ${name}`);
    },
  );

  test("a name that is not a variable's is refused", async () => {
    await expect(approve(HELLO).run({ env: { "PATH=/x:": "y" } })).rejects.toThrow(/cannot be the name/);
  });

  test("the entry's variables may be loaders, and win", async () => {
    const { run, executor } = approve('#!/bin/sh\necho "$PATH $MODE"', { env: { PATH: "/opt/x", MODE: "safe" } });
    expect((await run({ env: { MODE: "wild" } })).next_step_context).toBe("/opt/x safe\n");
    expect(executor.describe(asStep({ script: "job", env: { MODE: "wild" } })).problems).toMatchObject([
      { severity: "warning", path: ["env", "MODE"] },
    ]);
  });

  test("the config section refuses a short checksum and a repeated name", async () => {
    const schema = ShellExecutor.configSections["security.shell_steps"];
    const entry = { name: "a", path: "a", sha256: sha256("") };
    const paths = async (allowed) => (await checkConfig(schema, { allowed })).problems.map(({ path }) => path);
    expect(await paths([{ ...entry, sha256: "3f2a" }])).toEqual([["allowed", 0, "sha256"]]);
    expect(await paths([entry, entry])).toEqual([["allowed", 1, "name"]]);
  });
});

describe("the checksum", () => {
  test("is checked before every execution", async () => {
    const { run, directory, executor } = approve(HELLO, { sha256: sha256(HELLO).toUpperCase() });
    expect((await run()).confidence).toBe(1);
    expect(await executor.loadFiles()).toEqual([]);
    writeFileSync(join(directory, "scripts/job"), "#!/bin/sh\ntouch marker\n");
    expect(await executor.loadFiles()).toMatchObject([
      {
        severity: "warning",
        file: join(directory, "scripts/job"),
        message: expect.stringContaining("checksum mismatch"),
      },
    ]);
    await expect(run()).rejects.toMatchObject({ kind: "fatal", code: "checksum_mismatch" });
    expect(existsSync(join(directory, "marker"))).toBe(false);
    expect(await executor.checkHealth()).toMatchObject([{ status: "error" }]);
  });

  test("covers the bytes that run, though the file changes under the shell", async () => {
    const { run } = approve("#!/bin/bash\necho 'echo swapped' >> scripts/job\necho done\n");
    expect((await run()).next_step_context).toBe("done\n");
  });

  test("says when only the line ends changed", async () => {
    await expect(approve(HELLO.replaceAll("\n", "\r\n"), { sha256: sha256(HELLO) }).run()).rejects.toThrow(/CRLF/);
  });
});

describe("the path", () => {
  test.each(["../outside", "link", "up/outside", "../scripts-2/job"])("%s may not leave scripts_dir", async (path) => {
    const { run, directory } = approve(HELLO, { path });
    mkdirSync(join(directory, "scripts-2"));
    for (const name of ["outside", "scripts-2/job"]) writeFileSync(join(directory, name), HELLO);
    symlinkSync("../outside", join(directory, "scripts/link"));
    symlinkSync("..", join(directory, "scripts/up"));
    await expect(run()).rejects.toMatchObject({ kind: "fatal", code: "script_outside_directory" });
  });

  test("may be a link that stays inside, as in a mounted ConfigMap", async () => {
    const { run, directory } = approve(HELLO, { path: "..data/job" });
    symlinkSync(".", join(directory, "scripts/..data"));
    expect((await run()).confidence).toBe(1);
  });

  test.each(["missing", "."])("%s is fatal", async (path) => {
    const { run, executor } = approve(HELLO, { path });
    await expect(run()).rejects.toMatchObject({ kind: "fatal", code: "script_unreadable" });
    expect(await executor.loadFiles()).toMatchObject([{ severity: "warning" }]);
  });
});

test("warns of a variable in args, where it does not expand", () => {
  const executor = new ShellExecutor({ enabled: true, allowed: [{ name: "job", path: "job", sha256: sha256(HELLO) }] });
  expect(executor.describe(asStep({ script: "job", args: ["${{ price }}", "--key=${KEY}"] })).problems).toEqual([
    { severity: "warning", path: ["args", 1], message: expect.stringContaining("${KEY} does not expand") },
  ]);
});
