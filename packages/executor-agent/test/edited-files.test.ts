import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "./helpers.js";

const REDEFINED = "The definition of the environment db has changed";

async function project(agent = "") {
  const root = tempDirectory({
    "agents/default.yaml": `name: default\n${agent}`,
    "envs/.keep": "",
    "one/.keep": "",
    "two/.keep": "",
  });
  const write = (file, text) => writeFileSync(join(root, file), text);
  const point = (folder, more = "") =>
    write("envs/db.yaml", `id: db\nkind: local\ndescription: Data\nworkspace_directory: ${root}/${folder}\n${more}`);
  point("one");
  const catalog = new EnvironmentCatalog({ environmentsDirectory: join(root, "envs") });
  const { executor, seen } = await setUp(
    () => (seen.length % 2 ? { calls: [["bash", { command: "pwd" }]] } : { text: "Done." }),
    { options: { catalog, agents: [], agentsDirectory: join(root, "agents") } },
  );
  async function say(conversation) {
    const told = [];
    await executor.loadFiles();
    await conversation.send("Go.", { onTrace: ({ type, content }) => type === "files_changed" && told.push(content) });
    return { person: told.join(), model: seen.at(-1).userTexts.at(-1), result: seen.at(-1).results.at(-1) };
  }
  return { root, write, point, catalog, executor, seen, say };
}

const containing = (text) => expect.stringContaining(text);

test("an edited environment applies at the next turn and at a resume, and is told once", async () => {
  const { root, point, executor, say } = await project();
  const first = await executor.openConversation({ environment: "db", workingDirectory: "." });
  await say(first);
  const exported = first.export();
  expect((await executor.openConversation({ resume: exported })).warning).toBeUndefined();
  point("two");
  const moved = { model: containing(REDEFINED), result: containing(`${root}/two`) };
  expect(await say(first)).toEqual({ ...moved, person: containing(REDEFINED) });
  expect(await say(first)).toMatchObject({ person: "", model: "Go." });

  const unused = await executor.openConversation({ resume: exported });
  const resumed = await executor.openConversation({ resume: unused.export() });
  expect([unused.warning, resumed.warning]).toEqual([containing(REDEFINED), containing(REDEFINED)]);
  expect(await say(resumed)).toMatchObject(moved);
});

test("a call's revision is that of the environment that it would run on", async () => {
  const { point, catalog } = await project();
  const workspace = await Workspace.open(catalog, { environment: "db" });
  onTestFinished(() => workspace.close());
  const check = () => workspace.check("bash", { command: "pwd" });
  const before = await check();
  point("one", "local: {pass_env: [OTHER]}");
  await catalog.load();
  expect([await check(), workspace.outdated]).toEqual([before, ["db"]]);
  await workspace.renew();
  expect((await workspace.run(before)).text).toContain("did not run");
});

test("a tightened agent holds from the next turn, which stops if it has lost its environment", async () => {
  const { write, executor, seen, say } = await project();
  const conversation = await executor.openConversation();
  await say(conversation);
  write("agents/default.yaml", "name: default\ntool_approval: {otherwise: deny}");
  expect(await say(conversation)).toMatchObject({ person: containing("edited"), result: containing("tool_approval") });
  write("agents/default.yaml", "name: default\ntools: [grep]\nenvironments: [db]");
  await expect(say(conversation)).rejects.toThrow("may no longer use local");
  expect(seen).toHaveLength(4);
  expect(await say(conversation)).toMatchObject({ model: containing("db (default)"), result: containing("no tool") });
  await expect(conversation.changeLocation({ environment: "local" })).rejects.toThrow("not available");
});

test.each([
  ["Default.yaml", "name: default"],
  ["Default.yaml", "tools: ["],
  ["mine.yaml", "name: default\ntools: ["],
])("a broken %s keeps the built-in agent from standing in: %j", async (file, text) => {
  const { root, write, executor } = await project();
  rmSync(join(root, "agents/default.yaml"));
  write(`agents/${file}`, text);
  await expect(executor.openConversation()).rejects.toThrow(new RegExp(`did not load: .*${file}`));
});
