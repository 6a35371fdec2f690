import { expect, test } from "vitest";
import { z } from "zod";
import { parseYaml, YamlSource } from "../src/index.js";

const TEXT = `base: &base
  retries: many
steps:
  - name: first
    <<: *base
    args: [007, 1.50, yes]
  - name: old
    name: second
    quoted: "Is {{ x }} up?"
    block: |
      same
      same

      then {{ y }}
    folded: >
      one two
      three {{ z }}
`;

function placeOf(path, inside, text = TEXT) {
  const { line, column } = parseYaml(text, "a.yaml").locate({ severity: "error", path, message: "" }, inside);
  return `${line}:${column}`;
}

test.each([
  ["the root", [], "1:1"],
  ["a key", ["steps", 0, "args"], "6:5"],
  ["a list item", ["steps", 0, "args", 1], "6:17"],
  ["a missing key, at its mapping", ["steps", 1, "executor"], "7:5"],
  ["a merged key, where it is written", ["steps", 0, "retries"], "2:3"],
  ["a repeated key, at the one that wins", ["steps", 1, "name"], "8:5"],
])("locates %s", (_, path, place) => {
  expect(placeOf(path)).toBe(place);
});

test.each([
  ["quoted", { line: 1, column: 4 }, "9:17"],
  ["block", { line: 2, column: 1 }, "12:7"],
  ["block", { line: 4, column: 6 }, "14:12"],
  ["folded", { line: 1, column: 15 }, "15:13"],
])("points into a %s string at %j, or at its start if YAML changed the line", (key, inside, place) => {
  expect(placeOf(["steps", 1, key], inside)).toBe(place);
});

test("locating a key in a mapping that merges itself ends", () => {
  expect(placeOf(["a", "b"], undefined, "a: &x {<<: *x}")).toBe("1:1");
});

test("check reads leniently, and keeps the spelling of numbers that are meant as text", async () => {
  const source = parseYaml(TEXT, "a.yaml");
  expect((await source.check(z.array(z.string()), ["steps", 0, "args"])).value).toEqual(["007", "1.50", "yes"]);
});

test("check reports what the schema refuses, at its place in the file", async () => {
  const source = parseYaml("step:\n  retries: many\n  tiemout: 1\n", "a.yaml");
  await source.check(z.object({ retries: z.number(), timeout: z.number() }), ["step"]);
  expect(source.hasErrors).toBe(true);
  expect(source.problems).toMatchObject([
    { file: "a.yaml", line: 3, column: 3, path: ["step", "tiemout"] },
    { file: "a.yaml", line: 2, column: 3, message: '"retries" must be a number, but it is "many".' },
  ]);
});

test("data given in code has its problems at line 1", async () => {
  const source = new YamlSource("inline", { name: [] });
  await source.check(z.object({ name: z.string() }));
  expect(source.problems).toMatchObject([{ file: "inline", line: 1, column: 1, path: ["name"] }]);
});
