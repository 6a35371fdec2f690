import { expect, test } from "vitest";
import { parseLossless } from "../src/index.js";

test.each([
  ["8202522731445525543", "8202522731445525543"],
  ["[8202522731445525543.0, 10000000000000000.0, 7.0]", ["8202522731445525543", 1e16, 7]],
  ["[12e4567, 1e300, 0.10000000000000001]", ["12e4567", 1e300, 0.1]],
  ['["\\\\", 9007199254740992, "\\" 9007199254740993"]', ["\\", "9007199254740992", '" 9007199254740993']],
])("reads %s", (text, value) => {
  expect(parseLossless(text)).toEqual(value);
});

test("reads an id beside a text with millions of escapes", () => {
  expect(parseLossless(`["${"\\n".repeat(5_000_000)}", 8202522731445525543]`)[1]).toBe("8202522731445525543");
});
