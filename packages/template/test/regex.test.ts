import { describe, expect, it } from "vitest";
import { compile, compileRegex, render } from "../src/index.js";
import { errorFrom } from "./helpers.js";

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

describe("filters and tests", () => {
  const variables = { host: "web-1.prod:9100", lines: "a=1\nB=2", port: 8080, nothing: null, hosts: ["db-1", "web-2"] };

  it.each([
    [String.raw`host | regex_replace(':\d+$')`, "web-1.prod"],
    [String.raw`host | regex_replace('^(\w+)-(\d).*', '\2/\1')`, "1/web"],
    [String.raw`host | regex_replace('^(\\w+)-(\\d).*', '\\2/\\1')`, "1/web"],
    [String.raw`host | regex_replace('.*:(?P<port>\d+)', '\g<port>0 \g<1> $1')`, "91000 9100 $1"],
    [String.raw`host | regex_replace('\b' ~ 'prod' ~ '\b', '<\g<0>>')`, "web-1.<prod>:9100"],
    [String.raw`'a' | regex_replace('a(b)?', '[\1]\\\\\\n\.')`, "[]\\\n\\."],
    ["'abxd' | regex_replace('x*', '-')", "-a-b--d-"],
    ["'😀' | regex_replace('', '-')", "-😀-"],
    ["'aaa' | regex_replace('a', 'b', count=2, mandatory_count=2)", "bba"],
    ["lines | regex_replace('^[ab]', '', ignorecase=true, multiline=true)", "=1\n=2"],
    ["port | regex_replace('80$', 443)", "80443"],
    [String.raw`host | regex_search('\d{4}')`, "9100"],
    [String.raw`host | regex_search('(?P<name>\w+)-(\d)(x)?', '\2', '\g<name>', '\3')`, "['1', 'web', None]"],
    ["host | regex_search('WEB', ignorecase=true)", "web"],
    ["host | regex_search('db')", "None"],
    ["host | regex_escape", String.raw`web\-1\.prod:9100`],
    ["[host is match('web'), host is match('prod'), host is search('prod')]", "[True, False, True]"],
    ["[lines is match('B', multiline=true), lines is search('^b', true, true)]", "[False, True]"],
    ["'a (b)\t#[c]' is match('a (b)\t#[c]' | regex_escape ~ '$')", "True"],
    [String.raw`hosts | select('match', 'web\b') | map('regex_replace', '.*-(.)', '\1') | list`, "['2']"],
    [String.raw`'\1' | length`, "1"],
  ])("%s", (source, expected) => {
    expect(render(`{{ ${source} }}`, variables)).toBe(expected);
  });

  it.each([
    ["absent is not match('prod')", '"absent" is undefined'],
    ["host is match(absent | regex_escape)", '"absent" is undefined'],
    ["nothing | regex_replace('N', '')", "Expected a string, but got None"],
    ["hosts is search('db')", "Expected a string, but got a list"],
    [String.raw`host | regex_replace('x', '\2')`, 'The pattern has no group "2"'],
    [String.raw`host | regex_replace('x', '\g<constructor>')`, 'no group "constructor"'],
    [String.raw`host | regex_replace('x', '\d')`, "does not name a group"],
    ["host | regex_replace('x', '', mandatory_count=1)", "the number of matches is 0"],
    ["host | regex_search('w', ignore_case=true)", "ignorecase= and multiline="],
    ["host is match(host ~ '(')", "is not a valid regular expression"],
  ])("refuses %s", (source, message) => {
    expect(errorFrom(() => render(`{{ ${source} }}`, variables)).message).toContain(message);
  });

  it.each([
    ["a | regex_replace('(', '')", 22],
    ["a | regex_replace(pattern='(')", 30],
    ["a is match('(')", 15],
    ["a | selectattr('b', 'search', '(')", 34],
  ])("finds the bad pattern in %s when it compiles", (source, column) => {
    expect(errorFrom(() => compile(`\n{{ ${source} }}`))).toMatchObject({ code: "syntax", line: 2, column });
  });

  it("gives data, which is escaped, masked first, and refused where a missing match would aim an action", () => {
    const url = (source) => render(`https://h/{{ ${source} }}`, { a: "x/y" }, { escape: "url", strict: true });
    expect(url("a | regex_replace('x', '?')")).toBe("https://h/%3F%2Fy");
    expect(errorFrom(() => url("a | regex_search('z')")).message).toContain("A value is None");
    expect(errorFrom(() => url("(a ~ b) | regex_replace('x', '')")).message).toContain('"b" is undefined');
    const mask = (data) => (typeof data === "string" ? data.replace("hunter2", "***") : data);
    const source = "{{ a | regex_replace('2', '') }} {{ a | regex_search('.{3}') }} {{ a is match('hunter') }}";
    expect(render(source, { a: "hunter2" }, { mask })).toBe("*** *** True");
  });

  it("counts its work and its result against the limits", () => {
    const a = "a".repeat(5000);
    const limits = { maxOperations: 100_000, maxOutputBytes: 20_000 };
    expect(render("{{ a | regex_replace('a', 'b') | regex_replace('c+') }}", { a }, { limits })).toBe("b".repeat(5000));
    for (const source of ["a | regex_replace('a*b|a', '')", "a | regex_replace('', a)", "a is search('a{1000}b')"])
      expect(errorFrom(() => render(`{{ ${source} }}`, { a }, { limits })).code).toBe("limit");
  });
});
