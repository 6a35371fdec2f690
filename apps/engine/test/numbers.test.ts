import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { answer, asks, pipeline, runOnce, setUp } from "./support.js";

const ID = "8202522731445525543";

async function warningsOf(text, options) {
  const { engine } = await setUp(`name: main\n${text}`, options);
  return engine.problems.map(({ severity, line, message }) => `${line}: ${severity}: ${message}`);
}

describe("a number that does not read back as written", () => {
  test.each([
    ["1.10", "the number 1.1"],
    ["2.0", "the number 2"],
    ["007", "the number 7"],
    ["0x1F", "the number 31"],
    ["1234e5", "the number 123400000"],
    ["+4930123", "the number 4930123"],
    ["0.00001", "the number 1e-05"],
    ["12e4567", "null"],
  ])("%s in vars is warned of", async (typed, read) => {
    const [warning, ...others] = await warningsOf(
      `vars:\n  a: [{b: ${typed}}]\nsteps: [{name: s, executor: scripted}]`,
    );
    expect(warning).toMatch(/^3: warning: /);
    for (const part of [`read as ${read}.`, `"${typed}"`]) expect(warning).toContain(part);
    expect(others).toEqual([]);
  });

  test("is warned of once wherever no schema says what is meant", async () => {
    const directory = tempDirectory({ "steps/lib.yaml": "name: lib\nexecutor: scripted\nexecutor_config: {v: 5.10}" });
    const text = `vars: {by: {1.10: old}}
notifications: {completed: {channel: chat, config: {payload: {v: 2.10}}}}
steps:
  - fan_out: {name: each, executor: scripted, over: [3.10]}
  - {name: s, executor: scripted, executor_config: {payload: {v: 4.10}}}
  - {name: t, use: lib}
  - {name: u, executor: scripted, on_failure: {webhook: {payload: {v: 6.10}}}}`;
    const numbers = (await warningsOf(text, { directory })).map((warning) => /\d\.10/.exec(warning)?.[0] ?? warning);
    expect(numbers.sort()).toEqual(["1.10", "2.10", "3.10", "4.10", "5.10", "6.10"]);
  });

  test("is left alone where a number or text is expected, and so are quoted and plain ones", async () => {
    const text = `version: 1.10
vars: {a: "1.10", b: 1.1, c: -3, d: !!str 1.10, e: ${ID}}
steps:
  - name: s
    executor: scripted
    executor_config: {id: "${ID}", rate: 0.00001}
    confidence_threshold: 0.80
    deterministic_checks: [{type: probe, value: 1.10, timeout_seconds: 2.0}]
  - {name: t, executor: asking, executor_config: {seconds: 1.50}}`;
    expect(await warningsOf(text)).toEqual([]);
  });
});

describe("a 64-bit id", () => {
  test("in YAML keeps its digits, and stays a number where it always did", async () => {
    const { engine, sent } = await setUp(`name: main
stage: production
vars: {id: ${ID}}
notifications: {completed: {channel: chat, config: {payload: {bare: ${ID}, var: "{{ id }}", round: 1700000000000000000}}}}
steps: [{name: s, executor: scripted}]`);
    await engine.run("main");
    await expect.poll(() => sent).toEqual([{ bare: ID, var: ID, round: 1.7e18 }]);
    expect(engine.problems).toMatchObject([{ line: 4, message: expect.stringContaining("passed on as text") }]);
  });

  test.each([`[${ID}, -${ID}]`, `[${ID}, -${ID},]`])("in over: %s keeps its digits", async (over) => {
    const { step } = await runOnce([{ fan_out: { name: "each", over, as: "id", prompt_template: "{{ id }}" } }]);
    expect([0, 1].map((index) => step(`each/${index}`).parsed_output.summary)).toEqual([ID, `-${ID}`]);
  });

  test("as a BigInt is text in an event, an output and an answer", async () => {
    const id = BigInt(ID);
    const { engine } = await setUp(pipeline(["give", asks("ask")]), { handlers: { give: () => ({ id, few: 3n }) } });
    const started = await engine.start("main", { idempotency_key: id, labels: { id, at: new Date(0) } });
    await answer(engine, "ask", id);
    const { normalised_context, steps } = await engine.waitForRun(started.id);
    expect(normalised_context).toMatchObject({ fingerprint: ID, labels: { id: ID, at: "1970-01-01T00:00:00.000Z" } });
    expect(steps.map((step) => step.parsed_output)).toMatchObject([{ id: ID, few: 3 }, { summary: ID }]);
  });

  test.each([{ idempotency_key: Number(ID) }, { labels: { id: Number(ID) } }])(
    "that a program has already rounded is refused in %o",
    async (event) => {
      const { engine } = await setUp(pipeline(["a"]));
      await expect(engine.run("main", event)).rejects.toThrow(/too large to be exact. Give it as text/);
    },
  );
});
