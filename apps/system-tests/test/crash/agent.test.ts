import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { findSshd, startSshd, tempDirectory } from "@stepgate/test-support";
import { startModelServer, verdict } from "@stepgate/test-support/fakes/model-server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BACKENDS } from "../backends.js";
import { dyingJournal, strideOn } from "./dying-journal.js";

const act = (executor, name) => ["bash", { executor, command: `./act.sh ${name}` }];
const PATCH = "*** Begin Patch\n*** Add File: note.txt\n+kept in the sandbox\n*** End Patch";
const MOVE = "*** Begin Patch\n*** Update File: note.txt\n*** Move to: moved.txt\n*** End Patch";

/** The model's answers in the order of an undisturbed run, by who asks and how many results it has. */
const ANSWERS = {
  "agent 0": {
    calls: [
      act("local", "free-here"),
      ["apply_patch", { executor: "stepgate", patch: PATCH }],
      ["apply_patch", { executor: "stepgate", patch: MOVE }],
      ["spawn_agent", { task: "Restart it." }],
    ],
  },
  "subagent 0": { text: "It is stuck.", calls: [act("remote", "free-there"), act("remote", "approved")] },
  "subagent 2": { text: "Restarted." },
  "agent 4": { calls: [act("local", "rejected"), ["read_file", { executor: "stepgate", path: "moved.txt" }]] },
  "agent 6": verdict(),
};
const RESULT_OF = { "free-here": ["agent 4", 0], "free-there": ["subagent 2", 0], approved: ["subagent 2", 1] };
const AGENT = {
  name: "default",
  environments: "all",
  tool_approval: {
    allow: ["read_file", "apply_patch", "spawn_agent", "bash:./act.sh free-*"],
    timeout_seconds: 3600,
    on_reject: "continue",
  },
};

let sshd: Awaited<ReturnType<typeof startSshd>>;

async function startWorld(databaseUrl) {
  const directory = tempDirectory({ "act.sh": '#!/bin/sh\necho "$1" >> acts.log\n' });
  chmodSync(join(directory, "act.sh"), 0o755);
  const requests = [];
  const model = await startModelServer(({ system, results }) => {
    const name = `${system.includes("You are a subagent") ? "subagent" : "agent"} ${results.length}`;
    requests.push({ name, results });
    return ANSWERS[name];
  });
  const files = tempDirectory({
    "agents/default.yaml": JSON.stringify(AGENT),
    "environments/remote.yaml": sshd.environmentFile("remote", directory),
  });
  const config = {
    database: { url: databaseUrl },
    server: { workspace_directory: directory },
    agents_dir: join(files, "agents"),
    environments_dir: join(files, "environments"),
    executors: { agent: { providers: { main: model.provider("anthropic") }, default_model: "main/big" } },
  };
  const steps = [{ name: "fix", executor: "agent", prompt_template: "Fix it." }];
  return {
    requests,
    acts: () => readFileSync(join(directory, "acts.log"), "utf8").split("\n").filter(Boolean),
    reset: () => {
      requests.length = 0;
      writeFileSync(join(directory, "acts.log"), "");
    },
    options: {
      config,
      packageDirectories: [fileURLToPath(new URL("../..", import.meta.url))],
      pipelines: [{ name: "main", stage: "production", steps }],
    },
  };
}

/** Gives how often a person had to resume the run. */
async function seeThrough(engine, id, world) {
  for (let resumes = 0; ; ) {
    const { status } = await engine.waitForRun(id, { until: "waiting" });
    if (status === "interrupted") {
      resumes++;
      await engine.resume(id);
    } else if (status !== "waiting") return resumes;
    for (const { token, message } of await engine.listWaits({ run_id: id })) {
      const [, name] = /act\.sh (\S+)/.exec(message);
      expect(world.acts()).not.toContain(name);
      await engine.signal(token, { value: { decision: name === "approved" ? "approve" : "reject" }, via: "test" });
    }
  }
}

async function expectEnded(engine, id, world, resumes, where) {
  const run = await engine.getRun(id);
  expect(run.status, `${where}: ${run.reason}`).toBe("completed");
  const resultsOf = (name) => world.requests.findLast((request) => request.name === name).results;
  const unknown = Object.entries(RESULT_OF).flatMap(([name, [request, index]]) =>
    resultsOf(request)[index].includes("outcome is unknown") ? name : [],
  );
  // A call is unknown only if it was cut off, which a person has then been told of.
  expect(unknown, where).toHaveLength(resumes);
  const acts = world.acts();
  expect(new Set(acts).size, where).toBe(acts.length);
  expect(new Set([...acts, ...unknown]), where).toEqual(new Set(Object.keys(RESULT_OF)));
  expect(resultsOf("agent 6").slice(2), where).toEqual([
    "Moved note.txt to moved.txt",
    "Restarted.",
    expect.stringContaining("rejected this call"),
    expect.stringContaining("kept in the sandbox"),
  ]);
}

describe.skipIf(!findSshd()).each(BACKENDS)("on $name", ({ name, createDatabase }) => {
  beforeAll(async () => {
    sshd = await startSshd();
  });
  afterAll(() => sshd.stop());
  const stride = strideOn(name, 11);

  test("an agent that crashes at each journal write repeats nothing, and runs nothing unapproved", async () => {
    const database = await createDatabase();
    const world = await startWorld(database.url);
    let [crashPoints, interrupted] = [0, 0];
    for (; ; crashPoints++) {
      const where = `after ${crashPoints * stride} writes`;
      world.reset();
      const backend = await database.open();
      const { journal, died } = dyingJournal(backend.journal, crashPoints * stride);
      let [doomed, executor, id] = [];
      const living = (async () => {
        doomed = await createEngine({ ...world.options, backend: { ...backend, journal, pollMs: 10 } });
        executor = await doomed.getExecutor("agent");
        ({ id } = await doomed.start("main"));
        await seeThrough(doomed, id, world);
        await expectEnded(doomed, id, world, 0, where);
        expect(world.requests.map((request) => request.name)).toEqual(Object.keys(ANSWERS));
        await doomed.close();
      })();
      if (await Promise.race([living.then(() => true), died.then(() => false)])) break;

      // Its journal no longer answers, so this never resolves.
      void doomed?.close({ graceSeconds: 0 });
      await executor?.close();
      const memos = [...((id && (await backend.journal.readHistory(id))?.memos.keys()) ?? [])];
      const finished = Object.keys(ANSWERS).filter((_, index) =>
        memos.some((key) => key.includes(` model ${index + 1}"`)),
      );
      await backend.dispatcher.close();
      await backend.journal.close();

      // The model hears of nothing that a crash could still take back.
      const heard = world.requests.slice(0, -1).map((request) => request.name);
      expect(finished, where).toEqual(expect.arrayContaining(heard));

      const before = world.requests.length;
      const engine = await createEngine({ ...world.options, backend: { ...(await database.open()), pollMs: 10 } });
      if (id) {
        const resumes = await seeThrough(engine, id, world);
        interrupted += resumes;
        await expectEnded(engine, id, world, resumes, where);
        const asked = world.requests.slice(before).map((request) => request.name);
        expect(
          asked.filter((request) => finished.includes(request)),
          where,
        ).toEqual([]);
      }
      await engine.close();
    }
    console.info(`An agent on ${name}: ${crashPoints} crash points, of which ${interrupted} cut off a command`);
    expect(crashPoints * stride).toBeGreaterThan(60);
    if (stride === 1) expect(interrupted).toBeGreaterThanOrEqual(3);
  }, 900_000);
});
