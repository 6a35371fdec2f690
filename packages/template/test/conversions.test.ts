import { expect, it } from "vitest";
import { compile, render } from "../src/index.js";
import { errorFrom } from "./helpers.js";

const variables = { json: '\uFEFF{"id": 9007199254740993, "pods": [{"up": true}], "__proto__": 1}', nothing: null };

it.each([
  ["(json | from_json).pods[0].up", "True"],
  ["[(json | from_json).id + 1, (json | from_json).id == 9007199254740993]", "[9007199254740994, True]"],
  ["json | from_json | list", "['id', 'pods', '__proto__']"],
  ["'null' | from_json", "None"],
  ["'é?>' | b64encode", "w6k/Pg=="],
  ["['w6k/Pg==', 'w6k_Pg', 'w6k/\nPg==\n', ''] | map('b64decode') | list", "['é?>', 'é?>', 'é?>', '']"],
  ["['Yes', 'on', 'TRUE\n', '1', 1, true] | map('bool') | unique | list", "[True]"],
  ["['No', 'off', 'false', '0', 0, false] | map('bool') | unique | list", "[False]"],
])("%s", (source, expected) => {
  expect(render(`{{ ${source} }}`, variables)).toBe(expected);
});

it.each([
  ["'{\"a\": 1,}' | from_json", "from_json got text that is not valid JSON at character 9."],
  ["'hunter2' | from_json", "from_json got text that is not valid JSON."],
  ["'' | from_json", "an empty text"],
  ["{} | from_json", "Expected a string, but got a dict"],
  ["absent | b64encode", '"absent" is undefined'],
  ["'a*bc' | b64decode", "not Base64"],
  ["'YQ==YQ==' | b64decode", "not Base64"],
  ["'/w==' | b64decode", "not UTF-8"],
  ["'maybe' | bool", 'bool cannot read "maybe"'],
  ["'' | bool", 'bool cannot read ""'],
  ["2 | bool", 'bool cannot read "2"'],
  ["nothing | bool", "got None"],
  ["absent | bool", '"absent" is undefined'],
])("refuses %s", (source, message) => {
  expect(errorFrom(() => render(`{{ ${source} }}`, variables)).message).toContain(message);
});

it("does not hide a gap from the strict option, or a secret from the mask", () => {
  for (const source of ["('[1' ~ absent ~ ']') | from_json | first", "('a' ~ absent) | b64encode"])
    expect(errorFrom(() => render(`{{ ${source} }}`, {}, { strict: true })).message).toContain('"absent" is undefined');
  const mask = (data) => (typeof data === "string" ? data.replace("hunter2", "***") : data);
  const source = "{{ a | b64encode | b64decode }} {{ a | b64encode }} {{ 'aHVudGVyMg==' | b64decode }}";
  expect(render(source, { a: "hunter2" }, { mask })).toBe("*** Kioq ***");
});

it.each([
  ["number", ["n | int", "a | length + 1", "-n", "3", "1 if a else 2", "(n | int) * 2"]],
  ["boolean", ["a | bool", "a == b", "not a", "a is defined and b > 1", "false"]],
  [undefined, ["n", "n | int | string", "'a' ~ n | int", "'-' * 3", "'%d' % 3", "1 if a", "a or 1"]],
])("knows a result of the type %s from the source", (type, sources) => {
  expect(sources.map((source) => compile(`{{ ${source} }}`).resultType)).toEqual(sources.map(() => type));
});
