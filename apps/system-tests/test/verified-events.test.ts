import { createHmac } from "node:crypto";
import { fileURLToPath } from "node:url";
import { defineExecutor, StepgateError } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { BACKENDS } from "./backends.js";

const sign = (secret, bytes) => createHmac("sha256", secret).update(bytes).digest("hex");
const reads = {
  read: ({ body: { events, delivery, ...event } }) => ({ events: events ?? [event], deliveryId: delivery }),
};
const sourceTypes = {
  signed: {
    configSchema: z.object({ secret: z.string() }),
    create: (config) => ({ ...reads, verify: (bytes, headers) => headers.signature === sign(config.secret, bytes) }),
  },
  open: { configSchema: z.object({}), create: () => reads },
};
const SOURCES = {
  ci: { type: "signed", secret: "one", team: "platform" },
  other: { type: "signed", secret: "two" },
  plain: { type: "open" },
};
const work = defineExecutor({
  name: "work",
  reentrant: true,
  async run({ context }) {
    if (context.event.severity === "slow") await context.waitFor("never", { kind: "job" });
    return { confidence: 1, summary: "done" };
  },
});
const pipeline = (name, match, rest = {}) => ({
  name,
  stage: "production",
  trigger: { match, on_resolved: "cancel", dedup: { enabled: false } },
  steps: [work.step("work")],
  ...rest,
});
const PIPELINES = [
  pipeline("main", { summary: "down" }),
  pipeline("draft", { summary: "draft" }, { stage: "testing" }),
  { name: "by-name", stage: "production", steps: [work.step("work")] },
];

function clockAhead(seconds) {
  const now = () => Date.now() + seconds * 1000;
  const at = (time, wake) => {
    const timer = setTimeout(wake, time - now());
    return () => clearTimeout(timer);
  };
  return { now, at };
}

async function open({ url = "sqlite::memory:", sources = SOURCES, ...options } = {}) {
  const config = { database: { url }, sources, limits: { body_bytes: 1000 } };
  const packageDirectories = [fileURLToPath(new URL("..", import.meta.url))];
  const engine = await createEngine({
    config,
    extraExecutors: [work],
    packageDirectories,
    sourceTypes,
    pipelines: PIPELINES,
    ...options,
  });
  onTestFinished(() => engine.close({ graceSeconds: 0 }));
  const send = (body, { source = "ci", secret = sources[source]?.secret ?? "", ...rest } = {}) => {
    const bytes = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
    return engine.receive({ bytes, headers: { Signature: sign(secret, bytes) } }, { source, ...rest });
  };
  const statuses = async (...args) => (await send(...args)).map(({ status }) => status).join();
  return { engine, send, statuses };
}

describe.each(BACKENDS)("on $name, a verified request", ({ createDatabase }) => {
  test("starts its runs once, when copies reach two engines at the same time", async () => {
    const { url } = await createDatabase();
    const engines = [await open({ url }), await open({ url })];
    const body = { events: [{ summary: "down" }, { summary: "down" }] };
    const results = await Promise.all(Array.from({ length: 12 }, (_, index) => engines[index % 2].send(body)));
    expect(results.flat().filter(({ status }) => status === "accepted")).toHaveLength(2);
    expect(await engines[0].engine.listRuns()).toHaveLength(2);
  });

  test("is a duplicate after its run is cancelled and pruned, and after a restart", async () => {
    const { url } = await createDatabase();
    const first = await open({ url });
    const body = { summary: "down", severity: "slow" };
    const [{ run_id }] = await first.send(body);
    await first.engine.waitForRun(run_id, { until: "waiting" });
    await first.engine.cancel(run_id);
    expect(await first.send(body)).toMatchObject([{ status: "deduplicated", run_id }]);
    await expect.poll(() => first.engine.prune(new Date(Date.now() + 1000)), { timeout: 30_000 }).toBe(1);
    await first.engine.close();
    const second = await open({ url });
    expect(await second.statuses(body)).toBe("deduplicated");
    expect(await second.engine.listRuns()).toEqual([]);
  });

  test("that resolves an incident cannot be replayed to cancel a later run", async () => {
    const { engine, send, statuses } = await open(await createDatabase());
    const firing = { summary: "down", severity: "slow", fingerprint: "db" };
    expect(await statuses({ ...firing, resolved: true })).toBe("ignored");
    const [{ run_id }] = await send(firing);
    expect(await statuses({ ...firing, resolved: true })).toBe("deduplicated");
    expect((await engine.waitForRun(run_id, { until: "waiting" })).status).toBe("waiting");
    expect(await statuses({ ...firing, resolved: true, delivery: "new" })).toBe("cancelled");
  });

  test("that matched nothing can be sent again for an hour, and no later", async () => {
    const { url } = await createDatabase();
    const before = await open({ url, pipelines: [] });
    const [soon, late] = ["1", "2"].map((delivery) => ({ summary: "down", delivery }));
    expect([await before.statuses(soon), await before.statuses(late)]).toEqual(["ignored", "ignored"]);
    await before.engine.close();
    const mended = await open({ url });
    expect([await mended.statuses(soon), await mended.statuses(soon)]).toEqual(["accepted", "deduplicated"]);
    await mended.engine.close();
    expect(await (await open({ url, clock: clockAhead(3700) })).statuses(late)).toBe("deduplicated");
  });
});

describe("a signature grants only its source's events", () => {
  test.each([
    ["another source's secret", { summary: "down" }, { secret: "two" }, "unverified"],
    ["a forged body that is not JSON either", "{", { secret: "" }, "unverified"],
    ["a signed body that is not JSON", "{", {}, "bad_body"],
    ["a body that the source cannot read", "null", {}, "bad_event"],
    ["a label that is not text", { summary: "down", labels: { a: {} } }, {}, "bad_event"],
    ["an oversized body", { summary: "down", pad: "x".repeat(1000) }, {}, "bad_event"],
    ["another sender that takes its name", { summary: "down", source: "ci" }, { source: "generic" }, "forbidden"],
  ])("%s starts nothing", async (_, body, options, code) => {
    const { engine, send } = await open();
    await expect(send(body, options)).rejects.toMatchObject({ code });
    expect(await engine.listRuns()).toEqual([]);
  });

  test("it cannot choose the pipeline, the source's name, the team or the stage", async () => {
    const { engine, send, statuses } = await open();
    expect(await statuses({ pipeline: "by-name" })).toBe("ignored");
    expect(await statuses({ summary: "draft" }, { allowTesting: true })).toBe("skipped_testing");
    const [{ run_id }] = await send({ summary: "down", source: "other" }, { team: "payments" });
    expect(await engine.waitForRun(run_id)).toMatchObject({ source: "ci", team: "platform", pipeline_name: "main" });
  });

  test("it cannot cancel another source's run, or use up its delivery id", async () => {
    const { statuses } = await open({ sources: { ...SOURCES, other: { ...SOURCES.other, team: "platform" } } });
    const firing = { summary: "down", severity: "slow", fingerprint: "db", delivery: "1" };
    expect(await statuses({ ...firing, resolved: true }, { source: "other" })).toBe("ignored");
    expect(await statuses(firing)).toBe("accepted");
    expect(await statuses({ ...firing, resolved: true, delivery: "2" }, { source: "other" })).toBe("ignored");
  });

  test.each([undefined, "up"])(
    "a request that read as %s cannot come back with a header that matches",
    async (first) => {
      const read = ({ headers }) => ({ events: headers.kind ? [{ summary: headers.kind }] : [] });
      const signed = { configSchema: z.looseObject({}), create: () => ({ verify: () => true, read }) };
      const { engine } = await open({ sourceTypes: { ...sourceTypes, signed } });
      const statuses = [];
      for (const kind of [first, "down", first])
        statuses.push(
          (await engine.receive({ bytes: Buffer.from("{}"), headers: { kind } }, { source: "ci" }))[0].status,
        );
      expect(statuses).toEqual(["ignored", "deduplicated", "ignored"]);
    },
  );

  test.each([
    ["gives a value that is only truthy", () => "yes", "same secret"],
    ["throws", () => JSON.parse("{"), "same secret"],
    ["says why", () => Promise.reject(new StepgateError("It is too old.", { code: "old" })), "It is too old."],
  ])("a check that %s refuses the request", async (_, verify, reason) => {
    const odd = { configSchema: z.object({}), create: () => ({ ...reads, verify }) };
    const { send } = await open({ sources: { ci: { type: "odd" } }, sourceTypes: { odd } });
    await expect(send({ summary: "down" })).rejects.toMatchObject({
      code: "unverified",
      message: expect.stringContaining(reason),
    });
  });
});

describe("an event whose pipeline has errors", () => {
  const rest = pipeline("rest", {});
  const broken = (keys) =>
    pipeline("gated", { summary: "down" }, { steps: [{ ...work.step("ask"), wehn: "false" }], ...keys });

  test("is refused, and not given to a later pipeline, until the errors are mended", async () => {
    const { url } = await BACKENDS[0].createDatabase();
    const before = await open({ url, pipelines: [broken(), rest] });
    await expect(before.send({ summary: "down" })).rejects.toMatchObject({
      code: "bad_pipeline",
      message: expect.stringContaining("gated"),
    });
    expect(await before.send({ summary: "other" })).toMatchObject([{ status: "accepted", pipeline: "rest" }]);
    await before.engine.close();
    const mended = await open({ url, pipelines: [pipeline("gated", { summary: "down" }), rest] });
    expect(await mended.send({ summary: "down" })).toMatchObject([{ status: "accepted", pipeline: "gated" }]);
  });

  test.each([
    ["is in testing", [broken({ stage: "testing" }), rest]],
    ["comes later", [rest, broken()]],
    ["has them in its trigger", [broken({ trigger: { match: { summary: { regex: "(" } } } }), rest]],
  ])("goes to another if that pipeline %s", async (_, pipelines) => {
    expect(await (await open({ pipelines })).send({ summary: "down" })).toMatchObject([{ pipeline: "rest" }]);
  });
});

describe("a source", () => {
  test.each([
    ["signed", [/type of "ci"/]],
    ["ohter", [/Did you mean "other"/]],
    ["ci", []],
    ["my-script", []],
  ])("that a trigger calls %s has the warnings %s", async (source, messages) => {
    const { engine } = await open({ pipelines: [pipeline("main", { source })] });
    expect(engine.problems.map(({ message }) => message)).toEqual(messages.map((one) => expect.stringMatching(one)));
  });

  test("tells listeners why an event matched nothing, and takes a ping", async () => {
    const { engine, statuses } = await open();
    const heard = [];
    engine.subscribe((event) => heard.push(event));
    expect([await statuses({ summary: "up" }), await statuses({ events: [] })]).toEqual(["ignored", "ignored"]);
    expect(heard).toMatchObject([
      { type: "unmatched", source: "ci", misses: [{ key: "summary", actual: "up" }, { actual: "up" }] },
      { type: "unmatched", source: "ci", misses: [] },
    ]);
  });

  test("with no check leaves the sender to the caller, and reads no replay into a repeat", async () => {
    const { send, statuses } = await open();
    const again = () => statuses({ pipeline: "by-name" }, { source: "plain" });
    expect([await again(), await again()]).toEqual(["accepted", "accepted"]);
    await expect(send({ summary: "up" }, { source: "plain" })).rejects.toMatchObject({ code: "no_pipeline" });
  });

  test("whose secret is unset verifies nothing, and still maps a trusted payload", async () => {
    const { engine, send } = await open({ sources: { ci: { type: "signed", secret: "${UNSET}" } }, env: {} });
    expect(engine.listSources().at(-1)).toMatchObject({ name: "ci", problem: expect.stringContaining("UNSET") });
    for (const secret of ["", "${UNSET}", "undefined"])
      await expect(send({ summary: "down" }, { secret })).rejects.toMatchObject({ code: "unverified" });
    expect((await engine.run("main", { summary: "down" }, { source: "ci" })).status).toBe("completed");
  });

  test.each([
    [{ type: "singed" }, /Did you mean "signed"/],
    [{ type: "signed" }, /secret/],
    [{ type: "signed", secret: "$CI_SECRET" }, /write "\$\{CI_SECRET\}"/],
    [{ type: "grafana", secret: null }, /no value/],
    [{ type: "grafana", secret: undefined }, /no value/],
    [{ type: "grafana", hmac_secret: "one" }, /hmac_secret/],
    [{ type: "custom", verify: null }, /no value/],
    [{ type: "custom", signature: { header: "X-Signature" } }, /signature/],
  ])("that is written as %j is an error in the config, and nobody can use its name", async (ci, message) => {
    const { engine, send } = await open({ sources: { ci } });
    expect(engine.problems).toMatchObject([{ severity: "error", message: expect.stringMatching(message) }]);
    await expect(send({ summary: "down" })).rejects.toThrow(message);
    await expect(engine.submit({ summary: "down", source: "ci" })).rejects.toMatchObject({ code: "forbidden" });
  });
});
