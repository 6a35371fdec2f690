import { StepgateError } from "@stepgate/core";
import { describe, expect, test } from "vitest";
import {
  eventually,
  fails,
  gives,
  hangs,
  manualClock,
  pipeline,
  runOnce,
  setUp,
  statuses,
  vetoesAndFails,
} from "./support.js";

describe("the gate", () => {
  test.each([
    [0.75, undefined, "completed", ["a", "b"]],
    [0.7499, undefined, "escalated", ["a"]],
    [0.2, "abort", "aborted", ["a"]],
    [0.2, "proceed", "completed", ["a", "b"]],
  ])("confidence %s with on_low_confidence %s ends as %s", async (confidence, on_low_confidence, status, ran) => {
    const { run, calls } = await runOnce([gives("a", { confidence }, { on_low_confidence }), "b"]);
    expect([run.status, calls]).toEqual([status, ran]);
  });

  test("the reason has the numbers, unrounded where rounding would hide the miss", async () => {
    const { run } = await runOnce([gives("a", { confidence: 0.74999 })]);
    expect(run.reason).toBe('Step "a" escalated: confidence 0.74999 is below the threshold 0.75.');
  });

  test.each([
    [85, "85"],
    ["NaN", '"NaN"'],
    [true, "true"],
    [Number.NaN, "NaN"],
    [-0.1, "-0.1"],
  ])("confidence %s fails the step and is shown", async (confidence, shown) => {
    const { run, calls } = await runOnce(["a", "b"], { handlers: { a: () => ({ confidence }) } });
    expect([run.status, calls]).toEqual(["failed", ["a"]]);
    expect(run.steps[0].error).toContain(`it is ${shown}`);
  });

  test("a veto trips it whatever the confidence and the threshold", async () => {
    const { run, calls } = await runOnce([{ name: "a", confidence_threshold: 0 }, "b"], {
      handlers: { a: (context) => context.report({ veto: "No" }) },
    });
    expect([run.status, run.steps[0].effective_confidence, calls]).toEqual(["escalated", 0, ["a"]]);
  });

  test.each([
    [{ on_failure: "continue" }, "escalated", ["a"]],
    [{ on_failure: "continue", on_low_confidence: "proceed" }, "completed", ["a", "b"]],
    [{ on_low_confidence: "proceed" }, "failed", ["a"]],
  ])("a veto stands when the step then fails, with %j", async (keys, status, ran) => {
    const { run, calls } = await runOnce([{ name: "a", ...keys }, "b"], { handlers: { a: vetoesAndFails } });
    expect([run.status, calls]).toEqual([status, ran]);
  });

  test("proceed: false stops the run only once the gate has passed", async () => {
    const stopped = await runOnce([gives("a", { proceed: false, proceed_reason: "Noise" }), "b"]);
    expect([stopped.run.status, stopped.run.reason, stopped.calls]).toEqual([
      "stopped",
      'Step "a" stopped the run: Noise',
      ["a"],
    ]);
    expect((await runOnce([gives("a", { proceed: false, confidence: 0.1 })])).run.status).toBe("escalated");
  });

  test("fields are only data", async () => {
    const fields = { proceed: false, confidence: 0, output: { confidence: 0, own: 1 }, raw_response: "x" };
    const { run } = await runOnce([
      gives("a", { fields, raw_response: "hidden" }),
      {
        name: "b",
        prompt_template:
          "{{ steps.a.proceed }} {{ steps.a.confidence }} {{ steps.a.output.confidence }} {{ steps.a.output.own }} [{{ steps.a['raw_' ~ 'response'] }}]",
      },
    ]);
    expect([run.status, run.steps[0].raw_response, run.steps[1].parsed_output.summary]).toEqual([
      "completed",
      "hidden",
      "False 1 1 1 []",
    ]);
  });
});

describe("when", () => {
  const first = gives("first-look", { fields: { action: "restart", details: { zone: "a" }, nothing: null } });
  const decide = async (when, before = [first], options = {}) =>
    (await runOnce([...before, { name: "x", when }], options)).step("x");

  test.each([
    ["steps.first_look.action == 'restart'", "completed"],
    ["{{ steps['first-look'].output.action == 'page' }}", "skipped"],
    ["steps.first_look.proceed", "completed"],
    ["labels.absent == 'x'", "skipped"],
    ["steps.first_look.risk is defined and steps.first_look.risk > 1", "skipped"],
    ["steps.first_look.risk | default('high') == 'high'", "completed"],
    ["steps.first_look.risk == 'high'", "failed"],
    ["steps.first_look.details.risk == 'high'", "failed"],
    ["steps.first_look.nothing.risk == 'high'", "failed"],
    ["steps.first_look.action > 3", "failed"],
  ])("%s: %s", async (when, status) => {
    expect((await decide(when)).status).toBe(status);
  });

  test("reading a skipped step is false, even negated, and says why", async () => {
    const step = await decide("not steps.a.ok", [{ name: "a", when: "false" }]);
    expect([step.status, step.reason]).toEqual(["skipped", 'The condition reads the step "a", which was skipped.']);
  });

  test("a failed step has confidence 0 and lacks other fields", async () => {
    const [before, options] = [[{ name: "a", on_failure: "continue" }], { handlers: { a: fails() } }];
    expect(
      (await decide("steps.a.failed and steps.a.confidence == 0 and steps.a.summary == 'boom'", before, options))
        .status,
    ).toBe("completed");
    expect((await decide("steps.a.risk != 'low'", before, options)).status).toBe("skipped");
  });
});

describe("variables", () => {
  test("the event's data comes last, and is never rendered", async () => {
    const { run } = await runOnce(
      [
        {
          name: "a",
          prompt_template:
            "{{ summary }}|{{ host }}|{{ zone }}|{{ service }}|{{ step_name }}|{{ steps }}|{{ severity }}|{{ limits.cpu }}",
        },
      ],
      {
        rest: { vars: { zone: "eu", limits: { cpu: 2 } }, context_template: { include: ["labels.service"] } },
        event: {
          summary: "{{ 7 * 7 }}",
          labels: { service: "db" },
          data: { host: "h1", zone: "us", summary: "x", steps: "x", step_name: "x" },
        },
      },
    );
    expect(run.steps[0].prompt).toBe("{{ 7 * 7 }}|h1|eu|db|a|{}||2");
  });

  test("artifacts are stored apart, and read by name", async () => {
    const { run, engine } = await runOnce([
      gives("dump-logs", { artifacts: { log: "long\0text", other: "x" } }),
      { name: "b", prompt_template: "{{ artifacts.dump_logs.log }}" },
    ]);
    expect([run.steps[0].artifacts, run.steps[0].parsed_output.artifacts, run.steps[1].parsed_output.summary]).toEqual([
      ["log", "other"],
      undefined,
      "long\0text",
    ]);
    expect(await engine.getArtifact(run.id, "dump-logs", "other")).toBe("x");
  });

  test("the record that run gives is the one that is stored", async () => {
    const { run, engine } = await runOnce(
      [
        "a",
        { name: "b", when: "false" },
        { parallel: { name: "g", steps: ["c", "d"] } },
        { name: "e", on_failure: "continue" },
      ],
      { handlers: { e: fails() } },
    );
    expect(await engine.getRun(run.id)).toEqual(run);
  });
});

describe("failure", () => {
  test("retries keep the idempotency key and raise the attempt", async () => {
    const seen = [];
    const a = ({ idempotencyKey, attempt }) => {
      seen.push([idempotencyKey, attempt]);
      if (attempt < 3) throw new Error("flaky");
    };
    const { run } = await runOnce([{ name: "a", retry: { delay_seconds: 0 } }], { handlers: { a } });
    expect(seen).toEqual([1, 2, 3].map((attempt) => [`${run.id}:a`, attempt]));
    expect(run.steps[0]).toMatchObject({ status: "completed", attempts: 3, error: null });
  });

  test("waits double, and Retry-After lengthens one", async () => {
    const clock = manualClock(1_800_000_000_000);
    const times = [];
    const a = ({ attempt }) => {
      times.push((clock.now() - 1_800_000_000_000) / 1000);
      throw new StepgateError("busy", { code: "x", kind: "retryable", retryAfterSeconds: attempt === 3 ? 100 : 0 });
    };
    const { engine } = await setUp(pipeline([{ name: "a", retry: { attempts: 4, delay_seconds: 10 } }]), {
      clock,
      handlers: { a },
      config: { database: { url: "sqlite::memory:" } },
    });
    const { id } = await engine.start("main");
    for (const [attempts, seconds] of [
      [1, 10],
      [2, 20],
      [3, 100],
    ]) {
      await eventually(async () => [(await engine.getRun(id)).status, times.length]).toEqual(["waiting", attempts]);
      clock.advance(seconds - 1);
      await engine.getRun(id).then(() => new Promise((resolve) => setTimeout(resolve, 20)));
      clock.advance(1);
    }
    expect([(await engine.waitForRun(id)).status, times]).toEqual(["failed", [0, 10, 30, 130]]);
  });

  test("neither a permanent error nor low confidence is retried", async () => {
    const retry = { delay_seconds: 0 };
    const permanent = () =>
      Promise.reject(new StepgateError("No such order", { code: "x", rawResponse: { status: 404 } }));
    const failed = await runOnce([{ name: "a", retry }], { handlers: { a: permanent } });
    expect([failed.calls, failed.run.steps[0].raw_response]).toEqual([["a"], { status: 404 }]);
    expect((await runOnce([gives("a", { confidence: 0 }, { retry })])).calls).toEqual(["a"]);
  });

  test("a fatal error aborts whatever on_failure says", async () => {
    const a = () => Promise.reject(new StepgateError("Wrong checksum", { code: "x", kind: "fatal" }));
    const { run, calls } = await runOnce([{ name: "a", on_failure: "continue", retry: {} }, "b"], { handlers: { a } });
    expect([run.status, calls]).toEqual(["aborted", ["a"]]);
  });

  test.each([
    ["obeys", hangs],
    ["ignores", () => new Promise(() => {})],
  ])("a timeout fails each attempt of an executor that %s the signal", async (_, a) => {
    const { run, calls } = await runOnce(
      [{ name: "a", timeout_seconds: 0.05, retry: { attempts: 2, delay_seconds: 0 } }],
      { handlers: { a } },
    );
    expect([statuses(run), calls]).toEqual([{ a: "failed" }, ["a", "a"]]);
    expect(run.steps[0].error).toContain("Timed out after 0.05 s");
  });

  test("the failure webhook sees the failure, and the run goes on", async () => {
    const webhook = {
      payload: { text: "{{ step_failure.step }} {{ step_failure.status }}: {{ step_failure.summary }}" },
    };
    const { run, sent } = await runOnce([{ name: "a", on_failure: { policy: "continue", webhook } }, "b"], {
      handlers: { a: fails() },
    });
    expect([run.status, sent]).toEqual(["completed", [{ text: "a failed: boom" }]]);
  });

  test("an output over the limit fails by name", async () => {
    const { run } = await runOnce([gives("a", { summary: "x".repeat(2000) })], {
      config: { limits: { output_bytes: 1000 } },
    });
    expect(run.steps[0].error).toContain("limits.output_bytes");
  });

  test("usage counts for an attempt that then fails", async () => {
    const a = (context) => {
      context.report({ model: "m", usage: { input_tokens: 10, output_tokens: 5 } });
      throw new Error("cut off");
    };
    const { run } = await runOnce([{ name: "a", prompt_template: "Look", retry: { attempts: 2, delay_seconds: 0 } }], {
      handlers: { a },
    });
    expect(run.steps[0]).toMatchObject({
      status: "failed",
      prompt: "Look",
      model: "m",
      input_tokens: 20,
      output_tokens: 10,
    });
    expect(run.total_tokens).toBe(30);
  });
});

test("a reported model that is not text cannot break the commit that other runs share", async () => {
  const a = (context) => context.report({ model: 4, agentVersion: 2n });
  const { run, step } = await runOnce(["a"], { handlers: { a } });
  expect([run.status, step("a").model, step("a").agent_version]).toEqual(["completed", "4", "2"]);
});
