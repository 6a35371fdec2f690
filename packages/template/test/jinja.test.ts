import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { render, TemplateError } from "../src/index.js";
import { errorFrom } from "./helpers.js";

const read = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8"));
const more = read("jinja-more.json");
const cases = [...read("jinja.json"), ...more.cases.map((each) => ({ ...each, context: more.context }))];

describe("renders as Jinja2 3.1.6 does", () => {
  it.each(cases)("$template", ({ template, context, expected, error }) => {
    if (error) expect(() => render(template, context)).toThrow(TemplateError);
    else expect(render(template, context)).toBe(expected);
  });
});

describe("documented differences from Jinja2", () => {
  it.each([
    ["{{ x.items }} {{ x.items() | length }} [{{ x.keys }}]", { x: { items: 3 } }, "3 1 []"],
    ["{{ namespace }} {% set ns = namespace(a=1) %}{{ ns.a }} [{{ range }}]", { namespace: "prod" }, "prod 1 []"],
    ["{{ whole }}", JSON.parse('{"whole": 2.0}'), "2"],
    ["{{ codes[404] }} {{ 404 in codes }}", { codes: { 404: "gone" } }, "gone True"],
    ["{{ [1, 2] | select('even') }} {{ [1] | select('even') | length }} {{ range(2) }}", {}, "[2] 0 [0, 1]"],
    ["{{ x | attr('a') }}", { x: { a: 1 } }, "1"],
    ["{{ ('<' | e) + '<' }}", {}, "&lt;<"],
    ["{% set l = [] %}{% do l.append(1) %}{{ l }}", {}, "[1]"],
  ])("%s", (template, variables, expected) => expect(render(template, variables)).toBe(expected));
});

describe("errors say where, why and what to do", () => {
  it.each([
    ["a\n  {{ x | uper }}", "syntax", 2, 10, 'Unknown filter "uper". Did you mean "upper"?'],
    ["{% if false %}{{ x | to_json }}{% endif %}", "syntax", 1, 22, 'Did you mean "tojson"?'],
    ["{{ x is defnied }}", "syntax", 1, 9, 'Did you mean "defined"?'],
    ["{{ x | selectattr('a', 'equalt', 1) }}", "syntax", 1, 24, 'Did you mean "equalto"?'],
    ["\r\n\r\n{% for a in b %}\n{% if a %}{% endif %}", "syntax", 3, 4, "Add {% endfor %}"],
    ["{% if a %}\n{% endfor %}", "syntax", 2, 4, "the {% if %} on line 1 needs {% endif %}"],
    ["{% fro a in b %}", "syntax", 1, 4, 'Did you mean "for"?'],
    ["{% include 'x' %}", "syntax", 1, 4, "not supported"],
    ["a {{ b }", "syntax", 1, 3, 'End it with "}}"'],
    ["{% if a = 1 %}{% endif %}", "syntax", 1, 9, 'write "=="'],
    ["{{ a && b }}", "syntax", 1, 6, 'Write "and"'],
    ["\n{{ steps.triag.summary }}", "undefined", 2, 4, 'no field "triag" in this dict. Did you mean "triage"?'],
    ["{{ step.triage }}", "undefined", 1, 4, '"step" is undefined. Did you mean "steps"?'],
    ["{{ 'a'.startsWith('a') }}", "undefined", 1, 4, 'Did you mean "startswith"?'],
    ["{{ len(steps) }}", "undefined", 1, 4, "value | length"],
    ["{{ '1' > 0 }}", "runtime", 1, 4, '"| float"'],
    ["{{ 'a' | truncate(lenght=5) }}", "runtime", 1, 10, 'Did you mean "length"?'],
  ])("%j", (template, code, line, column, message) => {
    const error = errorFrom(() => render(template, { steps: { triage: {} } }));
    expect(error).toMatchObject({ name: "TemplateError", code, line, column });
    expect(error.message).toContain(message);
  });
});
