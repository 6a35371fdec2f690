import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, it } from "vitest";
import { BIN, launch, onTerminal, SCRIPT } from "./harness.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const node = (cwd: string, ...args: string[]) => launch(process.execPath, args, { cwd }).done;

/** In the same place under another root, so that its database and any edits stay out of the repository. */
function copyExample(name: string) {
  const root = tempDirectory({ "package.json": '{"type": "module"}' });
  const folder = join(root, "examples", name);
  cpSync(join(ROOT, "examples", name), folder, { recursive: true, filter: (path) => !path.endsWith(".stepgate") });
  mkdirSync(join(root, "apps"));
  symlinkSync(join(ROOT, "apps/cli"), join(root, "apps/cli"));
  symlinkSync(join(ROOT, "examples/node_modules"), join(root, "examples/node_modules"));
  return folder;
}

describe("restart-service", () => {
  const demo = (...args: string[]) => node(copyExample("restart-service"), "run.js", ...args);

  it("is what npm start runs", () => {
    const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    expect(scripts.start).toMatch(/ node examples\/restart-service\/run.js$/);
  });

  it("uses up the limit, and then still mends the service with no terminal", async () => {
    const folder = copyExample("restart-service");
    const limited = await node(folder, "run.js", "limit");
    expect([limited.code, limited.stdout]).toEqual([0, expect.stringMatching(/The service is down.*is used up/s)]);

    const { code, stdout, stderr } = await node(folder, "run.js");
    expect(stdout).toContain("the demo script answers the approval in a person's place");
    expect(stdout).toMatch(/Its log says: error: out of memory.*The service is up.*checkout: completed/s);
    expect(stderr).not.toMatch(/warn(ing)?: /);
    expect(code).toBe(0);
    const show = /node (\S+ runs show .*)/.exec(stdout)?.[1] ?? "";
    expect((await node(folder, ...show.split(" "))).stdout).toContain("Approved by ana");
  });

  // The server's tests show every ending of the pipeline. These are the demo's own ways to act on a run.
  it.each([
    ["clears", "checkout: cancelled. The alert was resolved."],
    ["cancelled", "starting release 1.9"],
  ])("shows the ending %s", async (ending, text) => {
    expect(await demo(ending)).toMatchObject({ code: 0, stdout: expect.stringContaining(text) });
  });

  it.skipIf(!SCRIPT)("lets the person at a terminal choose", async () => {
    const session = onTerminal(`'${process.execPath}' run.js`, { cwd: copyExample("restart-service") });
    for (const [prompt, answer] of [
      ["[yes/no]", "yes"],
      ["(restart, restart_and_scale)", "restart_and_scale"],
      ["[2]", "3"],
    ]) {
      await session.shows(prompt);
      session.type(`${answer}\r`);
    }
    const { code, stdout } = await session.done;
    expect(stdout).toMatch(/starting release 2.0, replicas: 3.*checkout: completed/s);
    expect([code, stdout.includes("in a person's place")]).toEqual([0, false]);
  });
});

describe("host-check", () => {
  it("reports on this machine, twice, and its children can be listed with SQL", async () => {
    const folder = copyExample("host-check");
    const first = await node(folder, "run.js");
    expect(first.stdout).toMatch(/disk: \d+% .*\n {2}memory: \d+% .*\n {2}cpu: \d+% /);
    expect(first.stdout + first.stderr).not.toMatch(/warn(ing)?: |Largest processes/);

    const desk = join(folder, "desk.js");
    writeFileSync(desk, readFileSync(desk, "utf8").replace("limit: 90", "limit: -1"));
    const second = await node(folder, "run.js");
    expect(second.stdout).toContain("Ticket 1 is open.");
    expect([first.code, second.code]).toEqual([0, 0]);

    const { DatabaseSync } = createRequire(join(ROOT, "apps/engine/package.json"))("@photostructure/sqlite");
    const database = new DatabaseSync(join(folder, ".stepgate/runs.db"));
    const id = /run ([\w-]{36})/.exec(first.stdout)?.[1];
    const children = database.prepare(`SELECT * FROM pipeline_runs WHERE parent_run_id = '${id}'`).all();
    database.close();
    expect(children.map((row) => `${row.pipeline_name} ${row.status}`)).toEqual(
      Array(3).fill("inspect-resource completed"),
    );
  });

  it("escalates when a script has been edited", async () => {
    const folder = copyExample("host-check");
    appendFileSync(join(folder, "scripts/measure.sh"), "# edited\n");
    const { code, stdout, stderr } = await node(folder, "run.js");
    expect([code, stdout.includes("received this report")]).toEqual([3, false]);
    expect(stderr).toMatch(/checksum/);
  });

  it.skipIf(!SCRIPT).each(["yes", "no"])("asks on a terminal, and goes on after a %s", async (answer) => {
    const session = onTerminal(`'${process.execPath}' run.js`, { cwd: copyExample("host-check") });
    await session.shows("[yes/no]");
    session.type(`${answer}\r`);
    const { code, stdout } = await session.done;
    expect(stdout).toContain("received this report");
    expect([code, stdout.includes('The script "largest')]).toEqual([0, answer === "yes"]);
  });
});

it("autonomy is earned, withdrawn and earned again, and the command shows what it leaves", async () => {
  const folder = copyExample("autonomy");
  const { code, stdout, stderr } = await node(folder, "run.js");
  expect([code, stderr]).toEqual([0, ""]);
  // Only what does not depend on the audit's draw. That it draws every case has odds below 1 in 10^15.
  const story = [
    "answers and the restarts are SIMULATED",
    "all 93 cases.*0.8 or more, where they rejected 0 of 70",
    "next 80 cases, [1-9]\\d* were approved with no person",
    'Withdrawn.*"approve" no longer decides by itself',
    "all 171 cases.*0.8 or more",
    "next 40 cases, [1-9]\\d* were approved with no person",
  ];
  expect(stdout).toMatch(new RegExp(story.join(".*"), "s"));
  expect((await node(folder, BIN, "autonomy", "restart-worker")).stdout).toMatch(/Earned.*Last withdrawn/s);
});

it.each(["autonomy", "host-check", "restart-service"])("%s is valid under --strict", async (name) => {
  const { code, stdout } = await node(copyExample(name), BIN, "validate", "--strict");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Checked \d files: no problems.\n$/)]);
});

it.each([
  ["standalone-executor", /answered 201\.\nTicket 41: Disk "data" is full\n$/],
  ["embedded", /^completed: Every label is there\.\nescalated: Missing: owner\.\n$/],
])("%s runs and exits by itself", async (name, output) => {
  expect(await node(ROOT, `examples/${name}/index.js`)).toEqual({
    code: 0,
    stdout: expect.stringMatching(output),
    stderr: "",
  });
});

const EXAMPLES = fileURLToPath(new URL("../../../examples", import.meta.url));

function pipelinesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return /^(\.|node_modules$)/.test(entry.name) ? [] : pipelinesIn(path);
    return /(?<!\.test)\.ya?ml$/.test(entry.name) && /^steps:/m.test(readFileSync(path, "utf8")) ? [path] : [];
  });
}

it("every example pipeline has a test file beside it, and all of them pass", async () => {
  const { code, stdout } = await launch(process.execPath, [BIN, "test", "--json"], { cwd: EXAMPLES }).done;
  const { files } = JSON.parse(stdout);
  const wanted = pipelinesIn(EXAMPLES).map((file) => file.replace(/\.ya?ml$/, ".test.yaml"));
  expect(files.map(({ file }) => file).sort()).toEqual(wanted.sort());
  expect(files.flatMap(({ problems, cases }) => [...problems, ...cases.flatMap(({ failures }) => failures)])).toEqual(
    [],
  );
  expect(code).toBe(0);
});
