import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { render, TemplateError } from "../src/index.js";

const cases = JSON.parse(readFileSync(new URL("fixtures/jinja.json", import.meta.url), "utf8"));

describe("renders as Jinja2 3.1.6 does", () => {
  it.each(cases)("$name", ({ template, context, expected, error }) => {
    if (error) expect(() => render(template, context)).toThrow(TemplateError);
    else expect(render(template, context)).toBe(expected);
  });
});
