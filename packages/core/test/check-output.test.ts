import { expect, test } from "vitest";
import { checkOutput, DEFAULT_DATA_LIMITS } from "../src/host.js";

const check = (parts, limits = {}) =>
  checkOutput({ confidence: 1, summary: "Done", ...parts }, { ...DEFAULT_DATA_LIMITS, ...limits });
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 0);

test.each([
  [0, 0],
  [1, 1],
  ["0.9", 0.9],
  [" .5 ", 0.5],
  ["1e-1", 0.1],
])("confidence %j is read as %d", (confidence, expected) => {
  expect(check({ confidence }).confidence).toBe(expected);
});

test.each([
  [85, "85"],
  ["85", '"85"'],
  ["NaN", '"NaN"'],
  [Number.NaN, "NaN"],
  [Number.POSITIVE_INFINITY, "Infinity"],
  [-0.1, "-0.1"],
  [1.0001, "1.0001"],
  [true, "true"],
  ["", '""'],
  ["90%", '"90%"'],
  ["0x1", '"0x1"'],
  [null, "null"],
  [[1], "a list"],
  [undefined, "nothing"],
])("confidence %s fails, and the message shows it", (confidence, shown) => {
  expect(() => check({ confidence })).toThrow(
    expect.objectContaining({
      code: "bad_output",
      kind: "retryable",
      message: `The output's confidence must be a number from 0 to 1, but it is ${shown}.`,
    }),
  );
});

test.each([
  [{ summary: undefined }, "summary must be text, but it is nothing"],
  [{ summary: 7 }, "summary must be text, but it is 7"],
  [{ proceed: "maybe" }, 'proceed must be true or false, but it is "maybe"'],
  [{ proceed: 0 }, "proceed must be true or false, but it is 0"],
  [{ proceed: Number.NaN }, "proceed must be true or false, but it is NaN"],
  [{ fields: [1] }, "fields must be an object"],
  [{ artifacts: "log" }, "artifacts must be an object"],
])("%o fails", (parts, message) => {
  expect(() => check(parts)).toThrow(message);
});

test.each([[undefined], [null], ["text"], [[]]])("%j is no output", (returned) => {
  expect(() => checkOutput(returned, DEFAULT_DATA_LIMITS)).toThrow("It must return an object");
});

test.each([false, "false", "No"])("proceed %j stops", (proceed) => {
  expect(check({ proceed }).proceed).toBe(false);
});

test("a refused output is kept for the record", () => {
  expect(() => check({ confidence: 85 })).toThrow(
    expect.objectContaining({ rawResponse: { confidence: 85, summary: "Done" } }),
  );
});

test("other keys move into fields, where they steer nothing", () => {
  expect(check({ action: "restart", fields: { proceed: false, confidence: 0 } })).toEqual({
    confidence: 1,
    summary: "Done",
    next_step_context: "",
    fields: { action: "restart", proceed: false, confidence: 0 },
  });
});

test("a field called __proto__ is only data", () => {
  const { fields } = check(JSON.parse('{"__proto__": {"admin": true}}'));
  expect([fields.admin, Object.keys(fields)]).toEqual([undefined, ["__proto__"]]);
});

test("data is as it would come back from storage, and texts are texts", () => {
  const parts = { next_step_context: { a: 1 }, artifacts: { rows: [1] }, fields: { at: new Date(0), gone: undefined } };
  expect(check(parts)).toStrictEqual({
    confidence: 1,
    summary: "Done",
    next_step_context: '{"a":1}',
    artifacts: { rows: "[1]" },
    fields: { at: "1970-01-01T00:00:00.000Z" },
  });
});

test("what JSON cannot hold is refused", () => {
  const loop = {};
  loop.self = loop;
  expect(() => check({ loop })).toThrow("cannot be stored as JSON");
  expect(() => check({ id: 1n, loop })).toThrow("cannot be stored as JSON");
});

test("the size limit counts bytes, and is named", () => {
  expect(check({ summary: "a".repeat(60) }, { output_bytes: 100 }).summary).toHaveLength(60);
  expect(() => check({ summary: "€".repeat(60) }, { output_bytes: 100 })).toThrow("limits.output_bytes");
});

test("the depth limit is named, also where the stack would overflow", () => {
  expect(check({ deep: nested(63) }).fields.deep).toEqual(nested(63));
  expect(() => check({ deep: nested(64) })).toThrow("limits.nesting_depth");
  expect(() => check({ deep: nested(100_000) })).toThrow("limits.nesting_depth");
});
