import { parseLossless } from "@stepgate/json-fields";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { closestName, compile, expandEnv, isTemplateError, parseLiteral, render } from "../src/index.js";
import { anyText, errorFrom, SEEDED } from "./helpers.js";

describe("${ENV}", () => {
  const values = { A: "a", EMPTY: "", TRICKY: "${A} {{ 1 }} $&" };
  const env = (name) => values[name];

  it.each([
    ["Bearer ${A}!", "Bearer a!"],
    ["${NOPE:-http://x:1/} ${A:-no} [${NOPE:-}]", "http://x:1/ a []"],
    ["[${EMPTY}] ${EMPTY:-default}", "[] default"],
    ["${NOPE:-${A}} ${A:-${NOPE}}", "a a"],
    ["$${A} $${NOPE:-x} $A $$ ${} ${1} ${A", "${A} ${NOPE:-x} $A $$ ${} ${1} ${A"],
    ["${TRICKY}", "${A} {{ 1 }} $&"],
  ])("%s", (text, expected) => {
    expect(expandEnv(text, env)).toBe(expected);
    expect(expandEnv(text, values)).toBe(expected);
    expect(render(text, {}, { env })).toBe(expected);
    expect(render(`{{ 1 }}${text}`, {}, { env })).toBe(`1${expected}`);
    expect(render(`{{ '${text}' }}`, {}, { env })).toBe(expected);
    expect(render(text, {})).toBe(text);
  });

  it("names an unset variable, when it is needed", () => {
    const error = errorFrom(() => expandEnv("${constructor}", {}));
    expect(error.code).toBe("env_unset");
    expect(error.message).toMatch(/constructor is not set.*\$\{constructor:-value\}/);
    expect(render("{% if x %}${NOPE}{% endif %}", {}, { env })).toBe("");
    expect(errorFrom(() => render("{% if x %}${NOPE}{% endif %}", { x: 1 }, { env })).code).toBe("env_unset");
  });

  it("cannot be assembled from data", () => {
    expect(render("${{ x }} {{ '$' ~ x }} {{ y | safe }}", { x: "{A}", y: "${A}" }, { env })).toBe("${A} ${A} ${A}");
  });

  it("is listed", () => {
    expect(compile("${A} ${A:-${B}} $${C}").envNames).toEqual(["A", "B"]);
    expect(compile("{% if x %}${A}{% endif %}{{ y | d('${B}') }}{# ${C} #}").envNames).toEqual(["A", "B"]);
  });
});

describe("parseLiteral", () => {
  it.each([
    ['["a", null, true, {"b": -1e3}]', ["a", null, true, { b: -1000 }]],
    [" ['it\\'s', None, True, (1, -2.5), {1: 'x',}, null]\n", ["it's", null, true, [1, -2.5], { 1: "x" }, null]],
  ])("reads %s", (text, expected) => expect(parseLiteral(text)).toStrictEqual(expected));

  it.each(["", "hosts", "[a]", "[1 + 1]", "'a' | upper", "range(3)", "[1", "-'a'", "{[1]: 2}"])(
    "refuses %j",
    (text) => {
      expect(errorFrom(() => parseLiteral(text)).code).toBe("syntax");
    },
  );

  it("reads back whatever a template prints", () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.jsonValue({ maxDepth: 2 }), anyText)), (list) => {
        expect(JSON.stringify(parseLiteral(render("{{ list }}", { list })))).toBe(
          JSON.stringify(parseLossless(JSON.stringify(list))),
        );
      }),
      SEEDED,
    );
  });
});

describe("closestName", () => {
  const known =
    "name steps when gateway triage confidence_threshold deterministic_checks on_failure url use as tags".split(" ");

  it.each([
    ["whne", "when"],
    ["gatway", "gateway"],
    ["triag", "triage"],
    ["confidence_treshold", "confidence_threshold"],
    ["deterministic_check", "deterministic_checks"],
    ["On-Failure", "on_failure"],
    ["onFailure", "on_failure"],
    ["ulr", "url"],
    ["step", "steps"],
    ["team", undefined],
    ["note", undefined],
    ["at", undefined],
    ["on_success", undefined],
    ["", undefined],
  ])("%j → %s", (name, expected) => expect(closestName(name, known)).toBe(expected));

  it("prefers the nearest", () =>
    expect(closestName("timeout_second", ["timeout_secs", "timeout_seconds"])).toBe("timeout_seconds"));
});

it("recognises errors by their brand", () => {
  expect(isTemplateError({ [Symbol.for("stepgate.template.error")]: true })).toBe(true);
  expect([null, "x", Object.assign(new Error(), { name: "TemplateError" })].some(isTemplateError)).toBe(false);
});

it("caches recent templates, and only so many", () => {
  const first = compile("{{ cached }}");
  expect(compile("{{ cached }}")).toBe(first);
  for (let index = 0; index < 1000; index++) compile(`text ${index}`);
  expect(compile("{{ cached }}")).not.toBe(first);
});
