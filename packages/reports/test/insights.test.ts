import { BaseExecutor } from "@stepgate/core";
import { createEngine } from "@stepgate/engine";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { getInsights } from "../src/index.js";

const DAY_MS = 86_400_000;

/** An engine whose one step takes as long as its event says, by a clock that only the step and the test move. */
async function start() {
  const clock = { time: Date.UTC(2030, 0, 10), now: () => clock.time, at: () => () => {} };
  class Model extends BaseExecutor {
    name = "model";
    configSchema = { "~standard": { version: 1, vendor: "test", validate: (value) => ({ value }) } };

    async execute(_, context) {
      clock.time += Number(context.render("{{ metadata.ms }}"));
      const model = context.render("{{ metadata.model }}");
      if (model) context.report({ model, usage: { input_tokens: 1_000_000, output_tokens: 0 } });
      return { confidence: 1, summary: "Done." };
    }
  }
  const prices = { large: 3, free: 0 };
  const models = Object.entries(prices).map(([model, price]) => ({
    match: { model },
    input_per_mtok: price,
    output_per_mtok: price,
  }));
  const engine = await createEngine({
    config: { database: { url: "sqlite::memory:" }, pricing: { models } },
    executors: [new Model()],
    pipelines: [{ name: "main", stage: "production", steps: [{ name: "think", executor: "model" }] }],
    clock,
  });
  onTestFinished(() => engine.close());
  return { engine, clock, run: (model, ms = 0, team) => engine.run("main", { data: { model, ms } }, { team }) };
}

test("a cost with no price is unknown, a free model costs 0, and a mix says how many steps are missing", async () => {
  const { engine, run } = await start();
  for (const model of ["large", "free", "local", ""]) await run(model);
  const { total, models } = await getInsights(engine);
  expect(total).toMatchObject({ count: 4, tokens: 3_000_000, cost_usd: 3, unpriced_steps: 1 });
  expect(models.map(({ model, cost_usd }) => [model, cost_usd])).toEqual([
    ["large", 3],
    ["free", 0],
    ["local", null],
  ]);
  expect(await getInsights(engine, { model: "local" })).toMatchObject({
    unit: "step",
    total: { count: 1, cost_usd: null },
  });
});

test("the median and the 95th percentile are within 20% of the true ones", async () => {
  const { engine, run } = await start();
  const time = fc.oneof(fc.nat(20), fc.nat(5000), fc.nat(3_600_000));
  let cases = 0;
  const property = fc.asyncProperty(fc.array(time, { minLength: 1, maxLength: 25, size: "max" }), async (times) => {
    const team = `team-${cases++}`;
    for (const ms of times) await run("", ms, team);
    const { duration } = (await getInsights(engine, { team })).total;
    const sorted = times.toSorted((a, b) => a - b);
    for (const [key, share] of Object.entries({ median_ms: 0.5, p95_ms: 0.95, max_ms: 1 })) {
      const exact = sorted[Math.ceil(share * times.length) - 1];
      expect(Math.abs(duration[key] - exact)).toBeLessThanOrEqual(0.2 * exact + 1);
    }
  });
  await fc.assert(property, { numRuns: 12 });
});

test("a period is whole days with no gaps, and a long one goes by weeks", async () => {
  const { engine, clock, run } = await start();
  await run("large");
  clock.time += 3 * DAY_MS - 1;
  await run("large");
  const periods = async (filter) =>
    (await getInsights(engine, filter)).periods.map(
      ({ first_day, last_day, count }) => `${first_day} ${last_day} ${count}`,
    );
  expect(await periods({ since: "2030-01-10T23:00Z" })).toEqual([
    "2030-01-10 2030-01-10 1",
    "2030-01-11 2030-01-11 0",
    "2030-01-12 2030-01-12 1",
  ]);
  expect(await periods()).toHaveLength(31);
  expect((await periods({ until: "2030-01-10" })).at(-1)).toBe("2030-01-10 2030-01-10 1");
  const weeks = await periods({ since: "100d" });
  expect([weeks[0], weeks.at(-1)]).toEqual(["2029-10-04 2029-10-06 0", "2030-01-06 2030-01-12 2"]);
  expect((await periods({ since: "999999w", until: "9999-12-31" })).length).toBeLessThanOrEqual(92);
});

test.each([
  [{ since: "yesterday" }, "Give a span such as 12h or 7d"],
  [{ since: "2031-01-01" }, "is after today in UTC"],
  [{ stage: "prod" }, "must be production or testing"],
])("%j is refused", async (filter, message) => {
  await expect(getInsights((await start()).engine, filter)).rejects.toThrow(message);
});

test("takes a model with or without its provider, and refuses a filter that it does not know", async () => {
  const { engine, run } = await start();
  for (const model of ["large", "lab/large", "lab/large"]) await run(model);
  const counts = { large: 1, "m/large": 1, "lab/large": 2, "m/lab/large": 2, "m/other": 0 };
  for (const [model, count] of Object.entries(counts))
    expect([model, (await getInsights(engine, { model })).total.count]).toEqual([model, count]);
  await expect(getInsights(engine, { pipline: "x" })).rejects.toThrow('There is no filter "pipline"');
});
