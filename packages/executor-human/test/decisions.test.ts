import { runStep } from "@stepgate/core";
import { checkConformance } from "@stepgate/core/testing";
import { describe, expect, it } from "vitest";
import { HumanExecutor } from "../src/index.js";
import {
  act,
  approve,
  ask,
  clockAhead,
  eventually,
  guarded,
  human,
  leaveUnanswered,
  logOf,
  project,
  reject,
  USERS,
} from "./harness.js";

const auth = { users: USERS };

it("passes the conformance kit", async () => {
  const step = { prompt_template: "Restart {{ host }}?", executor_config: { required_approvals: 2 } };
  await checkConformance({
    create: () => new HumanExecutor(),
    step,
    slowStep: step,
    failingStep: step,
    variables: { host: "db-1" },
    answers: [approve("ana"), approve("ana"), approve("ben")],
  });
});

it("says that it needs an engine", async () => {
  await expect(runStep(new HumanExecutor(), { prompt_template: "Go?" })).rejects.toThrow(/engine/);
});

describe("one decision", () => {
  it("goes on after an approval, and records who and when", async () => {
    const steps = [
      human("ask", { prompt_template: "<b>Restart</b> {{ summary }}?" }),
      act("then", { prompt_template: "{{ steps.ask.decision }}/{{ steps.ask.decided_by }}/{{ steps.ask.comment }}" }),
    ];
    const { open, acted } = project([guarded({}, { steps })]);
    const engine = await open();
    const { wait, token, ended } = await ask(engine, { summary: "<i>api_7</i> & *db*" });
    expect(wait.message).toBe("Restart <i>api_7</i> & *db*?");
    expect(wait.data).toMatchObject({ required_approvals: 1, votes: [] });
    expect(Date.parse(wait.expires_at) - Date.parse(wait.created_at)).toBe(300_000);

    const result = await engine.signal(token, {
      value: { decision: "approve", comment: " ok " },
      guest: "dee",
      via: "cli",
    });
    expect(result).toMatchObject({ outcome: "settled", message: "Approved by dee: ok" });
    expect(result.wait.data.votes).toEqual([
      {
        by: "dee",
        guest: true,
        decision: "approve",
        comment: "ok",
        via: "cli",
        at: expect.stringMatching(/^\d{4}-.*Z$/),
      },
    ]);
    const run = await ended();
    expect(run.status).toBe("completed");
    expect(run.steps[0].prompt).toBe("<b>Restart</b> <i>api_7</i> & *db*?");
    expect(acted).toEqual(["approved/dee/ok"]);
    expect((await engine.signal(token, reject())).outcome).toBe("closed");
  });

  it("stops at a rejection, whatever the threshold, retries and loops", async () => {
    const step = { confidence_threshold: 0, retry: { attempts: 3 }, loop_until: { confidence: 1 } };
    const { open, acted } = project([guarded(step)]);
    const engine = await open();
    const { token, ended } = await ask(engine);
    await engine.signal(token, reject("ana", "not now"));
    const run = await ended();
    expect(run).toMatchObject({ status: "aborted", reason: expect.stringContaining("Rejected by ana: not now") });
    expect(run.steps[0].parsed_output).toMatchObject({ confidence: 0, decision: "rejected", decided_by: "ana" });
    expect(acted).toEqual([]);
  });

  it("refuses an answer of any other shape", async () => {
    const engine = await project([guarded()]).open();
    const { token } = await ask(engine);
    const odd = [true, null, "approve", {}, { decision: "approved" }, { decision: "approve", by: "ana" }];
    for (const value of [
      ...odd,
      { decision: "approve", comment: 7 },
      { decision: "approve", comment: "x".repeat(4001) },
    ])
      expect((await engine.signal(token, { value, via: "web" })).outcome).toBe("refused");
    expect(await engine.getWait(token)).toMatchObject({ status: "open", data: { votes: [] } });
  });

  it("lets one of two processes that answer at once win", async () => {
    const { open, acted } = project([guarded()]);
    const [first, second] = [await open(), await open()];
    const { token, ended } = await ask(first);
    const results = await Promise.all([first.signal(token, approve("ana")), second.signal(token, approve("ben"))]);
    expect(results.map(({ outcome }) => outcome).sort()).toEqual(["closed", "settled"]);
    await ended();
    expect(acted).toEqual(["restart"]);
  });
});

describe("approvers and quorum", () => {
  it("refuses and records outsiders, guests and viewers, also in a process that runs nothing", async () => {
    const { open } = project([guarded({ executor_config: { approvers: ["ana", "vic"] } })], { auth });
    const engine = await open();
    const command = await open({ runs: "own" });
    const { id, token } = await ask(engine);
    const answers = [approve("ben"), reject("ben"), { ...approve(), guest: "ana", via: "cli" }, approve("vic")];
    for (const answer of answers) await command.signal(token, answer);
    expect((await logOf(engine, id, "answer")).map(({ outcome, message }) => `${outcome}: ${message}`)).toEqual([
      expect.stringMatching(/^refused: ben is not one of the approvers/),
      expect.stringMatching(/^refused: ben is not one of the approvers/),
      expect.stringMatching(/^refused: .*STEPGATE_TOKEN/),
      expect.stringMatching(/^refused: vic is a viewer/),
    ]);
    expect((await command.signal(token, approve("ana"))).outcome).toBe("settled");
  });

  it("needs a known user once required_approvals is set, even to 1", async () => {
    const engine = await project([guarded({ executor_config: { required_approvals: 1 } })], { auth }).open();
    expect((await engine.signal((await ask(engine)).token, approve())).outcome).toBe("refused");
  });

  it("counts a person once, and keeps votes and deadline over a restart", async () => {
    const { open, acted } = project([guarded({ executor_config: { required_approvals: 2 } })], { auth });
    const before = await open();
    const { id, token, wait } = await ask(before);
    expect((await before.signal(token, approve("ana", "looks right"))).outcome).toBe("kept");
    await before.close();

    const engine = await open();
    expect((await engine.getWait(token)).expires_at).toBe(wait.expires_at);
    expect((await engine.signal(token, { ...approve("ana"), via: "cli" })).message).toBe(
      "ana has already approved. It has 1 of 2 approvals.",
    );
    await engine.signal(token, approve("ben"));
    const run = await engine.waitForRun(id);
    expect(run.steps[0].parsed_output).toMatchObject({ decided_by: "ana, ben", comment: "looks right" });
    expect(acted).toEqual(["restart"]);
  });

  it.each(["ana", "cy"])("ends at a rejection by %s after ana has approved", async (name) => {
    const engine = await project([guarded({ executor_config: { required_approvals: 2 } })], { auth }).open();
    const { token, ended } = await ask(engine);
    await engine.signal(token, approve("ana"));
    await engine.signal(token, reject(name));
    expect((await ended()).steps[0].parsed_output).toMatchObject({ decision: "rejected", decided_by: name });
  });

  it.each([
    [{ approvers: ["ana", "ben"], required_approvals: 2 }, []],
    [{ approvers: ["ana", "ana"], required_approvals: 2 }, [/never be approved.* 2, and 1 can/]],
    [{ required_approvals: 4 }, [/never be approved.* 4, and 3 can/]],
    [{ approvers: ["anna", "vic"] }, [/"anna" is not in auth.users/, /"vic" is a viewer/]],
  ])("checks %j at load", async (executor_config, expected) => {
    const engine = await project([guarded({ executor_config })], { auth }).open();
    expect(engine.problems).toMatchObject(
      expected.map((message) => ({ severity: "warning", message: expect.stringMatching(message) })),
    );
  });

  it.each([
    [{ approvers: ["ana", "di@example.com"], required_approvals: 2 }, []],
    [{ required_approvals: 9 }, []],
    [{ approvers: ["di@example.com"], required_approvals: 2 }, [/never be approved/]],
    [{ approvers: ["di", "Di@example.com", "ana@example.com"] }, [/by their email/, /lower case/, /is "ana" in auth/]],
  ])("checks %j at load, with single sign-on", async (executor_config, expected) => {
    const oidc = { issuer: "https://login.example", client_id: "stepgate", client_secret: "${NOT_SET}" };
    const users = [{ name: "ana", role: "approver", sso: "ana@example.com" }];
    const engine = await project([guarded({ executor_config })], { auth: { users, oidc } }).open();
    expect(engine.problems.map(({ message }) => message)).toEqual(expected.map((text) => expect.stringMatching(text)));
  });
});

describe("timeouts", () => {
  const lenient = { human_approval: { testing_timeout: "approve" } };

  it.each([
    ["production", lenient, "failed"],
    ["testing", {}, "failed"],
    ["testing", lenient, "completed"],
  ])("in %s with %j: %s", async (stage, config, status) => {
    const { open, acted } = project([guarded({ timeout_seconds: 600 }, { stage })], config);
    const run = await leaveUnanswered(open);
    expect(run.status).toBe(status);
    expect(acted).toHaveLength(status === "completed" ? 1 : 0);
    if (status === "failed") expect(run.reason).toMatch(/approval timed out after 600 s/);
    else expect(run.steps[0].parsed_output).toMatchObject({ decision: "approved", decided_by: "testing_timeout" });
  });

  it("never approves under a production run", async () => {
    const call = (name, stage, pipeline) => ({
      name,
      stage,
      steps: [{ name: "call", executor: "pipeline", executor_config: { pipeline } }],
    });
    const pipelines = [
      call("top", "production", "middle"),
      call("middle", "testing", "main"),
      guarded({}, { stage: "testing" }),
    ];
    const { open, acted } = project(pipelines, lenient);
    expect((await leaveUnanswered(open, "top")).status).toBe("escalated");
    expect(acted).toEqual([]);
  });

  it("never undoes a rejection that came in time, however late the run wakes", async () => {
    const { open, acted } = project([guarded({ timeout_seconds: 600 }, { stage: "testing" })], lenient);
    const first = await open();
    const { id, token } = await ask(first);
    await first.close();
    await (await open({ runs: "own" })).signal(token, reject("ana"));
    expect((await (await open({ clock: clockAhead(700) })).waitForRun(id)).status).toBe("aborted");
    expect(acted).toEqual([]);
  });
});

describe("at any depth", () => {
  it("joins once when two branches are approved while a third still works", async () => {
    const steps = [{ parallel: { name: "group", steps: [human("a"), human("b"), act("c")] } }, act("join")];
    const { open, acted, holds } = project([guarded({}, { steps })]);
    let release = () => {};
    holds.set("c", new Promise((resolve) => (release = resolve)));
    const engine = await open();
    const { id } = await engine.start("main");
    await eventually(async () => expect(await engine.listWaits()).toHaveLength(2));
    for (const { token } of await engine.listWaits()) await engine.signal(token, approve());
    await eventually(async () =>
      expect((await engine.getRun(id)).steps.filter(({ status }) => status === "completed")).toHaveLength(2),
    );
    release();
    expect((await engine.waitForRun(id)).status).toBe("completed");
    expect(acted).toEqual(["c", "join"]);
  });

  it("asks once for each item of a fan-out, over a restart, and one rejection stops the run", async () => {
    const fan_out = human("each", { over: "{{ metadata.hosts }}", prompt_template: "Restart {{ item }}?" });
    const { open, acted } = project([guarded({}, { steps: [{ fan_out }, act("after")] })]);
    const before = await open();
    const { id } = await ask(before, { data: { hosts: ["a", "b", "c"] } });
    const waits = await before.listWaits();
    expect(waits.map(({ message }) => message).sort()).toEqual(["Restart a?", "Restart b?", "Restart c?"]);
    await before.signal(waits[0].token, approve());
    await before.close();
    const engine = await open();
    await engine.signal(waits[1].token, approve());
    await engine.signal(waits[2].token, reject());
    expect((await engine.waitForRun(id)).status).toBe("escalated");
    expect(acted).toEqual([]);
  });

  it("shows the parent a child that fails after its approval", async () => {
    const child = guarded(
      {},
      { name: "child", steps: [human("ask"), act("break", { prompt_template: "{{ 1 / 0 }}" })] },
    );
    const steps = [{ name: "call", executor: "pipeline", executor_config: { pipeline: "child" } }, act("after")];
    const { open, acted } = project([guarded({}, { steps }), child]);
    const engine = await open();
    const { ended } = await ask(engine);
    await engine.signal((await engine.listWaits())[0].token, approve());
    expect((await ended()).steps[0].parsed_output).toMatchObject({ confidence: 0, sub_pipeline_status: "failed" });
    expect(acted).toEqual([]);
  });

  it("holds no slot: 50 runs finish behind ten waiting approvals", async () => {
    const { open } = project([guarded(), { name: "quick", steps: [act("go")] }], { concurrency: { max_runs: 2 } });
    const engine = await open();
    await Promise.all(Array.from({ length: 10 }, () => ask(engine)));
    const runs = await Promise.all(Array.from({ length: 50 }, () => engine.run("quick")));
    expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(["completed"]));
    expect(await engine.listWaits()).toHaveLength(10);
  });
});

describe("the human check", () => {
  const checked = (check = {}) => {
    const deterministic_checks = [
      { type: "human", name: "signoff", message: "Act on {{ steps.plan.summary }}?", ...check },
    ];
    return guarded({}, { steps: [act("plan", { deterministic_checks }), act("restart")] });
  };

  it("passes on approval after a restart, and does not repeat its step", async () => {
    const { open, acted } = project([checked()]);
    const before = await open();
    const { id, wait, token } = await ask(before);
    expect(wait.message).toBe("Act on plan?");
    expect(Date.parse(wait.expires_at) - Date.parse(wait.created_at)).toBeGreaterThan(200_000);
    await before.close();
    const engine = await open();
    await engine.signal(token, approve());
    expect((await engine.waitForRun(id)).status).toBe("completed");
    expect(acted).toEqual(["plan", "restart"]);
  });

  it("is a veto on rejection, which no expect undoes", async () => {
    const { open, acted } = project([checked({ expect: "true" })]);
    const engine = await open();
    const { token, ended } = await ask(engine);
    await engine.signal(token, reject("ana"));
    expect((await ended()).steps[0].trust_report).toMatchObject({ veto: "Rejected by ana.", passed: false });
    expect(acted).toEqual(["plan"]);
  });

  it("fails on a timeout", async () => {
    const { open } = project([checked({ expect: "true" })]);
    expect((await leaveUnanswered(open)).status).toBe("escalated");
  });
});

it("counts a vote that an earlier release stored for as long as its user exists", () => {
  const votes = [{ by: "joe", decision: "approve", comment: "", via: "web", at: "2025-01-01T00:00:00.000Z" }];
  const wait = { status: "open", token: "t", data: { required_approvals: 2, needs_user: true, votes } };
  const answerWith = (name) => {
    const users = [name, "ben"].map((name) => ({ name, role: "approver" }));
    return new HumanExecutor({ auth: { users } }).answerWait(wait, approve("ben"));
  };
  expect(answerWith("joe")).toMatchObject({ action: "settle", value: { decided_by: "joe, ben" } });
  expect(answerWith("joseph")).toMatchObject({ action: "keep", message: expect.stringContaining("no longer counts") });
});
