import { basename } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { setUp } from "./support.js";

const KINDS = {
  pipelines: { text: (says) => `name: restart\nsteps: [{name: a, executor: scripted, prompt_template: ${says}}]` },
  steps: {
    text: (says) => `name: restart\nexecutor: scripted\nprompt_template: ${says}`,
    user: { "pipelines/user.yaml": "name: restart\nsteps: [{use: restart}]" },
  },
};

const inForce = (engine) =>
  engine.run("restart").then(
    ({ steps }) => steps[0].parsed_output.summary,
    ({ code }) => code,
  );
const refused = (engine) =>
  engine.problems.filter(({ message }) => message.includes("already has")).map(({ file }) => basename(file));

describe.each(Object.entries(KINDS))("two %s with one name", (folder, { text, user }) => {
  async function reloadAndRestart(original, changes) {
    const directory = tempDirectory({ [`${folder}/${original}`]: text("original"), ...user });
    const { engine } = await setUp([], { directory });
    for (const [file, content] of Object.entries(changes)) writeFiles(directory, { [`${folder}/${file}`]: content });
    await engine.reload();
    const engines = [engine, (await setUp([], { directory })).engine];
    return Promise.all(engines.map(async (one) => [await inForce(one), refused(one)]));
  }

  test.each([
    ["restart.yaml", "restart-copy.yaml", "original"],
    ["restart.yml", "Copy of restart.yaml", "original"],
    ["10-restart.yaml", "10-restart (1).yaml", "original"],
    ["20-restart.yaml", "10-restart.yaml", "copy"],
  ])("%s is copied to %s: the %s is in force after a reload and after a restart", async (original, copy, winner) => {
    const expected = [winner, [winner === "copy" ? original : copy]];
    expect(await reloadAndRestart(original, { [copy]: text("copy") })).toEqual([expected, expected]);
  });

  test("a syntax error in the original does not put the copy in force", async () => {
    expect(await reloadAndRestart("restart.yaml", { "copy.yaml": text("copy"), "restart.yaml": "name: [" })).toEqual([
      ["original", ["copy.yaml"]],
      ["bad_pipeline", ["copy.yaml"]],
    ]);
  });
});

test("a child that is found beside a named file follows the same rule", async () => {
  const { text } = KINDS.pipelines;
  const directory = tempDirectory({
    "x/main.yaml": "name: main\nsteps: [{name: a, executor: calling, executor_config: {pipeline: restart}}]",
    "x/restart-copy.yaml": text("copy"),
    "x/restart.yaml": text("original"),
  });
  const { engine } = await setUp([], { pipelineFiles: [`${directory}/x/main.yaml`] });
  expect(await inForce(engine)).toBe("original");
});
