import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, it } from "vitest";
import { BIN, launch } from "./harness.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const node = (cwd, ...args) => launch(process.execPath, args, { cwd }).done;
const stepgate = (cwd, line) => node(cwd, BIN, ...line.split(" "));
const read = (...path) => readFileSync(join(...path), "utf8");

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(realpathSync(target), path);
}

describe("init", () => {
  it("makes a project that validates, runs and passes its tests", async () => {
    const parent = tempDirectory({ "my ops/.gitignore": "mine\n" });
    const made = await node(parent, BIN, "init", "my ops");
    expect(made.stdout).toContain("Next:\n  cd 'my ops'\n  stepgate run hello\n");
    const cwd = join(parent, "my ops");
    expect(read(cwd, ".gitignore")).toBe("mine\n");
    for (const [file, title] of [
      ["config.yaml", "Stepgate config"],
      ["pipelines/hello.yaml", "Stepgate pipeline"],
    ]) {
      const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read(cwd, file));
      expect(JSON.parse(read(cwd, dirname(file), schema)).title).toBe(title);
    }
    const [valid, tested, ran] = await Promise.all(
      ["validate --strict", "test", "run hello"].map((line) => stepgate(cwd, line)),
    );
    expect([made.code, valid.code, tested.code, ran.code]).toEqual([0, 0, 0, 0]);
    expect(tested.stdout).toContain("3 passed");
    const asking = await stepgate(cwd, "run hello --input critical.json --no-wait");
    expect(asking.code).toBe(4);
    expect(asking.stdout + asking.stderr).toContain("Restart checkout?");
  });

  it("writes nothing if it would overwrite a file", async () => {
    const cwd = tempDirectory({ "config.yaml": "mine" });
    const { code, stderr } = await stepgate(cwd, "init");
    expect([code, readdirSync(cwd), read(cwd, "config.yaml")]).toEqual([1, ["config.yaml"], "mine"]);
    expect(stderr).toContain("would overwrite config.yaml");
  });
});

describe("new executor", () => {
  it("makes a package that builds, conforms, and is found by a project that depends on it", async () => {
    const cwd = tempDirectory({ "package.json": '{"dependencies": {"stepgate-executor-disk-space": "*"}}' });
    expect((await stepgate(cwd, "new executor disk-space")).code).toBe(0);
    const folder = join(cwd, "stepgate-executor-disk-space");
    const { dependencies, devDependencies } = JSON.parse(read(folder, "package.json"));
    for (const [name, range] of Object.entries<string>({ ...dependencies, ...devDependencies })) {
      const installed = [ROOT, join(ROOT, "packages/core")].map((root) => join(root, "node_modules", name));
      link(range.startsWith("file:") ? range.slice(5) : installed.find(existsSync), join(folder, "node_modules", name));
    }
    expect(await node(folder, "node_modules/typescript/bin/tsc")).toMatchObject({ code: 0, stdout: "" });

    link(folder, join(cwd, "node_modules/stepgate-executor-disk-space"));
    const [tested, ran, again] = await Promise.all([
      node(folder, "--test", "--test-reporter=tap"),
      stepgate(cwd, "run stepgate-executor-disk-space/pipelines/try.yaml"),
      stepgate(cwd, "new executor disk-space"),
    ]);
    expect(tested.stdout).toContain("# pass 2\n# fail 0");
    expect(ran.stdout + ran.stderr).toContain("Hello, world.");
    expect([ran.code, again.code]).toEqual([0, 1]);
  });

  it("refuses a name that is a path", async () => {
    const cwd = tempDirectory();
    const { code, stderr } = await stepgate(cwd, "new executor a/b");
    expect([code, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toContain("cannot name an executor");
  });
});
