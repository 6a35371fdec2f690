import { describe, expect, it } from "vitest";
import { compileRegex } from "../src/index.js";

describe("compileRegex", () => {
  it("searches, with flags", () => {
    expect(compileRegex("b+").test("abbc")).toBe(true);
    expect(compileRegex("^b$").test("a\nB")).toBe(false);
    expect(compileRegex("^b$", "im").test("a\nB")).toBe(true);
  });

  it("does not backtrack", () => {
    expect(compileRegex("^(a+)+$").test(`${"a".repeat(5000)}!`)).toBe(false);
  });

  it("says what is wrong with a pattern or its flags", () => {
    expect(() => compileRegex("(a")).toThrow('"(a" is not a valid regular expression: missing closing ).');
    expect(() => compileRegex("a(?=b)")).toThrow("RE2 has no lookahead");
    expect(() => compileRegex("a", "g")).toThrow("are i, m and s");
  });
});
