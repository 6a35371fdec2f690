import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { NotifyExecutor } from "@stepgate/executor-notify";
import { WebhookExecutor } from "@stepgate/executor-webhook";
import { startHttpServer } from "@stepgate/test-support";
import { sql } from "@stepgate/test-support/harness/postgres";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { BACKENDS } from "./backends.js";
import { act, approval, startService } from "./timed-service.js";

const NAMES = ["FIRST", "SECOND", "THIRD"];
/** An unrelated file is enough to make a variable's value a secret. */
const unrelated = (names) => ({
  name: "unrelated",
  steps: names.map((name) => ({
    name,
    executor: "webhook",
    executor_config: { url: `http://127.0.0.1:1/\${${name}}` },
  })),
});

/** Keeps data in each place that the contract offers, and acts on it after a wait. */
class Keeper extends BaseExecutor {
  name = "keeper";
  configSchema = z.object({});
  reentrant = true;

  async execute(_step, context) {
    const { data } = context.event.metadata;
    const kept = await context.once("keep", () => data);
    const { value } = await context.waitFor("wait", { data, announce: async () => data });
    return { confidence: 1, summary: "kept", fields: { kept, value }, artifacts: { text: context.event.labels.a } };
  }

  answerWait({ data, receipt }, answer) {
    return { action: "settle", value: [data, receipt, answer.value] };
  }
}

async function start(database, url, steps, { names = NAMES, others = [], vars, ...options }) {
  const pipelines = [{ name: "main", concurrency_key: "{{ labels.a }}", vars, steps }, unrelated(names), ...others];
  const executors = () => [new WebhookExecutor(), new NotifyExecutor(), new Keeper()];
  const service = await startService(database, JSON.parse(JSON.stringify(pipelines).replaceAll("URL", url)), {
    executors,
    ...options,
  });
  expect(service.engine.problems.filter(({ severity }) => severity === "error")).toEqual([]);
  return service;
}

/** Answers each request with its own body. */
const startEcho = () => startHttpServer((request, response) => response.end(request.body || "{}"));
const post = (name, body, rest, path = name) => ({
  name,
  executor: "webhook",
  executor_config: { url: `URL/${path}`, parse_json: true },
  prompt_template: body,
  ...rest,
});

async function readDatabase({ url }) {
  if (url.startsWith("sqlite")) {
    const folder = dirname(url.replace("sqlite:///", ""));
    return readdirSync(folder)
      .map((file) => readFileSync(join(folder, file), "utf8"))
      .join();
  }
  const tables = await sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'stepgate'");
  const rows = await Promise.all(tables.map(({ tablename }) => sql(url, `TABLE ${tablename}`)));
  return rows.flat().flatMap(Object.values).join();
}

const CONDITIONS = [
  "labels.a == labels.b",
  "labels.a < labels.b",
  "labels.a in labels.b",
  "steps.look.a.startswith(labels.b[:4])",
  "steps.look.a | length > 12",
  "labels.b in steps.look.map",
  "steps.look.map | length > 1",
  "steps.keep.kept == data and source == labels.a",
  "severity == steps.look.b",
  "labels.a in steps.broken.summary",
];
const EVERYWHERE = [
  post(
    "look",
    '{"a": "{{ labels.a }}", "b": "{{ labels.b }}", "data": {{ data | tojson }}, "map": {{ map | tojson }}}',
  ),
  {
    fan_out: act("fails", {
      over: "{{ [labels.b] }}",
      on_failure: { policy: "continue", webhook: { url: "URL/failed/x{{ item }}/x{{ step_failure.summary }}" } },
      confidence_threshold: 0,
    }),
  },
  act("broken", { on_failure: "continue" }),
  { name: "keep", executor: "keeper" },
  ...CONDITIONS.map((when, index) => post(`if${index}`, "{}", { when })),
  post(
    "all",
    '[{{ steps.look.data | tojson }}, {{ steps.keep.value | tojson }}, "{{ artifacts.keep.text }}", "{{ context.fingerprint }}"]',
    {},
    "all/x{{ steps.look.b }}",
  ),
  { fan_out: { ...post("each", '{"item": "{{ item }}"}'), over: "{{ steps.look.map | list }}", max_concurrency: 1 } },
  {
    name: "call",
    executor: "pipeline",
    executor_config: { pipeline: "child", context: { labels: { c: "{{ steps.look.b }}" } } },
  },
  post(
    "last",
    "[{{ steps.call.results | tojson }}, {{ steps.each.results | map(attribute='item') | list | tojson }}]",
    {
      deterministic_checks: [
        {
          type: "webhook",
          url: "URL/check",
          method: "POST",
          payload: { a: "{{ steps.look.a }}" },
          expect: "response.body.a != labels.b",
        },
      ],
    },
  ),
];
const CHILD = {
  name: "child",
  steps: [{ parallel: { name: "g", steps: [post("in", '{"c": "{{ labels.c }}{{ summary }}"}')] } }],
};

// Each begins with characters that nothing else in a database has, or is a long number.
const secret = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .string({ unit: fc.constantFrom(...'ab-/ "\\%é*'), minLength: 6, maxLength: 8 })
      .map((tail) => `QZ${tail}k`),
  },
  fc.integer({ min: 0, max: 99 }).map((tail) => `7310942${tail}5`),
);
const scenario = fc.array(secret, { minLength: 3, maxLength: 3 }).chain(([first, second, third]) => {
  // One secret inside another is the awkward case.
  const secrets = [first, second, third.length % 2 === 0 ? `${first}-eu` : third];
  const word = fc.constantFrom(
    ...secrets,
    ...secrets.map(encodeURIComponent),
    "***",
    "*** (2)",
    "-eu",
    "$masks",
    "x".repeat(200) + first.slice(0, 8),
  );
  const text = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(""));
  const leaf = fc.oneof(text, fc.constantFrom(null, true, ...secrets.map((value) => Number(value) || 1)));
  const map = (value) =>
    fc.dictionary(fc.oneof(word, fc.constantFrom("__proto__", "$masked")), value, {
      maxKeys: 3,
      noNullPrototype: true,
    });
  return fc.record({
    secrets: fc.constant(secrets),
    a: text,
    b: text,
    map: map(leaf),
    data: fc.oneof(leaf, fc.array(leaf, { maxLength: 3 }), map(fc.oneof(leaf, map(leaf)))),
    afterRestart: fc.constantFrom("same", "same", "changed", "unset"),
  });
});

describe.each(BACKENDS)("on $name", ({ name, createDatabase }) => {
  test("a run does the same as with no masking, or fails naming the variable, and stores no secret", {
    timeout: 300_000,
  }, async () => {
    const echo = await startEcho();
    const seen = { same: 0, failed: 0 };

    async function play({ secrets, a, b, map, data, afterRestart }, public_env) {
      const database = await createDatabase();
      const env = Object.fromEntries(NAMES.map((variable, index) => [variable, secrets[index]]));
      const broken = () => Promise.reject(new Error(`No ${b}`));
      const handlers = { broken, "fails/0": broken };
      const service = await start(database, echo.url, EVERYWHERE, {
        env,
        handlers,
        others: [CHILD],
        config: { security: { public_env } },
      });
      const event = {
        source: a,
        severity: b,
        summary: a + b,
        idempotency_key: b,
        labels: { a, b },
        data: { data, map },
      };
      const { id } = await service.engine.start("main", event);
      await service.engine.waitForRun(id, { until: "waiting" });
      await service.stop();
      await service.engine.signal((await service.waits(1))[0].token, { value: b, guest: a, via: "test" });
      await service.restart({ env: { ...env, FIRST: { same: env.FIRST, changed: "QZanother-value" }[afterRestart] } });
      const run = await service.ended(id);
      await service.engine.close();
      const requests = echo.requests.splice(0).map(({ url, body }) => `${url} ${body}`);
      return { run, database, requests, steps: run.steps.map((step) => `${step.name} ${step.status}`) };
    }

    const holds = fc.asyncProperty(scenario, async (generated) => {
      const [plain, masked] = [await play(generated, NAMES), await play(generated, [])];
      expect(plain.steps.at(-1)).toMatch(/^last /);
      if (generated.afterRestart !== "same" && JSON.stringify(masked.run.steps).includes("${FIRST}")) {
        seen.failed += 1;
        expect(masked.run.status).not.toBe("completed");
        expect(masked.requests).toEqual(plain.requests.slice(0, masked.requests.length));
      } else {
        seen.same += 1;
        expect([masked.steps, masked.requests]).toEqual([plain.steps, plain.requests]);
      }
      const stored = await readDatabase(masked.database);
      for (const value of generated.secrets)
        for (const spelling of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
          expect(stored.includes(spelling), `${spelling} is stored`).toBe(false);
    });
    await fc.assert(holds, { seed: 12, numRuns: Number(process.env.MASKING_CASES ?? (name === "SQLite" ? 16 : 4)) });
    expect(Math.min(seen.same, seen.failed)).toBeGreaterThan(0);
  });
});

describe("when DEPLOY_ENV is production", () => {
  const env = { DEPLOY_ENV: "production", OTHER_ENV: "staging-eu" };
  const event = { labels: { env: "production", zone: "production-eu", other: "staging-eu" } };
  const look = post("look", '{"env": "{{ labels.env }}"}');
  async function run(steps, options) {
    const echo = await startEcho();
    const database = await BACKENDS[0].createDatabase();
    const service = await start(database, echo.url, steps, {
      env,
      names: Object.keys(env),
      ...options,
    });
    const { id } = await service.engine.start("main", options?.event ?? event);
    return { service, echo, id, database, run: await service.engine.waitForRun(id, { until: "waiting" }) };
  }

  test.each(["steps.look.env in guarded", "labels.env.startswith('prod')", "labels.env != labels.other"])(
    "an approval with the condition %s is asked",
    async (when) => {
      const {
        run: { steps },
      } = await run([look, approval("ask", { when })], { vars: { guarded: ["production"] } });
      expect(steps[1].status).toBe("waiting");
    },
  );

  test("a check that it is not production fails", async () => {
    const check = { type: "webhook", url: "URL/up", expect: 'steps.look.env != "production"' };
    expect((await run([look, act("a", { deterministic_checks: [check] })])).run.status).toBe("escalated");
  });

  test("a system gets the real value, and people and records get the mask", async () => {
    const text = '{% if labels.env == "production" %}LIVE {% endif %}{{ labels.zone | upper }} {{ labels.env[:9] }}';
    const {
      echo,
      service,
      run: { steps },
    } = await run([
      post("delete", '{"short": "{{ labels.env[:9] }}"}', { executor_config: { url: "URL/delete/{{ labels.zone }}" } }),
      { name: "tell", executor: "notify", executor_config: { url: "URL/{{ labels.zone }}", payload: { text } } },
      approval("ask", { prompt_template: text }),
    ]);
    expect(echo.requests.map(({ url, body }) => `${url} ${body}`)).toEqual([
      '/delete/production-eu {"short": "productio"}',
      '/production-eu {"text":"LIVE ***-EU ***"}',
    ]);
    expect([(await service.waits(1))[0].message, steps[0].prompt]).toEqual(["LIVE ***-EU ***", '{"short": "***"}']);
  });

  test("a failure's webhook reaches the item's own address, with a masked message", async () => {
    const webhook = { url: "URL/failed/{{ item }}", payload: { text: "{{ item }}" } };
    const step = { fan_out: act("each", { over: "{{ [labels.zone] }}", on_failure: { policy: "continue", webhook } }) };
    const { echo } = await run([step], { handlers: { "each/0": () => Promise.reject(new Error("No")) } });
    expect(echo.requests.map(({ url, body }) => `${url} ${body}`)).toEqual(['/failed/production-eu {"text":"***-eu"}']);
  });

  test("an event's source, severity and key are masked in its record", async () => {
    const { run: record } = await run([act("a")], {
      event: { source: "staging-eu", severity: "staging-eu", idempotency_key: "staging-eu" },
    });
    expect(JSON.stringify(record)).not.toContain("staging-eu");
  });

  test("once the variable has changed, only a step that acts on the value fails", async () => {
    const steps = [
      approval("ask"),
      approval("show", { prompt_template: "{{ labels.zone }} {{ labels | tojson }}" }),
      post("fine", '"{{ labels.other }}"'),
      post("act", '"{{ labels.zone }}"'),
    ];
    const { service, id, echo } = await run(steps);
    await service.restart({ env: { ...env, DEPLOY_ENV: "something-else" } });
    await service.decide((await service.waits(1))[0], "approve");
    await service.engine.waitForRun(id, { until: "waiting" });
    const [shown] = await service.waits(1);
    expect(shown.message).toMatch(/^\*{3}-eu .*"zone": "\*{3}-eu"/);
    await service.decide(shown, "approve");
    expect((await service.ended(id)).reason).toMatch(/^Step "act" failed: .*DEPLOY_ENV has changed/);
    expect(echo.requests.map(({ body }) => body)).toEqual(['"staging-eu"']);
  });

  const guarded = approval("guard", { when: "labels.env == 'production'" });
  test.each([
    ["on_failure", { ...guarded, on_failure: "continue" }],
    ["a join", { parallel: { name: "g", confidence_threshold: 0, steps: [guarded, act("other")] } }],
    [
      "on_low_confidence",
      act("a", {
        on_low_confidence: "proceed",
        deterministic_checks: [{ type: "webhook", url: "URL/{{ labels.env }}" }],
      }),
    ],
  ])("%s does not carry a run past a value that cannot be put back", async (_, step) => {
    const { service, id } = await run([approval("ask"), step, act("danger")]);
    await service.restart({ env: { ...env, DEPLOY_ENV: undefined } });
    await service.decide((await service.waits(1))[0], "approve");
    expect((await service.ended(id)).reason).toContain("DEPLOY_ENV is not set here");
    expect(service.calls).not.toContain("danger");
  });

  test("data that the first stored format masked stops the step that reads it, in a rerun too", async () => {
    const { service, id, database } = await run([
      approval("first"),
      approval("ask", { when: "labels.env == 'production'" }),
    ]);
    // That format is this one without the masks.
    await service.engine.close();
    const backend = await database.open();
    const forget = (row) => row && { ...row, masks: undefined };
    const { readHistory, getRun } = backend.journal;
    backend.journal.getRun = (...args) => getRun.apply(backend.journal, args).then(forget);
    backend.journal.readHistory = (...args) =>
      readHistory.apply(backend.journal, args).then((found) => found && { ...found, run: forget(found.run) });
    await service.restart({ backend });
    await service.decide((await service.waits(1))[0], "approve");
    expect((await service.ended(id)).reason).toContain("masked by an earlier Stepgate");
    expect((await service.ended((await service.engine.rerun(id, "ask")).id)).reason).toContain(
      "masked by an earlier Stepgate",
    );
  });

  test.each([
    ["a condition", act("a", { when: "labels[summary].x" })],
    ["a skip", act("a", { when: "steps.broken[summary]" })],
    ["a fan-out", { fan_out: act("a", { over: "{{ summary }}" }) }],
  ])("the reason that %s gives holds no part of a long secret", async (_, step) => {
    const DEPLOY_ENV = "sk-QZ".repeat(30);
    const handlers = { broken: () => Promise.reject(new Error("No")) };
    const steps = [act("broken", { on_failure: "continue" }), step];
    const { run: record } = await run(steps, { env: { ...env, DEPLOY_ENV }, handlers, event: { summary: DEPLOY_ENV } });
    expect(record.steps[1].reason).toMatch(/\*{3}|150 characters/);
    expect(JSON.stringify(record)).not.toContain("QZ");
  });

  test("an auth token in an event never reaches a pipeline", async () => {
    const options = {
      env: { ...env, ADMIN: "admin-token-1" },
      config: { auth: { token: "${ADMIN}" } },
      event: { summary: "admin-token-1" },
    };
    const {
      run: { reason },
      echo,
    } = await run([post("leak", '"{{ summary }}"')], options);
    expect([reason, echo.requests]).toEqual([expect.stringContaining("${ADMIN}"), []]);
  });
});
