import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { checkEnvironment } from "@stepgate/environments/testing";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { describe, expect, onTestFinished, test } from "vitest";
import { environmentKinds } from "../src/index.js";
import { MemoryFiles } from "../src/memory-files.js";

function makeCatalog(files = {}) {
  const catalog = new EnvironmentCatalog({ kinds: environmentKinds, environmentsDirectory: tempDirectory(files) });
  onTestFinished(() => catalog.close());
  return catalog;
}

async function sandbox(catalog = makeCatalog()) {
  const workspace = await Workspace.open(catalog, { environment: "stepgate" });
  const bash = async (command, input = {}) =>
    (await workspace.call("bash", { command, wait_seconds: 55, ...input })).data;
  return { workspace, bash };
}

test("passes the conformance suite", async () => {
  await checkEnvironment(await makeCatalog().open("stepgate"), "/workspace");
});

test("has the usual utilities", async () => {
  const { bash } = await sandbox();
  const script = `mkdir -p a/b; echo '{"n": 1}' > a/b/x.json; tar czf t.tgz a; cp -r a c; mv c d; rm -r a; tar xzf t.tgz
    jq .n a/b/x.json | sed s/1/2/ | awk '{print $1 + 1}'; find . -name '*.json' | sort; grep -c n d/*/x.json
    echo 'echo script' > s.sh; bash s.sh; ls missing; echo "é" | wc -c`;
  expect((await bash(script)).output).toMatch(/^3\n.\/a\/b\/x.json\n.\/d\/b\/x.json\n1\nscript\nls: .*missing.*\n3\n$/);
});

describe("isolation", () => {
  test("reaches neither the disk, the network, outside programs nor the service's variables", async () => {
    const directory = tempDirectory({ secret: "on disk" });
    const server = await startHttpServer();
    const { workspace, bash } = await sandbox();
    const attempts = [
      `cat ${directory}/secret ../../..${directory}/secret`,
      `ln -s ${directory}/secret link; cat link`,
      `mkdir -p ${directory}; echo x > ${directory}/written`,
      `curl ${server.url}; wget ${server.url}; echo > /dev/tcp/${server.url.slice(7).replace(":", "/")}`,
      `${process.execPath} -p 6*7; python3 -c 'print(6*7)'; env`,
    ];
    for (const attempt of attempts) expect((await bash(attempt)).output).not.toMatch(/on disk|^42$|VITEST/m);
    expect((await workspace.call("read_file", { path: `${directory}/secret` })).isError).toBe(true);
    expect([existsSync(join(directory, "written")), server.requests]).toEqual([false, []]);
    await expect(workspace.spawn(["node"])).rejects.toThrow(/runs no outside programs/);
    expect((await workspace.call("bash", { command: "cat", interactive: true })).text).toMatch(/no terminal/);
  });

  test("each workspace has its own, and a change of location empties it", async () => {
    const catalog = makeCatalog();
    const [one, two] = [await sandbox(catalog), await sandbox(catalog)];
    await one.bash("touch mine");
    const listing = async ({ workspace }) => (await workspace.call("glob", { pattern: "*" })).text;
    expect(await listing(two)).toBe("[No paths match.]");
    await expect(one.workspace.changeLocation({ workingDirectory: "/tmp" })).rejects.toThrow(/cannot be changed/);
    expect(await listing(one)).toBe("mine");
    await one.workspace.changeLocation({ environments: ["stepgate"] });
    expect(await listing(one)).toBe("[No paths match.]");
  });
});

describe("a runaway", () => {
  test("loop leaves the engine free, and can be stopped", async () => {
    const { workspace, bash } = await sandbox();
    const { command_id } = await bash("touch began; while true; do echo y; done", { wait_seconds: 0 });
    await expect
      .poll(async () => (await workspace.call("glob", { pattern: "*" })).text, { timeout: 30_000, interval: 5 })
      .toBe("began");
    // Had the loop held this thread, it would have reached its own limit by now.
    expect((await workspace.call("stop_command", { command_id })).data.status).toBe("stopped");
  });

  test.each([
    ["loop", "while true; do :; done"],
    ["output", "x=$(printf '%100000s'); while true; do echo \"$x\"; done"],
    ["string", "x=x; while true; do x=$x$x; done"],
    ["file", "printf '%1000000s' > f; while cat f f > g && mv g f; do :; done; exit 1"],
    ["recursion", "f() { f; }; f"],
  ])("%s ends by itself, and the sandbox goes on", async (_, command) => {
    const { bash } = await sandbox();
    const result = await bash(command);
    expect(result.status).toBe("exited");
    expect(result.exit_code).not.toBe(0);
    expect((await bash("echo fine")).output).toBe("fine\n");
  });

  test.each([
    [
      "bit by bit",
      `awk 'BEGIN { s = sprintf("%9000d", 1); for (j = 0; j < 9; j++) s = s s; while (1) a[i++] = toupper(s i) }'`,
    ],
    // Node 24 cannot stop this one inside its thread, and aborts the process.
    ["at once", `awk 'BEGIN { s = "{},"; for (j = 0; j < 22; j++) s = s s; print "[" s "{}]" }' > j; jq length j`],
  ])("that fills memory %s is killed, and the files stay", async (_, hog) => {
    const { bash } = await sandbox();
    expect(await bash(`echo kept > f; ${hog}`)).toMatchObject({
      exit_code: 137,
      output: expect.stringContaining("256 MB"),
    });
    expect((await bash("cat f")).output).toBe("kept\n");
  });

  test("cannot store more than the limits", () => {
    const files = new MemoryFiles();
    const big = new Uint8Array(40 * 2 ** 20);
    files.write("/a", big, false);
    expect(() => files.write("/a", big, true)).toThrow(/sandbox is full/);
    files.remove("/a");
    files.write("/b", big, false);
    expect(() => {
      for (let index = 0; index < 30_000; index++) files.makeDirectory(`/${index}`, false);
    }).toThrow(/sandbox is full/);
  });
});

test("only the built-in sandbox holds the manual, as a skill", async () => {
  const catalog = makeCatalog({
    "scratch.yaml": "id: scratch\nkind: virtual\ndescription: d",
    "near.yaml": "id: near\nkind: virtual\ndescription: d\nworkspace_directory: ~/x",
  });
  expect(await catalog.load()).toMatchObject([{ line: 4, message: expect.stringContaining("absolute path") }]);
  const workspace = await Workspace.open(catalog, { environment: "scratch" });
  expect(workspace.location.workingDirectory).toBe("/workspace");
  expect(await workspace.instructions()).toContain(
    "- stepgate (/skills/stepgate/SKILL.md on stepgate): The Stepgate manual",
  );
  expect((await workspace.call("glob", { pattern: "/skills/**" })).text).toBe("[No paths match.]");
  const page = await (await catalog.open("stepgate")).readFile("/skills/stepgate/executors/shell.md");
  expect(String(page)).toBe(readFileSync(join(import.meta.dirname, "../../../docs/executors/shell.md"), "utf8"));
});

test("an idle sandbox lets the process exit", async () => {
  const program = `import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
    import { environmentKinds as kinds } from "@stepgate/environment-virtual";
    const workspace = await Workspace.open(new EnvironmentCatalog({ kinds }), { environment: "stepgate" });
    console.log((await workspace.call("bash", { command: "echo hi", wait_seconds: 50 })).data.output);`;
  const options = { cwd: join(import.meta.dirname, ".."), timeout: 28_000 };
  expect((await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], options)).stdout).toBe(
    "hi\n\n",
  );
});
