import { expect, it } from "vitest";
import { compile } from "../src/index.js";

const variables = { id: "8202522731445525543", larger: "18446744073709551615", short: "7" };

it.each([
  ["id == 8202522731445525543", true],
  ["8202522731445525544 == id", false],
  ["id in [1, 8202522731445525543]", true],
  ["id > 10", true],
  ["id < larger", true],
  ["short == 7", false],
  ["id - 8202522731445525500", 43],
  ["[id + id, id * 2]", ["16405045462891051086", "16405045462891051086"]],
  ["short + short", "77"],
  ["[id | int, 8202522731445525543]", [variables.id, variables.id]],
])("%s is %j for an id that arrived as text", (expression, result) => {
  expect(compile(`{{ ${expression} }}`).evaluate(variables)).toEqual(result);
});
