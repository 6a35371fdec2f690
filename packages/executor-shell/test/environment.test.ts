import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runStep } from "@stepgate/core";
import { findSshd, startSshd, tempDirectory, writeFiles } from "@stepgate/test-support";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { ShellExecutor } from "../src/index.js";
import { approve, asStep, expectGone, SLEEPER, sleeperIn } from "./helpers.js";

const sshd = findSshd() && (await startSshd());
afterAll(() => sshd?.stop());

const sshPackage = {
  name: "@stepgate/environment-ssh",
  version: "0.1.0",
  manifest: { contract: 1, environments: ["ssh"] },
  load: () => import("@stepgate/environment-ssh"),
};

function remote(content, environments = ["staging"], packages = [sshPackage]) {
  const { settings, directory } = approve(content, { environments });
  const there = tempDirectory();
  writeFiles(directory, {
    "hosts/staging.yaml": sshd.environmentFile("staging", there),
    "hosts/prod.yaml": sshd.environmentFile("prod", there),
  });
  const executor = ShellExecutor.fromConfig(
    { "security.shell_steps": settings, environments_dir: "hosts" },
    { configDirectory: directory, packages },
  );
  onTestFinished(() => executor.close());
  const run = (config = {}, options = {}) =>
    runStep(executor, { executor_config: { script: "job", environment: "staging", ...config } }, options);
  const problems = async (environment) => {
    await executor.loadFiles();
    return executor.describe(asStep({ script: "job", environment })).problems.map(({ message }) => message);
  };
  return { directory, there, run, problems };
}

describe.skipIf(!sshd)("over SSH", () => {
  test("a script gets literal arguments and its limits, and leaves no copy", async () => {
    const { run, there } = remote(
      '#!/bin/sh\nprintf "%s|" "$@" "$(pwd)" "$(ulimit -t)"; echo "$0" > copy; echo oops >&2; exit 3',
    );
    const text = `a "b" $(touch marker) '\n\\`;
    const output = await run(
      { args: ["{{ text }}", ""], environment: "{{ host }}", cpu_seconds: 7 },
      { variables: { text, host: "staging" } },
    );
    expect(output).toMatchObject({
      confidence: 0,
      raw_response: { exit_code: 3, stdout: `${text}||${there}|7|`, stderr: "oops\n" },
    });
    expect([join(there, "marker"), readFileSync(join(there, "copy"), "utf8").trim()].filter(existsSync)).toEqual([]);
  });

  test.runIf(process.platform === "linux")(
    "it inherits no variable, and its own are in no process's arguments",
    async () => {
      const { run, there } = remote("#!/bin/sh\ncat /proc/$$/environ; ps -Aww -o args > list");
      const secret = `secret-${Math.random()}`;
      expect((await run({ env: { TOKEN: secret } })).next_step_context).toBe(`TOKEN=${secret}\0`);
      expect(readFileSync(join(there, "list"), "utf8")).not.toContain(secret);
    },
  );

  test("a large stdin arrives whole, and need not be read", async () => {
    const { run } = remote('[ "$1" = skip ] && ls "$(dirname "$0")" || cat');
    const options = { variables: { text: `'"$(touch marker)\0é\n`.repeat(30_000) } };
    const config = { stdin: "{{ text }}", expose_stdout: true };
    expect((await run(config, options)).fields.stdout === options.variables.text).toBe(true);
    expect((await run({ ...config, args: ["skip"] }, options)).fields.stdout).toBe("job\n");
  });

  test("a timeout kills its children and removes the copy", async () => {
    const { run, there } = remote(SLEEPER);
    await expect(run({ args: ["pid"], timeout_seconds: 5 })).rejects.toMatchObject({ code: "timeout" });
    await expectGone(await sleeperIn(join(there, "pid")));
  });

  test("a wrong checksum or an environment that is not permitted is refused before connecting", async () => {
    const { run, problems, directory } = remote("true");
    const before = sshd.connections();
    expect(await problems("prod")).toEqual([
      expect.stringMatching(/may not run on the environment "prod".*operator.*permits: staging/),
    ]);
    expect([await problems("staging"), await problems("{{ host }}")]).toEqual([[], []]);
    for (const host of ["prod", "local", ""]) {
      await expect(run({ environment: "{{ host }}" }, { variables: { host } })).rejects.toMatchObject({
        kind: "fatal",
        code: "environment_not_allowed",
      });
    }
    writeFileSync(join(directory, "scripts/job"), "false");
    await expect(run()).rejects.toMatchObject({ kind: "fatal", code: "checksum_mismatch" });
    expect(sshd.connections()).toBe(before);
  });

  test("what is missing is a load error that says what to add", async () => {
    expect(await remote("true", ["qa"]).problems("qa")).toEqual([expect.stringContaining("write qa.yaml")]);
    expect(await remote("true", ["staging"], []).problems("staging")).toEqual([
      expect.stringContaining("Install the package @stepgate/environment-ssh"),
    ]);
    const broken = { name: "@stepgate/environments", manifest: {}, load: () => Promise.reject(new Error("gone")) };
    expect(await remote("true", ["staging"], [broken]).problems("staging")).toEqual([
      expect.stringContaining("needs @stepgate/environments, which did not load. Install that package"),
    ]);
  });
});

test("installing this package installs nothing for environments or agents", () => {
  const needs = (folder) => {
    const {
      dependencies,
      peerDependencies,
      peerDependenciesMeta = {},
    } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const names = Object.keys({ ...dependencies, ...peerDependencies }).filter(
      (name) => !peerDependenciesMeta[name]?.optional,
    );
    return names.flatMap((name) => [
      name,
      ...(name.startsWith("@stepgate/") ? needs(join(folder, "node_modules", name)) : []),
    ]);
  };
  const installed = needs(join(import.meta.dirname, ".."));
  expect(installed).toContain("zod");
  expect(installed.filter((name) => /^(ssh2|just-bash|ai|@stepgate\/environment.*)$/.test(name))).toEqual([]);
});
