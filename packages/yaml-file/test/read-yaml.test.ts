import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { DEFAULT_YAML_LIMITS, formatProblem, listYamlFiles, readYamlFile } from "../src/index.js";

const read = (content, limits = {}) =>
  readYamlFile(join(tempDirectory({ "a.yaml": content }), "a.yaml"), { ...DEFAULT_YAML_LIMITS, ...limits });

const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-16LE": (text) => Buffer.from(text, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(text, "utf16le").swap16(),
};

describe.each(Object.entries(ENCODINGS))("%s", (_, encode) => {
  test.each([
    ["", "\n"],
    ["", "\r\n"],
    ["\uFEFF", "\r\n"],
    ["\uFEFF", "\r"],
  ])("with mark %j and line end %j", async (mark, lineEnd) => {
    const source = await read(encode(mark + ["name: café 🚀", "text: |", "  one", "  two", "last: 1"].join(lineEnd)));
    expect(source.problems).toEqual([]);
    expect(source.value).toEqual({ name: "café 🚀", text: "one\ntwo\n", last: 1 });
    expect(source.locate({ severity: "error", path: ["last"], message: "" })).toMatchObject({ line: 5, column: 1 });
  });

  test("with no mark, starting with a character whose low byte is zero", async () => {
    expect((await read(encode("一: one\nname: two\n"))).value).toEqual({ 一: "one", name: "two" });
  });

  test("has the same size limit", async () => {
    const text = `a: ${"x".repeat(97)}`;
    expect((await read(encode(text), { file_bytes: 100 })).problems).toEqual([]);
    expect((await read(encode(`${text}x`), { file_bytes: 100 })).problems[0].message).toContain("limits.file_bytes");
  });
});

test("a Latin-1 file is refused, with the line of its first odd byte", async () => {
  const source = await read(Buffer.from("a: 1\r\nb: café\r\n", "latin1"));
  expect(source.value).toBeUndefined();
  expect(source.problems[0].message).toBe("Line 2 has a character that is not UTF-8. Save the file as UTF-8.");
});

test("a UTF-16 file that was cut short is refused", async () => {
  const source = await read(Buffer.from("\uFEFFa: 1", "utf16le").subarray(0, -1));
  expect(source.problems[0].message).toContain("not UTF-16LE");
});

test("a missing file and a folder are explained", async () => {
  const directory = tempDirectory();
  expect((await readYamlFile(join(directory, "none.yaml"))).problems[0].message).toContain("no such file");
  expect((await readYamlFile(directory)).problems[0].message).toContain("is a folder");
});

test("listYamlFiles gives both endings in order, without hidden or other files", async () => {
  const directory = tempDirectory({
    "b.yml": "",
    "a.yaml": "",
    "c.YAML": "",
    ".#a.yaml": "",
    "a.yaml~": "",
    "x/d.yaml": "",
  });
  expect(await listYamlFiles(directory)).toEqual(["a.yaml", "b.yml", "c.YAML"].map((name) => join(directory, name)));
  expect(await listYamlFiles(join(directory, "none"))).toEqual([]);
});

test("formatProblem shortens only a path under the working directory", () => {
  const problem = { severity: "warning", line: 3, column: 5, path: [], message: "Odd." };
  const outside = join(process.cwd(), "..", "a.yaml");
  expect(formatProblem({ ...problem, file: join(process.cwd(), "a.yaml") })).toBe("a.yaml:3:5: warning: Odd.");
  expect(formatProblem({ ...problem, file: outside })).toBe(`${outside}:3:5: warning: Odd.`);
});
