import { createHmac } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, it, onTestFinished } from "vitest";
import { BIN, launch, PATIENCE } from "./harness.js";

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

/** Makes a package and builds it, with links in place of `npm install`. */
async function scaffold(line, cwd = tempDirectory()) {
  const { directory: folder, next } = JSON.parse((await stepgate(cwd, `new ${line} --json`)).stdout);
  const { dependencies, devDependencies } = JSON.parse(read(folder, "package.json"));
  for (const [name, range] of Object.entries<string>({ ...dependencies, ...devDependencies })) {
    const installed = [ROOT, join(ROOT, "packages/core")].map((root) => join(root, "node_modules", name));
    link(range.startsWith("file:") ? range.slice(5) : installed.find(existsSync), join(folder, "node_modules", name));
  }
  expect(await node(folder, "node_modules/typescript/bin/tsc")).toMatchObject({ code: 0, stdout: "" });
  expect((await node(folder, "--test", "--test-reporter=tap")).stdout).toMatch(/# pass [1-9]\n# fail 0/);
  expect(read(folder, "README.md")).toContain(next.at(-1));
  const start = (words, env = {}) => launch(process.execPath, [BIN, ...words.split(" ")], { cwd: folder, env });
  return { folder, start, trial: next.at(-1).replace("stepgate ", "") };
}

async function startFakeService(folder, account) {
  const service = await (await import(pathToFileURL(join(folder, "fake-service.js")).href)).startFakeService(account);
  onTestFinished(service.close);
  return service;
}

describe("new", { timeout: 180_000 }, () => {
  it("executor makes a package that conforms, and is found by a project that depends on it", async () => {
    const cwd = tempDirectory({ "package.json": '{"dependencies": {"stepgate-executor-disk-space": "*"}}' });
    const { folder } = await scaffold("executor disk-space", cwd);
    link(folder, join(cwd, "node_modules/stepgate-executor-disk-space"));
    const [ran, again] = await Promise.all([
      stepgate(cwd, "run stepgate-executor-disk-space/pipelines/try.yaml"),
      stepgate(cwd, "new executor disk-space"),
    ]);
    expect(ran.stdout + ran.stderr).toContain("Hello, world.");
    expect([ran.code, again.code]).toEqual([0, 1]);
  });

  it("source makes one that maps a sample with no secret, and takes only signed requests in serve", async () => {
    const { folder, start, trial } = await scaffold("source my-pager");
    const tried = await start(`${trial} --no-wait`).done;
    expect([tried.code, tried.stderr]).toEqual([4, expect.stringContaining("Disk full on checkout.")]);

    const server = start("serve --port 0 --json", { MY_PAGER_SECRET: "the-real-secret" });
    await server.shows('"url"');
    const body = read(folder, "event.json").replace("inc-7", "inc-8");
    const post = (secret) =>
      fetch(`${JSON.parse(server.seen.stdout).url}/webhook?source=my-pager`, {
        method: "POST",
        headers: { "x-signature": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` },
        body,
      });
    expect((await post("a-guess")).status).toBe(401);
    expect(await (await post("the-real-secret")).json()).toMatchObject({ status: "accepted" });
  });

  it("channel makes one through which an approver decides a run", async () => {
    const { folder, start, trial } = await scaffold("channel my-chat");
    expect((await start(trial).done).code).toBe(0);
    const service = await startFakeService(folder, { token: "bot-token", room: "ops" });
    const run = start("run try", { MY_CHAT_URL: service.url, MY_CHAT_TOKEN: "bot-token" });
    await expect.poll(service.shown, PATIENCE).toContain("Does this channel work?");
    service.click("approve", "1001");
    expect((await run.done).code).toBe(0);
    expect(service.shown()).toContain("Approved by ana");
  });

  it("executor --callback makes one whose job reports back through serve, or is cancelled with its run", async () => {
    const { folder, start, trial } = await scaffold("executor my-ci --callback");
    expect((await start(trial).done).stdout).toContain("2 passed");
    const { url, jobs } = await startFakeService(folder, { token: "ci-token" });
    const env = { MY_CI_URL: url, MY_CI_TOKEN: "ci-token" };

    const parked = await start("run try --no-wait --json", env).done;
    expect([parked.code, jobs.size]).toEqual([4, 1]);
    expect((await start(`runs cancel ${JSON.parse(parked.stdout).id}`, env).done).code).toBe(0);
    expect(jobs.size).toBe(0);

    const server = start("serve --port 0 --json", env);
    await server.shows('"url"');
    const run = start("run try", { ...env, PUBLIC_URL: JSON.parse(server.seen.stdout).url });
    await expect.poll(() => jobs.size, PATIENCE).toBe(1);
    const [{ callback_url }] = jobs.values();
    const report = (status) => fetch(callback_url, { method: "POST", body: JSON.stringify({ status }) });
    expect([(await report("unheard of")).ok, (await report("succeeded")).ok]).toEqual([false, true]);
    expect(await run.done).toMatchObject({ code: 0, stdout: expect.stringContaining("The task build succeeded.") });
    expect(jobs.size).toBe(1);
  });

  it("refuses a name that is a path", async () => {
    const cwd = tempDirectory();
    const { code, stderr } = await stepgate(cwd, "new executor a/b");
    expect([code, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toContain("cannot name an executor");
  });
});
