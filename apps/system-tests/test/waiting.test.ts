import { StepgateError } from "@stepgate/core";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "./backends.js";
import { act, approval, call, eventually, hang, sleep, startService } from "./timed-service.js";

const poll = { until: 'steps.verify.state == "up"', every_seconds: 10, for_seconds: 25 };
const outputOf = (run, name) => run.steps.find((step) => step.name === name).parsed_output;

describe.each(BACKENDS)("on $name", ({ createDatabase }) => {
  const serve = async (steps, options, others = []) =>
    startService(await createDatabase(), [{ name: "main", steps }, ...others], options);

  /** Lets time pass once each try has been stored. */
  async function passTries(service, id, pauses, name = "verify") {
    for (const [index, seconds] of pauses.entries()) {
      await eventually(async () => {
        const step = (await service.engine.getRun(id)).steps.find((step) => step.name === name);
        return [step?.status, step?.rounds];
      }).toEqual(["waiting", index + 1]);
      service.pass(seconds);
    }
  }

  test("a wait keeps its time over a restart, takes no answer, and `now()` stays as it was", async () => {
    const until = "{{ now() + timedelta(seconds=100) }}";
    const service = await serve([sleep("first", { seconds: "{{ pause }}" }), sleep("second", { until }), act("after")]);
    const { id } = await service.engine.start("main", { data: { pause: 60 } });
    const [{ token }] = await service.waits(1);
    expect((await service.engine.signal(token, { value: {}, via: "test" })).outcome).toBe("refused");
    service.pass(59);
    await service.restart();
    service.pass(1);
    await service.parked(id, "second");
    service.pass(100);
    expect((await service.ended(id)).steps.map(({ duration_ms }) => duration_ms)).toEqual([60_000, 100_000, 0]);
  });

  test("inputs keep their types over a restart, in a child and in its finally", async () => {
    const inputs = { n: { type: "integer" } };
    const given = { pipeline: "child", inputs: { n: "{{ labels.n }}" } };
    const add = act("add", { prompt_template: "{{ inputs.n + 1 }}" });
    const child = { name: "child", inputs, steps: [sleep("settle", { seconds: "{{ inputs.n }}" })], finally: [add] };
    const service = await serve([call("child", { executor_config: given })], {}, [child]);
    await service.engine.start("main", { labels: { n: "5" } });
    const [{ run_id }] = await service.waits(1);
    await service.restart();
    service.pass(5);
    expect(outputOf(await service.ended(run_id), "add").summary).toBe("6");
  });

  test("a wait that its step's timeout cuts short has failed", async () => {
    const service = await serve([
      sleep("long", { until: "2999-01-01T00:00:00Z" }, { timeout_seconds: 5 }),
      act("after"),
    ]);
    const { id } = await service.engine.start("main");
    await service.parked(id, "long");
    service.pass(5);
    expect([(await service.ended(id)).status, service.calls]).toEqual(["failed", []]);
  });

  test("a wait takes an event from after its run began, once, and not from another team", async () => {
    const event = { match: { event: "deployed", service: "{{ labels.service }}" } };
    const service = await serve([approval("ask"), sleep("first", { event }), sleep("second", { event })]);
    const { engine } = service;
    const send = async (service, n, options) =>
      (await engine.submit({ event: "deployed", labels: { service }, data: { n, confidence: 0 } }, options))[0].status;
    await engine.start("main", { labels: { service: "other" } });
    await send("cart", "before the run");
    service.pass(1);
    const { id } = await engine.start("main", { labels: { service: "cart" } }, { team: "shop" });
    await service.waits(2);
    expect([await send("checkout", "other service"), await send("cart", "early")]).toEqual(["ignored", "ignored"]);
    await service.decide((await engine.listWaits({ run_id: id }))[0], "approve");
    await service.parked(id, "second");
    expect(await send("cart", "foreign", { team: "billing" })).toBe("ignored");
    expect(await send("cart", "awaited", { team: "shop" })).toBe("delivered");
    const run = await service.ended(id);
    expect([run.status, outputOf(run, "first").metadata.n, outputOf(run, "second").metadata.n]).toEqual([
      "completed",
      "early",
      "awaited",
    ]);
  });

  test("a run's own event does not end its wait, and its alert's resolution can", async () => {
    const waits = (name, match) => sleep(name, { event: { match: { alertname: "Down", ...match } } });
    const steps = [{ parallel: { name: "both", steps: [waits("any"), waits("cleared", { resolved: true })] } }];
    const service = await serve([act("x")], {}, [{ name: "alert", trigger: { match: { alertname: "Down" } }, steps }]);
    const send = (status) =>
      service.engine.submit(
        { status, alerts: [{ status, labels: { alertname: "Down" } }] },
        { source: "alertmanager" },
      );
    const [{ run_id }] = await send("firing");
    await service.waits(2);
    await service.parked(run_id, "both/cleared");
    await send("resolved");
    expect(outputOf(await service.ended(run_id), "both/any").resolved).toBe(true);
  });

  test("an event that is sent twice ends one wait, and a resolution does not count once its alert is back", async () => {
    const waits = (name, match) => sleep(name, { event: { match } });
    const service = await serve([
      waits("first", { event: "tick" }),
      waits("second", { event: "tick" }),
      waits("cleared", { resolved: true }),
    ]);
    const { engine } = service;
    const { id } = await engine.start("main");
    const alert = (status) =>
      engine.submit(
        { status, alerts: [{ status, labels: { alertname: "Down" }, fingerprint: "f" }] },
        { source: "alertmanager" },
      );
    const openAfter = async (...keys) => {
      for (const idempotency_key of keys) await engine.submit({ event: "tick", idempotency_key });
      await engine.waitForRun(id, { until: "waiting" });
      return (await engine.listWaits()).map(({ step }) => step);
    };
    await alert("resolved");
    await alert("firing");
    expect([await openAfter("a", "a"), await openAfter("b")]).toEqual([["second"], ["cleared"]]);
    await alert("resolved");
    expect((await service.ended(id)).status).toBe("completed");
  });

  test("nor does it end the wait of the run's child", async () => {
    const child = { name: "child", steps: [sleep("next", { event: { match: { event: "ping" } } })] };
    const parent = { name: "parent", trigger: { match: { first: "yes" } }, steps: [act("x"), call("child")] };
    const service = await serve([sleep("other", { event: { match: { event: "never" } } })], {}, [parent, child]);
    await service.engine.start("main");
    const [{ run_id }] = await service.engine.submit({ event: "ping", labels: { first: "yes" } });
    await service.engine.waitForRun(run_id, { until: "waiting" });
    await service.engine.submit({ event: "ping", summary: "second" });
    expect(outputOf(await service.ended(run_id), "call").summary).toBe("second");
  });

  test("a poll goes past a retryable error and a missing field, with a new key for each try", async () => {
    const keys = new Set();
    const verify = ({ idempotencyKey }) => {
      if (keys.add(idempotencyKey).size === 1) throw new Error("Connection refused");
      return keys.size === 2 ? {} : { state: "up" };
    };
    const until = 'steps.verify.state != "down"';
    const service = await serve([act("verify", { poll: { ...poll, until } }), act("after")], { handlers: { verify } });
    const { id } = await service.engine.start("main");
    await passTries(service, id, [10, 0]);
    await service.restart();
    service.pass(10);
    expect((await service.ended(id)).steps[0]).toMatchObject({ status: "completed", rounds: 3, reason: null });
    expect(service.calls).toEqual(["verify", "verify", "verify", "after"]);
  });

  test("a poll that never holds tries once more at its end, and fails with the last result", async () => {
    const branch = act("verify", { poll, executor_config: { state: "down" } });
    const service = await serve([{ parallel: { name: "all", steps: [branch, act("other")] } }, act("after")]);
    const { id } = await service.engine.start("main");
    await passTries(service, id, [10, 10, 5], "all/verify");
    const { status, reason } = await service.ended(id);
    expect(status).toBe("escalated");
    expect(reason).toContain('within 25 s, in 4 tries. The last result: steps.verify.state is "down".');
  });

  test("a poll cuts off a try that hangs, and stops at once on a permanent error", async () => {
    const verify = (context) =>
      context.variables.hangs ? hang(context) : Promise.reject(new StepgateError("Forbidden", { code: "no" }));
    const service = await serve([act("verify", { poll })], { handlers: { verify } });
    expect((await service.engine.run("main")).reason).toBe('Step "verify" failed: Forbidden');
    const { id } = await service.engine.start("main", { data: { hangs: true } });
    await eventually(() => service.calls).toHaveLength(2);
    service.pass(25);
    expect((await service.ended(id)).steps[0].error_code).toBe("poll_timeout");
  });

  test("a polled child runs anew each time, until someone in it says no", async () => {
    const steps = [call("child", { name: "verify", poll }), act("after")];
    const service = await serve(steps, {}, [{ name: "child", steps: [approval("ask")] }]);
    const { id } = await service.engine.start("main");
    await service.decide((await service.waits(1))[0], "approve");
    await eventually(async () => (await service.engine.getRun(id)).steps[0].reason).toContain("Not yet");
    service.pass(10);
    await service.decide((await service.waits(1))[0], "reject");
    expect([(await service.ended(id)).status, service.calls]).toEqual(["escalated", []]);
  });
});
