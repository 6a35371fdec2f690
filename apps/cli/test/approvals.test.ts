import { userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "@stepgate/test-support";
import { describe, expect, it } from "vitest";
import { child, PATIENCE, pipeline, probe, project, SCRIPT } from "./harness.js";

const human = (name: string, config: object = {}) => ({
  name,
  executor: "human",
  prompt_template: `Go on with ${name}?`,
  executor_config: config,
  on_low_confidence: "abort",
});
const nested = { ...pipeline("p", [child("sub", "inner"), probe("restart")]), ...pipeline("inner", [human("ask")]) };
const CHOICES = {
  options: ["restart", "scale up"],
  fields: { replicas: { type: "integer", minimum: 1, default: 2 }, ticket: { type: "string" } },
  escalate: [{ after_seconds: 200, approvers: ["ben"] }],
};

describe("approvals", () => {
  it("shows the choices and not the timers, and takes --option and --set", async () => {
    const { run, json } = project(pipeline("p", [human("ask", CHOICES)]));
    const { stderr } = await run("run p --no-wait");
    const [{ token, run_id }] = await json("approvals list");
    const shown = (await run(`runs show ${run_id}`)).stdout;
    for (const text of [stderr, shown]) {
      expect(text).toContain(`approvals approve ${token} --option 'scale up' --set replicas=2`);
      expect(text).not.toMatch(/timer|outside answer/);
    }
    const approve = (...words: string[]) => run(["approvals", "approve", token, ...words]);
    const refused = await approve("--set", "replicas=0");
    expect([refused.code, refused.stderr]).toEqual([
      1,
      expect.stringMatching(/option is required.*"replicas".*"ticket"/s),
    ]);
    await approve("--option", "scale up", "--set", "replicas=3", "--set", "ticket=a=b");
    const { option, values } = (await json(`runs resume ${run_id}`)).steps[0].parsed_output;
    expect([option, values]).toEqual(["scale up", { replicas: 3, ticket: "a=b" }]);
  });

  it("lists one in a child, takes one answer, and says how to resume the top run", async () => {
    const { run, json, calls } = project({ ...nested, "my config.yaml": "" });
    const started = await run("run p --no-wait --json");
    const { id } = JSON.parse(started.stdout);
    const open = await json("approvals list");
    const [{ token }] = open;
    const text = expect.any(String);
    expect(open).toEqual([{ token, run_id: text, step: "ask", message: "Go on with ask?", expires_at: text }]);
    expect(started.stderr).toContain(`stepgate approvals reject ${token}`);

    const approved = await run(["approvals", "approve", token, "--comment", "Fine", "--config", "my config.yaml"]);
    expect(approved.stdout).toContain(`stepgate runs resume ${id} --config 'my config.yaml'`);
    const late = await run(`approvals reject ${token}`);
    expect([approved.code, late.code, calls()]).toEqual([0, 1, []]);
    expect(late.stderr).toContain("already been decided");
    expect([(await run(`runs resume ${id}`)).code, calls()]).toEqual([0, ["restart"]]);
    expect((await run(`runs show ${id}`)).stdout).toContain(
      `${userInfo().username} (guest) answered approve via cli: "Fine"`,
    );
  });

  it("reaches a run that waits off a terminal, whose stdin is never an answer", async () => {
    const { start, run, calls } = project(nested);
    const running = start("run p", { input: "yes\n" });
    await running.shows("approvals reject");
    expect((await run(/approvals reject \w+/.exec(running.seen.stderr)?.[0] ?? "")).code).toBe(0);
    expect([(await running.done).code, calls()]).toEqual([3, []]);
  });

  it("answers as the user whose token is given, and refuses any other token", async () => {
    const users = [
      { name: "elsewhere", role: "admin", token: "${NOT_SET_HERE}" },
      { name: "reader", role: "viewer", token: "reader-token" },
      { name: "oncall", role: "approver", token: "oncall-token" },
    ];
    const { run, json } = project({
      "config.yaml": JSON.stringify({ auth: { users } }),
      ...pipeline("p", [human("ask", { approvers: ["oncall"] })]),
    });
    await run("run p --no-wait");
    const [{ token, run_id }] = await json("approvals list");
    const as = (STEPGATE_TOKEN: string) => run(`approvals approve ${token} --json`, { env: { STEPGATE_TOKEN } });
    const refused = await Promise.all([as("wrong"), as("reader-token"), as("")]);
    expect(refused.map(({ code }) => code)).toEqual([1, 1, 1]);
    expect(refused[0].stderr).toContain("matches nobody");
    expect(refused[1].stderr).toContain("viewer");
    expect(JSON.parse((await as("oncall-token")).stdout).outcome).toBe("settled");
    expect((await json(`runs resume ${run_id}`)).steps[0].parsed_output.decided_by).toBe("oncall");
  });

  it("shows who may decide and who has, and knows a run's id from a token", async () => {
    const users = ["first", "second"].map((name) => ({ name, role: "approver", token: `${name}-token` }));
    const ask = human("ask", { approvers: ["first", "second"], required_approvals: 2 });
    const { run, json } = project({
      "config.yaml": JSON.stringify({ auth: { users } }),
      ...pipeline("p", [ask], { stage: "testing" }),
    });
    const { stderr } = await run("run p --no-wait");
    expect(stderr).toContain("In testing: steps do run");
    expect(stderr).toContain("Only first, second may decide. It has 0 of 2 approvals.");
    const [{ token, run_id }] = await json("approvals list");
    await run(`approvals approve ${token}`, { env: { STEPGATE_TOKEN: "first-token" } });
    expect((await run("approvals list")).stdout).toContain("It has 1 of 2 approvals (first).");
    const mixedUp = await run(`approvals approve ${run_id}`);
    expect([mixedUp.code, mixedUp.stderr]).toEqual([1, expect.stringContaining("That is a run's id")]);
  });

  it("answers any executor's wait", async () => {
    const { run, json } = project(pipeline("p", [probe("a", { wait: true })]));
    await run("run p --no-wait");
    const [{ token, run_id }] = await json("approvals list");
    await run(`approvals reject ${token} --comment No`);
    const { steps } = await json(`runs resume ${run_id}`);
    expect(steps[0].parsed_output.value).toEqual({ decision: "reject", comment: "No" });
  });
});

describe.skipIf(!SCRIPT)("on a terminal", () => {
  it("approves only on a plain yes typed after the question", async () => {
    const { cwd, terminal, calls } = project(
      pipeline("p", [probe("slow", { until: "go" }), human("ask"), probe("restart")]),
    );
    const session = terminal("stepgate run p");
    session.type("yes\ny");
    await session.shows("yes\r\n");
    writeFiles(cwd, { go: "" });
    await session.shows("[yes/no]");
    session.type("\r");
    await expect.poll(() => session.seen.stdout, PATIENCE).toMatch(/Type yes or no.*\[yes\/no\]/s);
    expect(calls()).toEqual(["slow"]);
    session.type("YES\r");
    const { code, stdout } = await session.done;
    expect([code, calls()]).toEqual([0, ["slow", "restart"]]);
    expect(stdout).toContain("\x1b[32m✓");
  });

  it("asks for the option and each field after a yes, until each is valid", async () => {
    const { terminal } = project(pipeline("p", [human("ask", CHOICES)]));
    const session = terminal("stepgate run p", { NO_COLOR: "1" });
    for (const [question, reply] of [
      [/\[yes\/no\]/, "yes"],
      [/option \(restart, scale up\)/, "scale"],
      [/must be one of.*option \(/s, "scale up"],
      [/replicas \(integer\) \[2\]/, ""],
      [/ticket \(string\)/, "T-1"],
    ] as const) {
      await expect.poll(() => session.seen.stdout, PATIENCE).toMatch(question);
      session.type(`${reply}\r`);
    }
    const { code, stdout } = await session.done;
    expect([code, stdout]).toEqual([0, expect.stringContaining("(scale up, replicas=2, ticket=T-1)")]);
  });

  it("asks one at a time, and withdraws one that is decided elsewhere", async () => {
    const group = { parallel: { name: "both", steps: [human("one"), human("two")] } };
    const { terminal, run, json, calls } = project(pipeline("p", [group, probe("restart")]));
    const session = terminal("stepgate run p", { NO_COLOR: "1" });
    await session.shows("Approve both/one?");
    session.type("y");
    const [first] = await json("approvals list");
    expect(session.seen.stdout).not.toContain("Approve both/two?");
    await run(`approvals approve ${first.token}`);
    await session.shows("Approve both/two?");
    session.type("no\r");
    const { code, stdout } = await session.done;
    expect([code, calls()]).toEqual([3, []]);
    expect(stdout).toContain("withdrawn");
    expect(stdout.replaceAll("\x1b", "ESC")).not.toMatch(/ESC\[\d+m/);
  });

  it.each([
    ["twice at once", [0]],
    ["twice, 200 ms apart", [200]],
    ["twice, 500 ms apart", [500]],
    ["again and again", Array(12).fill(200)],
  ])("takes a yes that is typed %s for one approval only", async (_, gaps) => {
    const { terminal, calls } = project(pipeline("p", [human("one"), human("two"), probe("restart")]));
    const session = terminal("stepgate run p", { NO_COLOR: "1" });
    await session.shows("Approve one?");
    session.type("y\r");
    for (const gap of gaps) await sleep(gap).then(() => session.type("y\r"));
    await session.shows("Approve two?");
    session.type("no\r");
    expect([(await session.done).code, calls()]).toEqual([3, []]);
  });

  it("leaves the approval open on Ctrl-D, and cancels on Ctrl-C", async () => {
    const { terminal, json, calls } = project(nested);
    const [left, cancelled] = [terminal("stepgate run p"), terminal("stepgate run p")];
    await Promise.all([left.shows("[yes/no]"), cancelled.shows("[yes/no]")]);
    left.type("\x04");
    cancelled.type("\x03");
    await left.shows("stepgate approvals approve");
    expect((await cancelled.done).code).toBe(1);
    expect(await json("approvals list")).toHaveLength(1);
    left.type("\x03");
    expect([(await left.done).code, calls()]).toEqual([1, []]);
  });
});
