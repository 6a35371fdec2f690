import { once } from "node:events";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isAlive, tempDirectory, writeFiles } from "@stepgate/test-support";
import { describe, expect, test, vi } from "vitest";
import { TOOL_NAMES, Workspace } from "../src/index.js";
import { localFile, makeCatalog, makeWorkspace } from "./helpers.js";

const withOther = () => ({
  "environments/other.yaml": localFile("other", tempDirectory({ where: "other", "sub/x": "" })),
  "work/where": "local",
});
const read = async (workspace, input = {}) => (await workspace.call("read_file", { path: "where", ...input })).text;

async function pidIn(work) {
  await expect.poll(() => existsSync(join(work, "pid")), { timeout: 30_000 }).toBe(true);
  return Number(readFileSync(join(work, "pid"), "utf8"));
}
const SLEEP = "echo $$ > new; mv new pid; exec sleep 100";

describe("the executor argument", () => {
  test("appears with a second environment, also one added later", async () => {
    const { workspace, catalog, directory } = await makeWorkspace();
    expect(workspace.tools().map(({ name }) => name)).toEqual(TOOL_NAMES);
    expect(workspace.tools().filter(({ jsonSchema }) => jsonSchema.properties.executor)).toEqual([]);
    writeFiles(directory, withOther());
    await catalog.load();
    expect(workspace.tools().map(({ jsonSchema }) => jsonSchema.properties.executor)).toMatchObject(
      Array(9).fill({ enum: ["local", "other"], description: expect.stringContaining("other: About other") }),
    );
    expect([await read(workspace, { executor: null }), await read(workspace, { executor: "other" })]).toEqual([
      "     1\tlocal",
      "     1\tother",
    ]);
  });

  test("never falls back to the default", async () => {
    const { workspace } = await makeWorkspace(withOther(), { environments: ["local"] });
    expect(await read(workspace, { executor: "other" })).toMatch(/"other" is not available here/);
    expect(await read(workspace, { environment: "other" })).toMatch(/Unrecognized key/);
  });
});

test("a tool that is left out cannot be called", async () => {
  const { workspace, catalog } = await makeWorkspace({}, { tools: ["glob"] });
  expect(await workspace.call("bash", { command: "true" })).toMatchObject({
    isError: true,
    text: 'There is no tool "bash". The tools are: glob.',
  });
  await expect(Workspace.open(catalog, { tools: ["bsh"] })).rejects.toThrow(/no tool "bsh"/);
});

describe("a work location", () => {
  test("can narrow what is allowed, and never widen it", async () => {
    const { workspace, catalog } = await makeWorkspace(withOther(), { allowed: ["other"] });
    expect(await read(workspace)).toContain("other");
    await expect(workspace.changeLocation({ environment: "local" })).rejects.toThrow(/not available/);
    await expect(Workspace.open(catalog, { allowed: ["other"], environments: ["local"] })).rejects.toThrow(
      /not available/,
    );
    expect((await workspace.changeLocation({ environments: "all" })).environments).toMatchObject([{ id: "other" }]);
    await expect(Workspace.open(catalog, { allowed: ["stepgate"] })).rejects.toThrow(
      /Install the package @stepgate\/environment-virtual/,
    );
  });

  test.each(["..", "/", "up"])("that is confined refuses %s", async (workingDirectory) => {
    const { catalog, work } = makeCatalog();
    symlinkSync("..", join(work, "up"));
    await expect(Workspace.open(catalog, { confined: true, workingDirectory })).rejects.toThrow(/must be inside/);
  });

  test("changes only when idle, stops what runs, and is told to the model once", async () => {
    const { workspace, work } = await makeWorkspace(withOther());
    let changing: Promise<unknown>;
    let pid: number;
    await workspace.turn(async (notice) => {
      expect(notice).toBeUndefined();
      changing = workspace.changeLocation({ environment: "other", workingDirectory: "sub" });
      await workspace.call("bash", { command: SLEEP, wait_seconds: 0 });
      pid = await pidIn(work);
      expect([await read(workspace), isAlive(pid)]).toEqual(["     1\tlocal", true]);
    });
    expect(await workspace.turn(async (notice) => notice)).toMatch(/has changed.*other \(default\), in \S+\/sub:/s);
    expect(await changing).toMatchObject({ environment: "other" });
    await expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false);
    expect(await workspace.turn(async (notice) => notice)).toBeUndefined();
  });

  test("that is refused changes nothing", async () => {
    const { workspace, work } = await makeWorkspace();
    await workspace.call("bash", { command: SLEEP, wait_seconds: 0 });
    await expect(workspace.changeLocation({ workingDirectory: "missing" })).rejects.toThrow(/no directory/);
    expect([workspace.location.workingDirectory, isAlive(await pidIn(work))]).toEqual([work, true]);
  });
});

test("cancelling a call kills its command", async () => {
  const { workspace, work } = await makeWorkspace();
  const cancel = new AbortController();
  const calling = workspace.call("bash", { command: SLEEP, wait_seconds: 100 }, { signal: cancel.signal });
  const pid = await pidIn(work);
  cancel.abort(new Error("enough"));
  await expect(calling).rejects.toThrow("enough");
  await expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false);
});

test("spawn gives raw streams and literal arguments, until the workspace closes", async () => {
  const { workspace } = await makeWorkspace();
  const server = await workspace.spawn(["sh", "-c", 'read line; echo "$line $0 $KEY"; cat', "$(a b)"], {
    env: { KEY: "k" },
  });
  server.stdin.write("hi\n");
  expect(String((await once(server.stdout, "data"))[0])).toBe("hi $(a b) k\n");
  await workspace.close();
  expect(await server.exited).toBe(137);
  await expect(workspace.call("list_commands", {})).rejects.toThrow(/closed/);
});

test("long instructions may be cut in the middle of a character", async () => {
  const { workspace } = await makeWorkspace({ "work/AGENTS.md": `x${"é".repeat(40_000)}` });
  expect(await workspace.instructions()).toContain("éé\n[Cut at 64 KB.");
});

test("instructions and skills come from the default environment", async () => {
  const logger = { ...console, warn: vi.fn() };
  const files = {
    ...withOther(),
    "work/AGENTS.md": "Run make first.",
    "work/.agents/skills/deploy/SKILL.md": "---\r\nname: ship\r\ndescription: >\r\n  Ships\r\n  it\r\n---\r\nLong body",
    "work/.agents/skills/colon/SKILL.md": "---\ndescription: Use when: always\n---\n",
    "work/.agents/skills/bare/SKILL.md": "No header",
    "work/.agents/skills/README.md": "",
  };
  const { workspace, work } = await makeWorkspace(files, { logger });
  const text = await workspace.instructions();
  expect(text).toContain("Run make first.");
  expect(text).toContain(`- ship (${work}/.agents/skills/deploy/SKILL.md on local): Ships it`);
  expect(text).toContain("on local): Use when: always");
  expect(text).not.toContain("Long body");
  expect(logger.warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("bare/SKILL.md"));
  await workspace.changeLocation({ environment: "other" });
  expect(await workspace.instructions()).not.toMatch(/make first|Ships/);
});

async function withLostDirectory(options = {}) {
  const lost = tempDirectory();
  const { workspace } = await makeWorkspace({ "environments/lost.yaml": localFile("lost", lost) }, options);
  rmSync(lost, { recursive: true });
  return { workspace, refusal: { code: "bad_location", message: `There is no directory ${lost} on lost.` } };
}

test("a move to an environment that cannot be used is refused, and stops no command", async () => {
  const { workspace, refusal } = await withLostDirectory();
  await workspace.call("bash", { command: "sleep 600", wait_seconds: 0 });
  await expect(workspace.changeLocation({ environment: "lost" })).rejects.toMatchObject(refusal);
  expect(workspace.location.environment).toBe("local");
  expect((await workspace.call("list_commands", {})).text).toContain('"status":"running"');
});

test("no model is told to work in a directory that is not there", async () => {
  const { workspace, refusal } = await withLostDirectory({ environment: "lost" });
  await expect(workspace.instructions()).rejects.toMatchObject(refusal);
});
