import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isAlive, tempDirectory } from "@stepgate/test-support";
import { KEY } from "@stepgate/test-support/fakes/model-server";
import { pidIn, sleeper } from "@stepgate/test-support/harness/sleeper";
import { expect, it } from "vitest";
import { CAREFUL, chatProject, chatServer, env } from "./chat-project.js";
import { PATIENCE } from "./harness.js";

const bash = (command) => ({ calls: [["bash", { command }]] });

it("keeps a finished call over kill -9 and a torn line, privately, and resumes with an empty sandbox", async () => {
  const { cwd, start, run, json, seen } = await chatProject([
    bash(`echo finished ${KEY} | tee kept`),
    { fault: "hang" },
    bash("cat kept"),
    { text: "Gone." },
  ]);
  const first = start(["chat", "--executors", "stepgate", "--model", "main/small", "Deploy."], { env, input: "A log" });
  await expect.poll(() => seen.length, PATIENCE).toBe(2);
  const [id] = /\b[0-9a-f]{12}\b/.exec(first.seen.stderr);
  expect(await run("chat --continue", { env, input: "Hi" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`is open in process ${first.child.pid}`),
  });
  first.child.kill("SIGKILL");
  await first.done;

  const folder = join(cwd, ".stepgate/conversations");
  const file = join(folder, `${id}.jsonl`);
  expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(readFileSync(file, "utf8")).not.toContain(KEY);
  appendFileSync(file, '{"version":1,"entr');
  expect(await json(`chat --resume ${id}`, { env, input: "And?" })).toMatchObject({ model: "small", conversation: id });
  expect(seen[3].userTexts[0]).toBe("Deploy.\n\nA log");
  expect(seen[3].results).toEqual([expect.stringContaining("finished ***"), expect.stringContaining("No such file")]);

  expect((await run("chat --list", { env })).stdout).toMatch(new RegExp(`${id} .* default +- +Deploy. A log\n`));
  expect((await run(`chat --delete ${id}`, { env })).code).toBe(0);
  expect(readdirSync(folder)).toEqual([".gitignore"]);
});

it("from a pipe, follows --cwd, /model and /compact, shows a patch, and answers no to a question", async () => {
  const patch = "*** Begin Patch\n*** Add File: new.txt\n+a line\n*** End Patch";
  const { cwd, run, seen } = await chatProject(
    [{ calls: [["apply_patch", { patch }]] }, { text: "Refused." }, { text: "Yes?" }, { text: "A summary." }],
    CAREFUL,
  );
  const input = "Write it.\n/model main/small\ny\n/compact\n";
  const { code, stdout, stderr } = await run("chat --agent careful --cwd api", { env, input });
  expect([code, stdout], stderr).toEqual([0, "Refused.\nYes?\n"]);
  expect(stderr).toContain(`Working on local in ${cwd}/api\n`);
  expect(stderr).toContain("apply_patch\n  *** Add File: new.txt\n  +a line\n");
  expect(stderr).toContain("200 tokens in and 40 out so far");
  expect(seen.map(({ model }) => model)).toEqual(["big", "big", "small", "small"]);
  expect(seen[1].results[0]).toContain("no terminal");
  expect(existsSync(join(cwd, "api/new.txt"))).toBe(false);
});

it("with --url, says why it is refused, outlives a restart of the server, and takes its commands with it", async () => {
  const pidFile = join(tempDirectory(), "pid");
  const script = [bash("pwd"), { text: "Here." }, { calls: [sleeper(pidFile)] }, { fault: "hang" }];
  const { cwd, server, serve, client, start, run, seen } = await chatServer(script);
  const line = `chat --url ${server.url}`;
  const [opened, secure] = await Promise.all(
    [line, line.replace("http:", "https:")].map((given) => run(given, { ...client, input: "" })),
  );
  expect(opened.stderr).toContain(` on ${server.url}, with the agent`);
  expect(secure.stderr).toContain("Write http://");
  const refused = await Promise.all([
    run(line, { ...client, env: {}, input: "Hi" }),
    run("chat --list", { ...client, env: { STEPGATE_TOKEN: "approver-secret", STEPGATE_URL: server.url } }),
    run(`${line} --agent nobody`, { ...client, input: "Hi" }),
  ]);
  expect(refused).toEqual([
    { code: 1, stdout: "", stderr: expect.stringContaining("Set STEPGATE_TOKEN") },
    { code: 1, stdout: "", stderr: expect.stringContaining("needs the role admin") },
    { code: 2, stdout: "", stderr: expect.stringContaining('no agent "nobody"') },
  ]);

  const chat = start(line, client);
  chat.child.stdin.write(`/cd ${cwd}/api\n`);
  await chat.shows(`${cwd}/api`);
  server.child.kill("SIGTERM");
  expect((await server.done).code).toBe(0);
  await serve(new URL(server.url).port);
  chat.child.stdin.write("Where?\nSleep.\n");
  const pid = await pidIn(pidFile);
  await expect.poll(() => seen.length, PATIENCE).toBe(4);
  expect(chat.seen.stderr).toContain("It is open again");
  expect(seen[1].results[0]).toContain(`${cwd}/api`);
  chat.child.kill("SIGKILL");
  await expect.poll(() => [seen[3].closed, isAlive(pid)], PATIENCE).toEqual([true, false]);
  expect(readdirSync(client.cwd)).toEqual([]);
});

it("takes a command in any case, warns of an empty reply, and says what became of its environment", async () => {
  const db = (more = "") => `id: db\nkind: local\ndescription: Data\nworkspace_directory: /\n${more}`;
  const { cwd, run } = await chatProject([{ text: "" }], { "environments/db.yaml": db() });
  const [first, blank] = await Promise.all([
    run("chat", { env, input: "/Executor db\nHi\n" }),
    run(["chat", "--url", ""], { env }),
  ]);
  expect(first.stderr).toMatch(/Working on db in \/\n.*reply was empty/s);
  expect(blank).toMatchObject({ code: 2, stderr: expect.stringContaining("It is empty") });
  writeFileSync(join(cwd, "environments/db.yaml"), db("local: {pass_env: [OTHER]}"));
  expect((await run("chat --continue", { env, input: "" })).stderr).toContain("environment db has changed");
  rmSync(join(cwd, "environments/db.yaml"));
  expect((await run("chat --continue", { env, input: "" })).stderr).toContain("give --executor");
});
