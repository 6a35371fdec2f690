import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { makeWorkspace } from "./helpers.js";

const skill = (description) => `---\ndescription: <${description}>\n---`;
const FILES = {
  "AGENTS.md": "<above>",
  "work/AGENTS.md": "<root>",
  "work/.agents/skills/build/SKILL.md": skill("root build"),
  "work/.agents/skills/ship/SKILL.md": skill("root ship"),
  "work/lib/.git": "gitdir: elsewhere",
  "work/lib/api/AGENTS.md": "<api>",
  "work/lib/api/.agents/skills/build/SKILL.md": skill("api build"),
  "work/web/AGENTS.md": "<web>",
};
const read = async (workspace) => (await workspace.instructions()).match(/(?<=<)[a-z ]+(?=>)/g);

test("after a move, instructions come from the start down, and the nearer of two skills wins", async () => {
  const { workspace } = await makeWorkspace(FILES);
  await workspace.changeLocation({ workingDirectory: "lib/api" });
  expect(await read(workspace)).toEqual(["root", "api", "api build", "root ship"]);
});

test("they start at the repository's root, and outside the start only there", async () => {
  const { workspace, directory } = await makeWorkspace({ ...FILES, ".git/HEAD": "", "other/.git/HEAD": "" });
  expect(await read(workspace)).toEqual(["above", "root", "root build", "root ship"]);
  writeFiles(directory, { "other/AGENTS.md": "<other>", "other/src/.keep": "" });
  await workspace.changeLocation({ workingDirectory: "../other/src" });
  expect(await read(workspace)).toEqual(["other"]);
});

test("a confined workspace reads nothing above its directory, even by way of a link", async () => {
  const { workspace, directory, work } = await makeWorkspace({ ...FILES, ".git/HEAD": "" }, { confined: true });
  symlinkSync(directory, join(work, "up"));
  await workspace.changeLocation({ workingDirectory: "up/work/web" });
  expect(await read(workspace)).not.toContain("above");
  await workspace.changeLocation({ workingDirectory: join(work, "web") });
  expect(await read(workspace)).toEqual(["root", "web", "root build", "root ship"]);
});
