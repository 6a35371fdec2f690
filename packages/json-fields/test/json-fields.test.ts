import { expect, test, vi } from "vitest";
import { parseJson, readJsonFields } from "../src/index.js";

test("only whole numbers that a double would round become text", () => {
  const text =
    '\uFEFF{"a": 9007199254740991, "b": [-9007199254740993], "c": 1.0000000000000001e3, "d": ":12345678901234567890"}';
  expect(parseJson(text)).toEqual({
    a: 9007199254740991,
    b: ["-9007199254740993"],
    c: 1000.0000000000001,
    d: ":12345678901234567890",
  });
});

test.each([
  ["[1]", "a JSON array"],
  ["null", "a single JSON value"],
  ['{"a": 12345678901234567890', "not JSON"],
])("%s gives no fields, and says why", (text, found) => {
  const warn = vi.fn();
  expect(readJsonFields(text, "the reply", { warn })).toEqual({});
  expect(warn.mock.calls).toEqual([[expect.stringContaining(`the reply is ${found}.`)]]);
});

test("drops the step's own keys and keeps the rest as data", () => {
  const warn = vi.fn();
  expect(readJsonFields('{"summary": "x", "proceed": false}', "the reply", { warn })).toEqual({ proceed: false });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("Dropped: summary.")]]);
});
