import { join } from "node:path";
import { findSshd, isAlive, startSshd, tempDirectory, writeFiles } from "@stepgate/test-support";
import { KEY } from "@stepgate/test-support/fakes/model-server";
import { pidIn, sleeper } from "@stepgate/test-support/harness/sleeper";
import { expect, it, onTestFinished } from "vitest";
import { chatProject, env } from "./chat-project.js";
import { PATIENCE, project, SCRIPT } from "./harness.js";

const pwd = { calls: [["bash", { command: "pwd" }]] };

it.skipIf(!findSshd())("starts on local where it was run, and follows /cd and /executor", async () => {
  const sshd = await startSshd();
  onTestFinished(() => sshd.stop());
  const remote = tempDirectory({ "AGENTS.md": "Rules of the box." });
  const { cwd, run, seen } = await chatProject(
    [pwd, { text: "One." }, pwd, { text: "Two." }, pwd, { text: `Three \x1b[2J${KEY}` }, { text: "Four." }],
    { "environments/box.yaml": sshd.environmentFile("box", remote) },
  );
  const input =
    "/var/log is full\n/cd api\nAnd now?\n\n/executor box\n/executor\nThere?\n/executors box\n/clear\nLast.\n";
  const { code, stdout, stderr } = await run("chat", { env, input });
  expect([code, stdout.replace(/(?<=2J).*/, "")], stderr).toEqual([0, "One.\nTwo.\nThree \\u001b[2J\nFour.\n"]);
  expect(stdout).not.toContain(KEY);
  expect(stderr).toContain(`* box ${remote}`);
  expect(seen[0].tools.bash.properties.executor.enum).toEqual(["local", "stepgate", "box"]);
  expect(seen[5].results).toEqual(
    [cwd, `${cwd}/api`, remote].map((path) => expect.stringMatching(`${path}$|${path}\n`)),
  );
  expect(seen[4].userTexts[2]).toMatch(/location has changed.*box \(default\)/s);
  expect(seen[4].system).toContain("Rules of the box.");
  expect(seen[6].userTexts).toHaveLength(1);
  expect(seen[6].tools.bash.properties.executor).toBeUndefined();
});

it("takes an agent and a model, and prints a reply as JSON", async () => {
  const { json, seen } = await chatProject([{ text: "Hello." }], {
    "agents/reader.yaml": "name: reader\ninstructions: Only read.\ntools: [grep]",
  });
  expect(await json("chat --agent reader --model main/small", { env, input: "Hi" })).toMatchObject({
    text: "Hello.",
    model: "small",
    usage: { input_tokens: 100 },
  });
  expect([Object.keys(seen[0].tools), seen[0].system.split("\n")[0]]).toEqual([["grep"], "Only read."]);
});

it.each([
  ["chat --agent nobody", "Hi", env, 2, /no agent "nobody"/],
  ["chat --model big", "Hi", env, 2, /provider\/model/],
  ["chat", "Hi", {}, 2, /MODEL_KEY/],
  ["chat", "Hi", { MODEL_KEY: "not-the-key" }, 1, /HTTP 401/],
  ["chat", "/cd nowhere\nDelete it all.", env, 2, /no directory/],
  ["chat --executor stepgate", "/cd /tmp", env, 2, /cannot be changed/],
  ["chat --resume nothing", "Hi", env, 2, /no conversation "nothing"/],
  ["chat", "/dc api", env, 2, /no command \/dc.*\/cd/s],
])("%s ends on %j with a message and no further turn", async (line, input, variables, code, message) => {
  const { run } = await chatProject([]);
  const result = await run(line, { env: variables, input });
  expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/\n\s+at /);
});

it("says what to set when there is no config", async () => {
  expect(await project().run("chat", { input: "Hi" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("executors.agent.default_model"),
  });
});

it.skipIf(!SCRIPT)("on a terminal, survives an error and Ctrl-C, and stops its commands on Ctrl-D", async () => {
  const file = join(tempDirectory(), "pid");
  const { terminal, seen } = await chatProject([
    { calls: [sleeper(file)] },
    { fault: "hang" },
    { text: "Still here." },
  ]);
  const session = terminal("stepgate chat", env);
  await session.shows("> ");
  session.type("/cd nowhere\r");
  await session.shows("no directory");
  session.type("Begin.\r");
  const pid = await pidIn(file);
  await expect.poll(() => seen.length, PATIENCE).toBe(2);
  session.type("\x03");
  await session.shows("The turn was stopped.");
  session.type("Hello?\r");
  await session.shows("Still here.");
  expect([seen[1].closed, isAlive(pid)]).toEqual([true, true]);
  session.type("\x04");
  expect((await session.done).code).toBe(0);
  await expect.poll(() => isAlive(pid), PATIENCE).toBe(false);
});

it("finds an environment that is added while it runs, and shows a mistake in a file once", async () => {
  const { cwd, start, seen } = await chatProject([{ text: "One." }, { text: "Two." }, { text: "Three." }], {
    "environments/old.yaml": "id: old",
  });
  const chat = start("chat", { env });
  chat.child.stdin.write("Hi\n");
  await chat.shows("One.");
  const before = chat.seen.stderr.split("old.yaml").length;
  writeFiles(cwd, {
    "environments/late.yaml": "id: late\nkind: virtual\ndescription: d",
    "environments/wrong.yaml": "id: wrong\nkind: nothing\ndescription: d",
  });
  chat.child.stdin.end("And now?\n/executor late\nThere?\n");
  const { code, stderr } = await chat.done;
  expect(seen[1].tools.bash.properties.executor.enum).toContain("late");
  expect(stderr).toContain("Working on late in /workspace");
  expect([code, stderr.split("old.yaml").length, stderr.split("wrong.yaml:").length]).toEqual([0, before, 2]);
});
